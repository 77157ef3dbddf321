//! Arithmetic on `f16` and `bf16`: that of `f32`, with each operation's result rounded.

use half::{bf16, f16};

use super::math::{Arithmetic, Cast, FloatMath, float_methods, functions, inherent};
use crate::Number;
use crate::sealed::Seal;

/// Defines functions as the methods of `f32` of the same names.
macro_rules! through_f32 {
    ($params:tt -> bool: $($name:ident)*) => { inherent!($params -> bool: $($name)*); };
    ($params:tt -> Self: $($name:ident)*) => { $(through_f32!($name $params);)* };
    ($name:ident($($param:ident: $ty:ty),*)) => {
        functions! { $name($($param: $ty),*) -> Self = Self::from_f32(f32::$name($($param.to_f32()),*)); }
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
                from_u64(a: u64) -> Self = Self::from_f32(a as f32);
                from_i64(a: i64) -> Self = Self::from_f32(a as f32);
                from_f64(a: f64) -> Self = Self::from_f32(a as f32);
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
            inherent!((a: Self) -> u16: to_bits);
            inherent!((bits: u16) -> Self: from_bits);
        }
    )*};
}
halves!(f16, bf16);
