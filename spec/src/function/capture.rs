//! What a function keeps of the things outside it: items, sources and other functions.

#![allow(missing_docs, reason = "only the macro's output calls these methods")]

use std::sync::Arc;

use super::callee::{Free, Site};
use super::ir::CaptureType;
use super::lower::Lowering;
use super::{Body, Func, Params};
use crate::error::Result;
use crate::function::plan::{Capture, Value};
use crate::item::limits::check_items;
use crate::item::{Element, Layout};
use crate::memory::Memory;
use crate::seal::Seal;

/// One thing that a function keeps.
pub trait Captured: Copy + Send + Sync {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()>;
    fn declare(&self, lowering: &mut Lowering);
    fn plan(&self, captures: &mut Vec<Capture>);
}

/// All that a function keeps, as nested pairs that end in `()`.
pub trait Captures: Copy + Send + Sync {
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }
    fn declare(&self, _lowering: &mut Lowering) {}
    fn plan(&self, _captures: &mut Vec<Capture>) {}
}

impl Captures for () {}

impl<First: Captured, Rest: Captures> Captures for (First, Rest) {
    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.check(memory)?;
        self.1.check(memory)
    }

    fn declare(&self, lowering: &mut Lowering) {
        self.0.declare(lowering);
        self.1.declare(lowering);
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        self.0.plan(captures);
        self.1.plan(captures);
    }
}

impl<T: Layout> Captured for T {
    #[inline]
    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> {
        check_items::<T>(0)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture(CaptureType::Value(T::LAYOUT));
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        captures.push(Capture::Value(Value::of(self)));
    }
}

impl<P: Params, R: Layout, B: Body<P, R>> Captured for Func<P, R, B> {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.body.check(memory)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture_helper(self.body.plan().function);
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        captures.extend(self.body.plan().captures);
    }
}

/// Captures a name that the function uses as a value.
#[inline]
pub fn value<T: Layout>(item: &T) -> T {
    *item
}

/// Something outside a function that it can index. `Kind` keeps the blanket impls apart.
#[diagnostic::on_unimplemented(
    message = "a function cannot index `{Self}`",
    note = "it can index an array, a `DeviceVec`, a `PackedVec` or any source; upload host data first"
)]
pub trait Lookup<'a, Kind> {
    #[doc(hidden)]
    const SEAL: Seal;

    type Kept;
    fn capture(&'a self) -> Self::Kept;
}

pub enum AsArray {}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Lookup<'_, AsArray> for [T; N] {
    const SEAL: Seal = Seal;

    type Kept = Self;
    fn capture(&self) -> Self {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Lookup<'_, AsArray> for &[T; N] {
    const SEAL: Seal = Seal;

    type Kept = [T; N];
    fn capture(&self) -> [T; N] {
        **self
    }
}

/// Something outside a function that it can call. `Kind` keeps the blanket impls apart.
#[diagnostic::on_unimplemented(
    message = "a function cannot call `{Self}`, which exists only on the host",
    note = "put `#[host_device]` on a `fn`, or write a closure as `let name = func!(|x: u32| ...);`"
)]
pub trait Helper<Kind> {
    #[doc(hidden)]
    const SEAL: Seal;

    type Kept;
    /// The type by which its calls find its code.
    type Name;

    fn capture(&self) -> Self::Kept;
}

#[diagnostic::do_not_recommend]
impl<P, R, B: Copy> Helper<()> for Func<P, R, B> {
    const SEAL: Seal = Seal;

    type Kept = Self;
    type Name = Self;

    fn capture(&self) -> Self {
        *self
    }
}

/// What a function keeps of a `#[host_device]` function that it calls.
#[derive(Clone, Copy)]
pub struct NothingKept;

impl Captured for NothingKept {
    #[inline]
    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture_nothing();
    }

    fn plan(&self, _: &mut Vec<Capture>) {}
}

/// A [`Helper::Name`] that is truly that of `F`.
///
/// A closure that passes an untyped parameter on to a `#[host_device]` function takes on that
/// function's name, and its own body would be skipped. But only a `fn` can also be called with a
/// second type, which is what this asks of it.
#[diagnostic::on_unimplemented(
    message = "a function cannot call a closure, or a `fn` through a variable",
    note = "call a `#[host_device]` function by its name, or write a closure as `let name = func!(|x: u32| ...);`"
)]
pub trait NameOf<F, Kind> {}

#[diagnostic::do_not_recommend]
impl<P, R, B, F> NameOf<F, ()> for Func<P, R, B> {}

/// Compiles only if the call at a site runs `F` itself.
#[inline(always)]
pub fn check_name<D, N: NameOf<F, Kind>, Marker, P, R, F, Kind>(
    _: Site<D, N, Marker, P, R>,
    _: &F,
) {
}

macro_rules! free_function {
    ($_first:ident $_other:ident $_i:tt $(, $A:ident $_others:ident $_is:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<F: Fn(Free<N>, $($A),*) -> R, N, R, $($A),*> Helper<(N, R, $($A),*)> for F {
            const SEAL: Seal = Seal;

            type Kept = NothingKept;
            type Name = Free<N>;

            fn capture(&self) -> NothingKept {
                NothingKept
            }
        }

        #[diagnostic::do_not_recommend]
        impl<F: Fn(Free<N, true>, $($A),*) -> R, N, R, $($A),*> NameOf<F, (R, $($A),*)> for Free<N> {}
    };
}
for_tuples!(free_function);
