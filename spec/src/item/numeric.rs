//! Elements that are made of numbers alone.

use crate::item::math::Cast;
use crate::item::{Element, Number};

/// A number, or an array or a derived struct of them. [`Add`](crate::Add), [`Min`](crate::Min) and
/// [`Max`](crate::Max) combine each of its numbers by itself.
///
/// So the `Min` of two structs need not be either of them, and `Add` takes no notice of a struct's
/// own `+`. `Add` keeps the totals of an array of halves in `f32`. A struct could not have its
/// totals kept so, and is therefore not numeric if it holds a half.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let points = dev.upload(&[[1.0f32, 5.0], [3.0, 2.0]])?;
/// assert_eq!(dev.reduce(&points, [f32::MAX; 2], Min)?, [1.0, 2.0]);
///
/// #[derive(Clone, Copy, Element)]
/// #[repr(C)]
/// struct Mean { total: f32, count: u32 }
/// let terms = points.map(func!(|[x, _]: [f32; 2]| Mean { total: x, count: 1 }));
/// let Mean { total, count } = dev.reduce(terms, Mean { total: 0.0, count: 0 }, Add)?;
/// assert_eq!((total, count), (4.0, 2));
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// # Safety
///
/// `Total` has the structure of `Self`, and the methods treat each number in it alike and by
/// itself.
#[diagnostic::on_unimplemented(
    message = "`Add`, `Min` and `Max` cannot combine a `{Self}`",
    note = "a tuple takes a tuple of operators, one for each field, such as `(Add, Add)`",
    note = "they combine numbers, arrays of them, and derived structs that hold no `bool` and no half"
)]
pub unsafe trait Numeric: Element {
    /// The type in which `Add` keeps its totals.
    #[doc(hidden)]
    type Total: Numeric;

    #[doc(hidden)]
    fn each_number<C: Combine>(a: Self, b: Self) -> Self;

    #[doc(hidden)]
    fn to_total(item: Self) -> Self::Total;

    #[doc(hidden)]
    fn from_total(total: Self::Total) -> Self;
}

/// An operation on two numbers of any one type.
#[allow(missing_docs, reason = "only the macro's output names this")]
pub trait Combine {
    fn numbers<T: Number>(a: T, b: T) -> T;
}

// SAFETY: it is one number.
#[diagnostic::do_not_recommend]
unsafe impl<T: Number> Numeric for T {
    type Total = T::Sum;

    #[inline(always)]
    fn each_number<C: Combine>(a: T, b: T) -> T {
        C::numbers(a, b)
    }

    #[inline(always)]
    fn to_total(item: T) -> T::Sum {
        Cast::cast(item)
    }

    #[inline(always)]
    fn from_total(total: T::Sum) -> T {
        Cast::cast(total)
    }
}

// SAFETY: each method treats every element alike.
#[diagnostic::do_not_recommend]
unsafe impl<T: Numeric, const N: usize> Numeric for [T; N] {
    type Total = [T::Total; N];

    #[inline]
    fn each_number<C: Combine>(a: Self, b: Self) -> Self {
        std::array::from_fn(|i| T::each_number::<C>(a[i], b[i]))
    }

    #[inline]
    fn to_total(item: Self) -> Self::Total {
        item.map(T::to_total)
    }

    #[inline]
    fn from_total(total: Self::Total) -> Self {
        total.map(T::from_total)
    }
}
