//! The operations that a function can apply.

macro_rules! ops {
    ($($variant:ident $name:ident),* $(,)?) => {
        /// An operation on values. None can fail: what could is checked beforehand, by an
        /// [`Expression`](super::ir::Expression) of its own.
        ///
        /// Each means what the Rust operator or method of that name means in a
        /// [`func!`](crate::func!). `Cast` and `FromBits` convert to the type of their result.
        /// `Canonical` turns a NaN into the quiet one with no sign and no payload, and leaves any
        /// other float alone.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the names are Rust's")]
        pub enum Op { $($variant),* }

        impl Op {
            /// Its name in snake case.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($name)),* }
            }
        }
    };
}
ops! {
    Cast cast, Sum sum, Difference difference, Product product, Quotient quotient,
    Remainder remainder, Negate negate, Least least, Greatest greatest, Abs abs, Signum signum,
    Clamp clamp, DivEuclid div_euclid, RemEuclid rem_euclid,

    IsEqual is_equal, IsUnequal is_unequal, IsLess is_less, IsAtMost is_at_most,
    IsGreater is_greater, IsAtLeast is_at_least,

    BitAnd bit_and, BitOr bit_or, BitXor bit_xor, BitNot bit_not,

    ShiftLeft shift_left, ShiftRight shift_right, Pow pow, DivCeil div_ceil, AbsDiff abs_diff,
    UnsignedAbs unsigned_abs, SaturatingAdd saturating_add, SaturatingSub saturating_sub,
    SaturatingMul saturating_mul, CountOnes count_ones, CountZeros count_zeros,
    LeadingZeros leading_zeros, TrailingZeros trailing_zeros, RotateLeft rotate_left,
    RotateRight rotate_right, SwapBytes swap_bytes, ReverseBits reverse_bits,
    IsPowerOfTwo is_power_of_two, IsMultipleOf is_multiple_of,

    Sqrt sqrt, MulAdd mul_add, Recip recip, Copysign copysign, Floor floor, Ceil ceil, Round round,
    RoundTiesEven round_ties_even, Trunc trunc, Fract fract, IsNan is_nan, IsFinite is_finite,
    IsInfinite is_infinite, IsSignNegative is_sign_negative, IsSignPositive is_sign_positive,
    ToBits to_bits, FromBits from_bits, Exp exp, Exp2 exp2, ExpM1 exp_m1, Ln ln, Log2 log2,
    Log10 log10, Ln1p ln_1p, Powf powf, Powi powi, Cbrt cbrt, Hypot hypot, Sin sin, Cos cos,
    Tan tan, Asin asin, Acos acos, Atan atan, Atan2 atan2, Sinh sinh, Cosh cosh, Tanh tanh,

    Canonical canonical,
}

impl Op {
    /// Whether its second operand, if an integer, must not be zero.
    pub(super) fn divides(self) -> bool {
        use Op::{DivCeil, DivEuclid, Quotient, RemEuclid, Remainder};
        matches!(self, Quotient | Remainder | DivEuclid | RemEuclid | DivCeil)
    }
}
