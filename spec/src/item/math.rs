//! The native meaning of each numeric [`Op`](crate::func::ir::Op), where [`Number`] does not give
//! it.
//!
//! These are supertraits of the public ones, so that `T: Number` is all that generic code needs.

#![allow(missing_docs, reason = "each function is the Op of the same name")]

use crate::item::{Element, Integer, Number};
use crate::seal::Seal;

/// The operand of `as`.
#[diagnostic::on_unimplemented(
    message = "a function can cast only numbers and bools, not `{Self}`"
)]
pub trait Cast: Element {
    #[doc(hidden)]
    const SEAL: Seal;

    fn cast<U: Number>(a: Self) -> U;
}

impl Cast for bool {
    const SEAL: Seal = Seal;

    #[inline(always)]
    fn cast<U: Number>(a: Self) -> U {
        U::from_u64(a.into())
    }
}

/// `from` and `into`, which between numbers are casts that lose nothing.
pub trait Widen: Cast {
    #[inline(always)]
    fn cast<U: Number + From<Self>>(a: Self) -> U {
        U::from(a)
    }
}

impl<T: Cast> Widen for T {}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a number")]
pub trait Arithmetic: Cast {
    // Every cast can go through a wider type of its operand's kind and give the same result.
    fn from_u64(a: u64) -> Self;
    fn from_i64(a: i64) -> Self;
    fn from_u128(a: u128) -> Self;
    fn from_i128(a: i128) -> Self;
    fn from_f32(a: f32) -> Self;
    fn from_f64(a: f64) -> Self;

    /// Whether the operations that divide can take this as their second operand.
    fn can_divide(b: Self) -> bool;
    fn quotient(a: Self, b: Self) -> Self;
    fn remainder(a: Self, b: Self) -> Self;
    fn div_euclid(a: Self, b: Self) -> Self;
    fn rem_euclid(a: Self, b: Self) -> Self;

    fn difference(a: Self, b: Self) -> Self;
    fn negate(a: Self) -> Self;
    fn abs(a: Self) -> Self;
    fn signum(a: Self) -> Self;

