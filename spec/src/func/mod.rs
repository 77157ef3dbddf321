//! Rust closures that run on any backend.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::plan::FuncPlan;
use crate::{Faults, Item, Memory, Result};

pub mod ir;

/// A function from the parameters `P`, a tuple of items, to an `R`. `func!` makes one.
pub struct Func<P, R, B> {
    body: B,
    signature: PhantomData<fn(P) -> R>,
}

/// The parameters of a function.
pub trait Params: 'static {
    /// A reference to each, so that wide ones are never copied to make a call.
    type Refs<'a>: Copy;
}

impl<A: Item> Params for (A,) {
    type Refs<'a> = (&'a A,);
}

impl<A: Item, B: Item> Params for (A, B) {
    type Refs<'a> = (&'a A, &'a B);
}

/// The two faces of a function: native code for the host, and a description for other backends.
pub trait Body<P: Params, R: Item>: Copy + Send + Sync {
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
