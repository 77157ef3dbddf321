//! Rust closures that run on any backend.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::plan::FuncPlan;
use crate::sealed::Seal;
use crate::{Faults, Item, Memory, Result, Scalar, Type};

mod capture;
mod closure;
mod derived;
mod display;
mod generated;
mod greater;
#[cfg(feature = "half")]
mod halves;
mod hazard;
pub mod ir;
mod lower;
pub(crate) mod macros;
pub(crate) mod math;
mod native;
mod op;
#[doc(hidden)]
pub mod runtime;
mod syntax;

pub use derived::less_of;
pub(crate) use derived::{cast_plan, combine_of, same_of};
pub(crate) use greater::greater;

const BOOL: Type = Type::Scalar(Scalar::Bool);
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
        impl<$($T: Item),*> Params for ($($T,)*) {
            const SEAL: Seal = Seal;

            type Refs<'a> = ($(&'a $T,)*);
            const TYPES: &'static [Type] = &[$($T::ITEM_TYPE),*];

            #[inline(always)]
            fn shorten<'a: 'b, 'b>(refs: Self::Refs<'a>) -> Self::Refs<'b> {
                refs
            }
        }
    };
}
for_tuples!(params);

/// The two faces of a function: native code for the host, and a description for other backends.
pub trait Body<P: Params, R: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Refuses captures that are malformed or not in `memory`.
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()>;

    /// Runs the native code.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    unsafe fn call(&self, params: P::Refs<'_>, faults: &Faults) -> R;

    /// Describes the function and its captures.
    fn plan(&self) -> FuncPlan;
}

impl<P: Params, R: Item, B: Body<P, R>> Func<P, R, B> {
    /// The code and description of the function, for backends.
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
