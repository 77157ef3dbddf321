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

/// An integer of up to 64 bits, as an index, an offset, a position or a count.
///
/// It may be signed, as in Arrow and PyTorch. A negative index or count is then a
/// [`NegativeIndex`](crate::Error::NegativeIndex), and a negative offset a
/// [`NegativeOffset`](crate::Error::NegativeOffset). None counts from the end.
///
/// ```
/// # use upsweep_spec::{prelude::*, Error, Reference};
/// # let dev = Reference::new();
/// let letters = dev.upload(b"abc")?;
/// assert_eq!(dev.gather(&letters, &dev.upload(&[2i64, 0])?)?.to_vec()?, b"ca");
/// let error = dev.gather(&letters, &dev.upload(&[-1i32])?).unwrap_err();
/// assert_eq!(error, Error::NegativeIndex { index: -1 });
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index",
    note = "indices, offsets and counts are integers of up to 64 bits: cast a source with `.map`"
)]
pub trait Index: Integer {
    /// `u32` or `u64`, whichever is the narrowest that holds it.
    #[doc(hidden)]
    type Widened: Index;

    /// The unsigned integer of its width.
    #[doc(hidden)]
    type Position: Index;

    /// Its greatest value.
    #[doc(hidden)]
    const GREATEST: usize;

    #[doc(hidden)]
    const IS_SIGNED: bool;

    /// The position that it names. A negative one wraps, and so is past the end of any input.
    fn position(self) -> u64;

    /// The negative value whose [`position`](Self::position) this is, if there is one.
    #[doc(hidden)]
    #[inline]
    fn negative(position: u64) -> Option<i64> {
        Some(position.cast_signed()).filter(|&value| Self::IS_SIGNED && value < 0)
    }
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
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! indices {
    ($($unsigned:ty, $signed:ty => $widened:ty;)*) => {$(
        indices!($unsigned, $unsigned, $widened);
        indices!($signed, $unsigned, $widened);
    )*};
    ($ty:ty, $unsigned:ty, $widened:ty) => {
        #[diagnostic::do_not_recommend]
        impl Index for $ty {
            type Widened = $widened;
            type Position = $unsigned;
            const GREATEST: usize = <$ty>::MAX as usize;
            const IS_SIGNED: bool = <$ty>::MIN != 0;

            #[inline]
            fn position(self) -> u64 {
                self as u64
            }
        }
    };
}
indices! {
    u8, i8 => u32;
    u16, i16 => u32;
    u32, i32 => u32;
    u64, i64 => u64;
    usize, isize => u64;
}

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
