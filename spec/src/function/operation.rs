//! The operators and methods of numbers that are each one [`Op`], as a [`Callee`] of their name.

#![allow(missing_docs, reason = "only the macros' output names these types")]

use super::callee::{Action, Callee, Depth, Name, Site};
use super::native::{self, Host};
use super::op::Op;
use crate::item::math::{self, Arithmetic, FloatMath, IntegerMath};
use crate::item::{Integer, Number};

/// The operation of a name that is no [`Op`].
pub enum Other {}

/// The marker of the impls here.
pub enum BuiltIn {}

/// Each line has generic parameters, of which `T` is the owner, and a signature. Then come a trait,
/// what its functions are called with, and the operation and the function for each name.
macro_rules! operations {
    ($host:ident; $($generics:tt $params:tt -> $R:ty, $Trait:path, $arguments:tt:
        $($Name:ident $(= $Op:ident)? $function:ident),*;)*) => {$($(
        operations!(@one $host, $Name, [$($Op)? $Name], $generics $params $R, $Trait, $function $arguments);
    )*)*};
    (@one $host:ident, $Name:ident, [$Op:ident $($_name:ident)?], [$($generics:tt)*]
        ($($param:ident: $P:ty),*) $R:ty, $Trait:path, $function:ident $arguments:tt) => {
        pub enum $Name {}

        // SAFETY: each function is the native meaning of its `Op`.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*, const KEY: u64> Callee<BuiltIn, ($($P,)*), $R>
            for Name<$Name, T, KEY, { operations!(@has_self $($param)*) }>
        {
            #[inline(always)]
            #[allow(unused_variables, reason = "only a division needs the host")]
            fn call<D: Depth>(
                _: Site<D, Self, BuiltIn, ($($P,)*), $R>,
                $host: Host<'_>,
                ($($param,)*): ($(&$P,)*),
            ) -> $R {
                <_ as $Trait>::$function $arguments
            }

            fn action<D: Depth>() -> Action {
                Action::Apply(Op::$Op)
            }
        }
    };
    (@has_self value) => { false };
    (@has_self $($_param:ident)*) => { true };
}

// A parameter named `value` is that of an associated function, and not `self`.
operations! { host;
    [T: Number] (a: T, b: T) -> T, Number, (*a, *b):
        Sum sum, Product product, Least least, Greatest greatest;
    [T: Number] (a: T, b: T) -> T, Arithmetic, (*a, *b): Difference difference;
    [T: Number] (a: T, b: T) -> T, Arithmetic, (*a, host.divisor(*b)):
        Quotient quotient, Remainder remainder, DivEuclid div_euclid, RemEuclid rem_euclid;
    [T: Number] (a: T) -> T, Arithmetic, (*a): Negate negate, Abs abs, Signum signum;
    [T: Number] (a: T, low: T, high: T) -> T, Arithmetic, (*a, *low, *high): Clamp clamp;

    [T: Number + From<U>, U: math::Cast] (value: U) -> T, math::Widen, (*value): Widen = Cast cast;
    [T: Number] (value: f32) -> T, math::Cast, (*value): FromF32 = Cast cast;
    [T: FloatMath + Into<f32>] (a: T) -> f32, math::Cast, (*a): ToF32 = Cast cast;

    [T: native::Compare] (a: T, b: T) -> bool, native::Compare, (a, b):
        IsEqual is_equal, IsUnequal is_unequal, IsLess is_less, IsAtMost is_at_most,
        IsGreater is_greater, IsAtLeast is_at_least;

    [T: native::Logic] (a: T, b: T) -> T, native::Logic, (*a, *b):
        BitAnd bit_and, BitOr bit_or, BitXor bit_xor;
    [T: native::Logic] (a: T) -> T, native::Logic, (*a): BitNot bit_not;

    [T: Integer, U: Integer] (a: T, count: U) -> T, IntegerMath, (*a, *count):
        ShiftLeft shift_left, ShiftRight shift_right;
    [T: Integer] (a: T, count: u32) -> T, IntegerMath, (*a, *count):
        Pow pow, RotateLeft rotate_left, RotateRight rotate_right;
    [T: Integer] (a: T, b: T) -> T, IntegerMath, (*a, host.divisor(*b)): DivCeil div_ceil;
    [T: Integer] (a: T, b: T) -> T, IntegerMath, (*a, *b):
        SaturatingAdd saturating_add, SaturatingSub saturating_sub, SaturatingMul saturating_mul;
    [T: Integer] (a: T, b: T) -> T::Unsigned, IntegerMath, (*a, *b): AbsDiff abs_diff;
    [T: Integer] (a: T) -> T::Unsigned, IntegerMath, (*a): UnsignedAbs unsigned_abs;
    [T: Integer] (a: T) -> u32, IntegerMath, (*a):
        CountOnes count_ones, CountZeros count_zeros, LeadingZeros leading_zeros,
        TrailingZeros trailing_zeros;
    [T: Integer] (a: T) -> T, IntegerMath, (*a): SwapBytes swap_bytes, ReverseBits reverse_bits;
    [T: Integer] (a: T) -> bool, IntegerMath, (*a): IsPowerOfTwo is_power_of_two;
    [T: Integer] (a: T, b: T) -> bool, IntegerMath, (*a, *b): IsMultipleOf is_multiple_of;

    [T: FloatMath] (a: T) -> T, FloatMath, (*a):
        Sqrt sqrt, Recip recip, Floor floor, Ceil ceil, Round round, RoundTiesEven round_ties_even,
        Trunc trunc, Fract fract, Exp exp, Exp2 exp2, ExpM1 exp_m1, Ln ln, Log2 log2, Log10 log10,
        Ln1p ln_1p, Cbrt cbrt, Sin sin, Cos cos, Tan tan, Asin asin, Acos acos, Atan atan,
        Sinh sinh, Cosh cosh, Tanh tanh;
    [T: FloatMath] (a: T, b: T) -> T, FloatMath, (*a, *b):
        Copysign copysign, Powf powf, Hypot hypot, Atan2 atan2;
    [T: FloatMath] (a: T, b: T, c: T) -> T, FloatMath, (*a, *b, *c): MulAdd mul_add;
    [T: FloatMath] (a: T, exponent: i32) -> T, FloatMath, (*a, *exponent): Powi powi;
    [T: FloatMath] (a: T) -> bool, FloatMath, (*a):
        IsNan is_nan, IsFinite is_finite, IsInfinite is_infinite, IsSignNegative is_sign_negative,
        IsSignPositive is_sign_positive;
    [T: FloatMath] (a: T) -> T::Bits, FloatMath, (*a): ToBits to_bits;
    [T: FloatMath] (value: T::Bits) -> T, FloatMath, (*value): FromBits from_bits;
}
