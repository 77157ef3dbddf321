//! Arithmetic on `f16` and `bf16`: that of `f32`, with each operation's result rounded.
//!
//! Rounding twice can break a tie the wrong way. `+`, `-`, `*`, `/` and `sqrt` are safe from that,
//! as `f32` has over twice the digits. Casts and `mul_add` first round to odd: they cut digits off,
//! and set the last bit if any was lost. The second rounding is then right (Boldo and
//! Melquiond, "When double rounding is odd").

use half::{bf16, f16};

use super::math::{Arithmetic, Cast, FloatMath, float_methods, functions, inherent};
use crate::item::Number;
use crate::seal::Seal;

#[inline]
fn integer_to_odd(a: u128) -> f32 {
    let cut = (u128::BITS - a.leading_zeros()).saturating_sub(f32::MANTISSA_DIGITS);
    let kept = a >> cut;
    ((kept | u128::from(kept << cut != a)) << cut) as f32
}

#[inline]
fn double_to_odd(a: f64) -> f32 {
    let nearest = a as f32;
    if f64::from(nearest) == a || a.is_nan() {
        return nearest;
    }
    let went_outward = f64::from(nearest).abs() > a.abs();
    f32::from_bits((nearest.to_bits() - u32::from(went_outward)) | 1)
}

#[inline]
fn sum_to_odd(a: f64, b: f64) -> f64 {
    // This is Knuth's two-sum, which finds exactly what the addition rounded off.
    let nearest = a + b;
    let from_b = nearest - a;
    let lost = (a - (nearest - from_b)) + (b - from_b);
    if lost == 0.0 || !nearest.is_finite() {
        return nearest;
    }
    let went_outward = (lost < 0.0) != (nearest < 0.0);
    f64::from_bits((nearest.to_bits() - u64::from(went_outward)) | 1)
}

/// Defines functions as the methods of `f32` of the same names.
macro_rules! through_f32 {
    ($params:tt -> bool: $($name:ident)*) => { inherent!($params -> bool: $($name)*); };
    ($params:tt -> Self: $($name:ident)*) => { $(through_f32!(f32, $name $params);)* };
    (approximate $params:tt -> Self: $($name:ident)*) => {
        $(through_f32!(FloatMath, $name $params);)*
    };
    ($owner:ident, $name:ident($($param:ident: $ty:ty),*)) => {
        functions! { $name($($param: $ty),*) -> Self = Self::from_f32($owner::$name($($param.to_f32()),*)); }
    };
}

macro_rules! halves {
    ($($ty:ty),*) => {$(
        impl Cast for $ty {
            const SEAL: Seal = Seal;

            #[inline(always)]
            fn cast<U: Number>(a: Self) -> U {
                U::from_f32(a.to_f32())
            }
        }

        impl Arithmetic for $ty {
            inherent!((a: f32) -> Self: from_f32);
            through_f32!((a: Self) -> Self: abs signum);
            through_f32!((a: Self, b: Self) -> Self: rem_euclid);
            functions! {
                from_u64(a: u64) -> Self = Arithmetic::from_u128(a.into());
                from_i64(a: i64) -> Self = Arithmetic::from_i128(a.into());
                from_u128(a: u128) -> Self = Self::from_f32(integer_to_odd(a));
                from_i128(a: i128) -> Self = Self::from_f32(integer_to_odd(a.unsigned_abs()).copysign(a.signum() as f32));
                from_f64(a: f64) -> Self = Self::from_f32(double_to_odd(a));
                can_divide(_b: Self) -> bool = true;
                quotient(a: Self, b: Self) -> Self = a / b;
                remainder(a: Self, b: Self) -> Self = a % b;
                difference(a: Self, b: Self) -> Self = a - b;
                negate(a: Self) -> Self = -a;
                div_euclid(a: Self, b: Self) -> Self = {
                    let whole = FloatMath::trunc(a / b);
                    if a % b < Self::ZERO { whole - b.signum() } else { whole }
                };
            }
        }

        #[diagnostic::do_not_recommend]
        impl FloatMath for $ty {
            type Bits = u16;

            float_methods!(through_f32);
            functions! {
                mul_add(a: Self, b: Self, c: Self) -> Self =
                    Arithmetic::from_f64(sum_to_odd(a.to_f64() * b.to_f64(), c.to_f64()));
            }
            inherent!((a: Self) -> u16: to_bits);
            inherent!((bits: u16) -> Self: from_bits);
        }
    )*};
}
halves!(f16, bf16);
