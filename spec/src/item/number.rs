//! Arithmetic as every backend must do it.

use crate::item::Element;
use crate::item::math::{Arithmetic, Cast, FloatMath, IntegerMath};
use crate::seal::Seal;

/// An integer or a float.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a number")]
pub trait Number: Element + PartialOrd + Arithmetic {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The type in which [`Add`](crate::Add) keeps its totals.
    #[doc(hidden)]
    type Sum: Number;

    /// `a + b`, wrapping.
    fn sum(a: Self, b: Self) -> Self;
    /// `a * b`, wrapping.
    fn product(a: Self, b: Self) -> Self;
    /// The lesser. A NaN loses to any number, and -0.0 is less than +0.0.
    fn least(a: Self, b: Self) -> Self;
    /// The greater. A NaN loses to any number, and +0.0 is greater than -0.0.
    fn greatest(a: Self, b: Self) -> Self;
}

/// An integer or a `bool`.
pub trait Bits:
    Element
    + Cast
    + std::ops::Not<Output = Self>
    + std::ops::BitAnd<Output = Self>
    + std::ops::BitOr<Output = Self>
    + std::ops::BitXor<Output = Self>
{
}

/// An integer, signed or not.
pub trait Integer: Number + Bits + Ord + IntegerMath {
    /// `start + steps`, wrapping.
    fn step(start: Self, steps: usize) -> Self;
}

/// A float. With this bound, a generic function can call the methods of floats.
pub trait Float: Number + FloatMath {}

/// An unsigned integer, which can name a position.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index",
    note = "indices, offsets and counts are unsigned: cast a source with `.map`"
)]
pub trait Index: Integer {
    /// `u32` or `u64`, whichever is the narrowest that holds it.
    #[doc(hidden)]
    type Widened: Index;

    /// The position that it names.
    fn position(self) -> u64;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Bits for $ty {}

        impl Number for $ty {
            const SEAL: Seal = Seal;

            type Sum = Self;

            #[inline]
            fn sum(a: Self, b: Self) -> Self {
                a.wrapping_add(b)
            }
            #[inline]
            fn product(a: Self, b: Self) -> Self {
                a.wrapping_mul(b)
            }
            #[inline]
            fn least(a: Self, b: Self) -> Self {
                a.min(b)
            }
            #[inline]
            fn greatest(a: Self, b: Self) -> Self {
                a.max(b)
            }
        }

        impl Integer for $ty {
            #[inline]
            fn step(start: Self, steps: usize) -> Self {
                start.wrapping_add(steps as Self)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

macro_rules! indices {
    ($($ty:ty => $widened:ty),*) => {$(
        impl Index for $ty {
            type Widened = $widened;

            #[inline]
            fn position(self) -> u64 {
                self as u64
            }
        }
    )*};
}
indices!(u8 => u32, u16 => u32, u32 => u32, u64 => u64, usize => u64);

macro_rules! floats {
    ($($ty:ty => $sum:ty),*) => {$(
        impl Float for $ty {}

        impl Number for $ty {
            const SEAL: Seal = Seal;

            type Sum = $sum;

            #[inline]
            fn sum(a: Self, b: Self) -> Self {
                a + b
            }
            #[inline]
            fn product(a: Self, b: Self) -> Self {
                a * b
            }
            #[inline]
            fn least(a: Self, b: Self) -> Self {
                if a == b { Self::from_bits(a.to_bits() | b.to_bits()) }
                else if a < b || b.is_nan() { a } else { b }
            }
            #[inline]
            fn greatest(a: Self, b: Self) -> Self {
                if a == b { Self::from_bits(a.to_bits() & b.to_bits()) }
                else if a > b || b.is_nan() { a } else { b }
            }
        }
    )*};
}
floats!(f32 => f32, f64 => f64);
#[cfg(feature = "half")]
floats!(half::f16 => f32, half::bf16 => f32);

impl Bits for bool {}
