//! Layer 3: Rust closures that run on any backend, and the plain data that describes them.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::error::Result;
use crate::function::plan::FuncPlan;
use crate::item::{Layout, Scalar, Type};
use crate::memory::Memory;
use crate::seal::Seal;

mod callee;
pub(crate) mod capture;
pub(crate) mod closure;
mod display;
pub(crate) mod effect;
mod fault;
mod generated;
mod hazard;
pub mod ir;
pub(crate) mod lower;
pub(crate) mod macros;
mod methods;
pub(crate) mod native;
mod op;
#[doc(hidden)]
pub mod operation;
pub mod plan;
#[doc(hidden)]
pub mod runtime;
mod syntax;

pub use effect::Effect;
pub use fault::{Fault, Faults};

pub(crate) const BOOL: Type = Type::Scalar(Scalar::Bool);
const USIZE: Type = Type::Scalar(Scalar::U64);

/// A function from the parameters `P`, a tuple of items, to an `R`. `func!` makes one.
#[must_use = "a function does nothing until a primitive calls it"]
pub struct Func<P, R, B> {
    body: B,
    signature: PhantomData<fn(P) -> R>,
}

/// The parameters of a function.
pub trait Params: 'static {
    #[doc(hidden)]
    const SEAL: Seal;

    /// A reference to each, so that wide ones are never copied to make a call.
    type Refs<'a>: Copy;

    /// The type of each.
    const TYPES: &'static [Type];

    #[doc(hidden)]
    fn shorten<'a: 'b, 'b>(refs: Self::Refs<'a>) -> Self::Refs<'b>;
}

macro_rules! params {
    ($($T:ident $_other:ident $_i:tt),*) => {
        impl<$($T: Layout),*> Params for ($($T,)*) {
            const SEAL: Seal = Seal;

            type Refs<'a> = ($(&'a $T,)*);
            const TYPES: &'static [Type] = &[$($T::LAYOUT),*];

            #[inline(always)]
            #[allow(clippy::unused_unit, reason = "a function of an `impl` may have no parameter")]
            fn shorten<'a: 'b, 'b>(refs: Self::Refs<'a>) -> Self::Refs<'b> {
                refs
            }
        }
    };
}
params!();
for_tuples!(params);

/// The two forms of a function: native code for the host, and a description for other backends.
pub trait Body<P: Params, R: Layout>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Refuses captures that are malformed or not in `memory`.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()>;

    /// Runs the native code.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    unsafe fn call(&self, params: P::Refs<'_>, faults: &Faults) -> R;

    /// Describes the function and its captures.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn plan(&self) -> FuncPlan;
}

impl<P: Params, R: Layout, B: Body<P, R>> Func<P, R, B> {
    #[inline]
    pub(crate) fn new(body: B) -> Self {
        Self { body, signature: PhantomData }
    }

    /// The code and description of the function, for backends.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    #[inline]
    pub fn body(&self) -> &B {
        &self.body
    }
}

impl<P, R, B: Copy> Clone for Func<P, R, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, R, B: Copy> Copy for Func<P, R, B> {}

impl<P, R, B> std::fmt::Debug for Func<P, R, B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Func")
    }
}
