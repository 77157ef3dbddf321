//! What the native code of a function calls to index, divide, compare and call.

#![allow(missing_docs, reason = "only the macro's output calls these methods")]

use std::ops::Deref;

use super::{Body, Func, Params};
use crate::function::{Fault, Faults};
use crate::item::{Bits, Element, Layout, Number};
use crate::seal::Seal;

/// Where a running function raises faults, and the proof that its captures can be read.
#[derive(Clone, Copy)]
pub struct Host<'a>(pub(crate) &'a Faults);

impl<'a> Host<'a> {
    /// # Safety
    ///
    /// The captures of the function that gets this have been checked for a host memory.
    #[inline(always)]
    pub(super) unsafe fn new(faults: &'a Faults) -> Self {
        Self(faults)
    }

    /// See [`Expression::Divisor`](super::ir::Expression::Divisor).
    #[inline(always)]
    pub fn divisor<T: Number>(self, divisor: T) -> T {
        if T::can_divide(divisor) {
            return divisor;
        }
        self.0.raise(Fault::DivisionByZero);
        T::from_u64(1)
    }

    #[inline(always)]
    pub(crate) fn in_range(self, index: usize, len: usize) -> bool {
        if index >= len {
            self.0.raise(Fault::Index { index: index as u64, len: len as u64 });
        }
        index < len
    }

    #[inline(always)]
    pub fn call<P: Params, R: Layout>(
        self,
        helper: &Func<P, R, impl Body<P, R>>,
        arguments: P::Refs<'_>,
    ) -> R {
        // SAFETY: the helper is a capture, so it has been checked.
        unsafe { helper.body.call(arguments, self.0) }
    }
}

/// An array or a captured source.
#[diagnostic::on_unimplemented(message = "a function cannot index `{Self}`")]
pub trait Indexed {
    #[doc(hidden)]
    const SEAL: Seal;

    type Place<'a>: Deref
    where
        Self: 'a;

    fn length(&self) -> usize;
    fn at(&self, index: usize, host: Host) -> Self::Place<'_>;
}

/// An item of a source or of a lent vector, which has no place of its own.
pub struct Fetched<T>(pub(crate) T);

impl<T> Deref for Fetched<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Element, const N: usize> Indexed for [T; N] {
    const SEAL: Seal = Seal;

    type Place<'a> = &'a T;

    #[inline(always)]
    fn length(&self) -> usize {
        N
    }

    #[inline(always)]
    fn at(&self, index: usize, host: Host) -> &T {
        &self[if host.in_range(index, N) { index } else { 0 }]
    }
}

#[inline(always)]
pub fn at_mut<'a, T, const N: usize>(array: &'a mut [T; N], index: usize, host: Host) -> &'a mut T {
    &mut array[if host.in_range(index, N) { index } else { 0 }]
}

/// An array, as a loop takes it.
#[diagnostic::on_unimplemented(
    message = "a function loops over ranges and arrays, not over `{Self}`",
    note = "for a vector or a source, loop over `0..vector.len()` and index it"
)]
pub trait Elements: Indexed {
    type Iterator;

    fn elements(&self) -> Self::Iterator;
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Elements for [T; N] {
    type Iterator = std::array::IntoIter<T, N>;

    #[inline(always)]
    fn elements(&self) -> Self::Iterator {
        (*self).into_iter()
    }
}

macro_rules! comparisons {
    ($($name:ident $operator:tt),*) => {$(
        #[inline(always)]
        fn $name(a: &Self, b: &Self) -> bool {
            *a $operator *b
        }
    )*};
}

/// A type whose comparisons are the standard library's, so that every backend can do the same.
#[diagnostic::on_unimplemented(
    message = "a function cannot compare values of type `{Self}`",
    note = "it compares numbers, bools, and arrays and tuples of them; for a struct, compare a tuple of its fields"
)]
pub trait Compare: PartialOrd + Layout {
    #[doc(hidden)]
    const SEAL: Seal;

    comparisons!(is_equal ==, is_unequal !=, is_less <, is_at_most <=, is_greater >, is_at_least >=);
}

#[diagnostic::do_not_recommend]
impl<T: Number> Compare for T {
    const SEAL: Seal = Seal;
}
impl Compare for bool {
    const SEAL: Seal = Seal;
}
impl<T: Compare + Element, const N: usize> Compare for [T; N] {
    const SEAL: Seal = Seal;
}

macro_rules! compare_tuple {
    ($($T:ident $_other:ident $_i:tt),*) => {
        impl<$($T: Compare),*> Compare for ($($T,)*) {
            const SEAL: Seal = Seal;
        }
    };
}
for_tuples!(compare_tuple);

/// The bitwise operators.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer or a `bool`")]
pub trait Logic: Bits {
    #[inline(always)]
    fn bit_and(a: Self, b: Self) -> Self {
        a & b
    }
    #[inline(always)]
    fn bit_or(a: Self, b: Self) -> Self {
        a | b
    }
    #[inline(always)]
    fn bit_xor(a: Self, b: Self) -> Self {
        a ^ b
    }
    #[inline(always)]
    fn bit_not(a: Self) -> Self {
        !a
    }
}

#[diagnostic::do_not_recommend]
impl<T: Bits> Logic for T {}