    /// Rust's, except that where that would panic, `high` wins.
    #[inline(always)]
    fn clamp(a: Self, low: Self, high: Self) -> Self
    where
        Self: PartialOrd,
    {
        let raised = if a < low { low } else { a };
        if raised > high { high } else { raised }
    }
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait IntegerMath: Sized {
    #[doc(hidden)]
    const SEAL: Seal;

    type Unsigned: Integer;
    type Signed: Integer;

    fn shift_left(a: Self, count: impl Integer) -> Self;
    fn shift_right(a: Self, count: impl Integer) -> Self;
    fn pow(a: Self, exponent: u32) -> Self;
    fn div_ceil(a: Self, b: Self) -> Self;
    fn abs_diff(a: Self, b: Self) -> Self::Unsigned;
    fn unsigned_abs(a: Self) -> Self::Unsigned;
    fn saturating_add(a: Self, b: Self) -> Self;
    fn saturating_sub(a: Self, b: Self) -> Self;
    fn saturating_mul(a: Self, b: Self) -> Self;
    fn count_ones(a: Self) -> u32;
    fn count_zeros(a: Self) -> u32;
    fn leading_zeros(a: Self) -> u32;
    fn trailing_zeros(a: Self) -> u32;
    fn rotate_left(a: Self, count: u32) -> Self;
    fn rotate_right(a: Self, count: u32) -> Self;
    fn swap_bytes(a: Self) -> Self;
    fn reverse_bits(a: Self) -> Self;
    fn is_power_of_two(a: Self) -> bool;
    fn is_multiple_of(a: Self, b: Self) -> bool;
}

/// Defines functions, one a line.
macro_rules! functions {
    ($($name:ident($($param:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($param: $ty),*) -> $result {
            $body
        }
    )*};
}

/// Defines functions as the type's own methods of the same names.
macro_rules! inherent {
    (approximate $params:tt -> Self: $($name:ident)*) => { $(inherent!(approximate $name $params);)* };
    // Where the compiler can see an operand, it may use another formula, with other last digits.
    // The operands are hidden from it, so that a function answers alike wherever it is inlined.
    (approximate $name:ident($($param:ident: $ty:ty),*)) => {
        functions! { $name($($param: $ty),*) -> Self = Self::$name($(std::hint::black_box($param)),*); }
    };
    ($params:tt -> $result:ty: $($name:ident)*) => { $(inherent!($name $params -> $result);)* };
    ($name:ident($($param:ident: $ty:ty),*) -> $result:ty) => {
        functions! { $name($($param: $ty),*) -> $result = Self::$name($($param),*); }
    };
}

macro_rules! casts {
    () => {
        functions! {
            from_u64(a: u64) -> Self = a as Self;
            from_i64(a: i64) -> Self = a as Self;
            from_u128(a: u128) -> Self = a as Self;
            from_i128(a: i128) -> Self = a as Self;
            from_f32(a: f32) -> Self = a as Self;
            from_f64(a: f64) -> Self = a as Self;
        }
    };
}

macro_rules! integers {
    ($from:ident: $($ty:ty => $unsigned:ty | $signed:ty),*) => {$(
        impl Cast for $ty {
            const SEAL: Seal = Seal;

            #[inline(always)]
            fn cast<U: Number>(a: Self) -> U {
                U::$from(a as _)
            }
        }

        impl Arithmetic for $ty {
            casts!();
            functions! {
                can_divide(b: Self) -> bool = b != 0;
                quotient(a: Self, b: Self) -> Self = a.wrapping_div(b);
                remainder(a: Self, b: Self) -> Self = a.wrapping_rem(b);
                div_euclid(a: Self, b: Self) -> Self = a.wrapping_div_euclid(b);
                rem_euclid(a: Self, b: Self) -> Self = a.wrapping_rem_euclid(b);
                difference(a: Self, b: Self) -> Self = a.wrapping_sub(b);
                negate(a: Self) -> Self = a.wrapping_neg();
                abs(a: Self) -> Self = a.abs_diff(0) as Self;
                signum(a: Self) -> Self = a.cmp(&0) as Self;
            }
        }

        #[diagnostic::do_not_recommend]
        impl IntegerMath for $ty {
            const SEAL: Seal = Seal;

            type Unsigned = $unsigned;
            type Signed = $signed;

            inherent!((a: Self, b: Self) -> Self: saturating_add saturating_sub saturating_mul);
            inherent!((a: Self, b: Self) -> $unsigned: abs_diff);
            inherent!((a: Self) -> u32: count_ones count_zeros leading_zeros trailing_zeros);
            inherent!((a: Self, count: u32) -> Self: rotate_left rotate_right);
            inherent!((a: Self) -> Self: swap_bytes reverse_bits);
            functions! {
                shift_left(a: Self, count: impl Integer) -> Self = a.wrapping_shl(Cast::cast(count));
                shift_right(a: Self, count: impl Integer) -> Self = a.wrapping_shr(Cast::cast(count));
                pow(a: Self, exponent: u32) -> Self = a.wrapping_pow(exponent);
                unsigned_abs(a: Self) -> $unsigned = a.abs_diff(0);
                is_power_of_two(a: Self) -> bool = a > 0 && a.count_ones() == 1;
                is_multiple_of(a: Self, b: Self) -> bool = a.abs_diff(0).is_multiple_of(b.abs_diff(0));
                div_ceil(a: Self, b: Self) -> Self = {
                    let rest = a.wrapping_rem(b);
                    a.wrapping_div(b) + Self::from(rest != 0 && (rest > 0) == (b > 0))
                };
            }
        }
    )*};
}
integers!(from_u64: u8 => u8 | i8, u16 => u16 | i16, u32 => u32 | i32, u64 => u64 | i64);
integers!(from_i64: i8 => u8 | i8, i16 => u16 | i16, i32 => u32 | i32, i64 => u64 | i64);
integers!(from_u64: usize => usize | isize);
integers!(from_i64: isize => usize | isize);
integers!(from_u128: u128 => u128 | i128);
integers!(from_i128: i128 => u128 | i128);

/// Calls `$each` for each group of float methods that share a signature.
macro_rules! float_methods {
    ($each:ident) => {
        $each!((a: Self) -> Self: sqrt recip floor ceil round round_ties_even trunc fract);
        $each!((a: Self, b: Self) -> Self: copysign);
        $each!(approximate (a: Self) -> Self: exp exp2 exp_m1 ln log2 log10 ln_1p cbrt sin cos tan
            asin acos atan sinh cosh tanh);
        $each!(approximate (a: Self, b: Self) -> Self: powf hypot atan2);
        $each!((a: Self) -> bool: is_nan is_finite is_infinite is_sign_negative is_sign_positive);
    };
}

macro_rules! declare {
    (approximate $($group:tt)*) => { declare!($($group)*); };
    ($params:tt -> $result:ty: $($name:ident)*) => { $(fn $name $params -> $result;)* };
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a float")]
pub trait FloatMath: Number {
    type Bits: Integer;

    float_methods!(declare);
    fn mul_add(a: Self, b: Self, c: Self) -> Self;
    fn to_bits(a: Self) -> Self::Bits;
    fn from_bits(bits: Self::Bits) -> Self;

    /// By squaring, since Rust's own may round differently from one call to the next.
    #[inline]
    fn powi(mut a: Self, exponent: i32) -> Self {
        let (mut power, mut bits) = (Self::from_u64(1), exponent.unsigned_abs());
        while bits != 0 {
            if bits & 1 == 1 {
                power = Self::product(power, a);
            }
            (a, bits) = (Self::product(a, a), bits >> 1);
        }
        if exponent < 0 { Self::recip(power) } else { power }
    }
}

macro_rules! floats {
    ($($ty:ty => $bits:ty, $from:ident);*) => {$(
        impl Cast for $ty {
            const SEAL: Seal = Seal;

            #[inline(always)]
            fn cast<U: Number>(a: Self) -> U {
                U::$from(a)
            }
        }

        impl Arithmetic for $ty {
            casts!();
            inherent!((a: Self) -> Self: abs signum);
            inherent!((a: Self, b: Self) -> Self: div_euclid rem_euclid);
            functions! {
                can_divide(_b: Self) -> bool = true;
                quotient(a: Self, b: Self) -> Self = a / b;
                remainder(a: Self, b: Self) -> Self = a % b;
                difference(a: Self, b: Self) -> Self = a - b;
                negate(a: Self) -> Self = -a;
            }
        }

        #[diagnostic::do_not_recommend]
        impl FloatMath for $ty {
            type Bits = $bits;

            float_methods!(inherent);
            inherent!((a: Self, b: Self, c: Self) -> Self: mul_add);
            inherent!((a: Self) -> $bits: to_bits);
            inherent!((bits: $bits) -> Self: from_bits);
        }
    )*};
}
floats!(f32 => u32, from_f32; f64 => u64, from_f64);

#[cfg(feature = "half")]
pub(super) use {float_methods, functions, inherent};
