//! What each operation means. Integers are worked out exactly in 128 bits, and then wrapped.
//! Those that have 128 bits themselves use the standard library's wrapping methods.

use std::cmp::Ordering;

use upsweep_spec::func::runtime::Op::{self, *};
use upsweep_spec::port::Scalar::{self, Bool, F32, F64, I8, I16, I32, I64, I128, U128};

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Value {
    /// An integer or a `bool`. A `u128` is held as its bits.
    Integer(Scalar, i128),
    Single(f32),
    Double(f64),
    Array(Vec<Value>),
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Integer(Bool, truth.into())
    }
}

macro_rules! float {
    ($variant:ident, $op:ident, $ty:ident, $a:ident, $rest:ident) => {{
        let operand = |i: usize| if let Self::$variant(x) = $rest[i] { x } else { unreachable!() };
        let (a, b) = ($a, || operand(0));
        let numbers = || [a, b()].into_iter().filter(|x| !x.is_nan());
        Self::$variant(match $op {
            Cast if $ty == F32 => return Some(Self::Single(a as f32)),
            Cast if $ty == F64 => return Some(Self::Double(a as f64)),
            Cast if $ty == U128 => return Some(Self::Integer(U128, a as u128 as i128)),
            Cast if $ty == I128 => return Some(Self::Integer(I128, a as i128)),
            Cast => return Some(saturated($ty, a as i128)),
            ToBits => return Some(wrapped($ty, a.to_bits().into())),
            IsNan => return Some(a.is_nan().into()),
            _ if $ty == Bool => return Some(compared($op, a.partial_cmp(&b()))),
            Sum => a + b(),
            Difference => a - b(),
            Product => a * b(),
            Quotient => a / b(),
            Remainder => a % b(),
            DivEuclid => a.div_euclid(b()),
            RemEuclid => a.rem_euclid(b()),
            Least => numbers().min_by(|x, y| x.total_cmp(y)).unwrap_or(a),
            Greatest => numbers().max_by(|x, y| x.total_cmp(y)).unwrap_or(a),
            Clamp => clamped(a, b(), operand(1)),
            MulAdd => a.mul_add(b(), operand(1)),
            Negate => -a,
            Abs => a.abs(),
            Signum => a.signum(),
            Sqrt => a.sqrt(),
            Recip => a.recip(),
            Floor => a.floor(),
            Ceil => a.ceil(),
            Round => a.round(),
            RoundTiesEven => a.round_ties_even(),
            Trunc => a.trunc(),
            Fract => a.fract(),
            _ => unreachable!("the generator applies no {:?} to floats", $op),
        })
    }};
}

macro_rules! wide {
    ($T:ident, $op:ident, $ty:ident, $a:ident, $rest:ident) => {{
        let [b, c] = [0, 1].map(|i| $rest.get(i).map_or(0, Self::integer) as $T);
        let (a, count) = ($a as $T, b as u32);
        let result = match $op {
            Cast if $ty == F32 => return Some(Self::Single(a as f32)),
            Cast if $ty == F64 => return Some(Self::Double(a as f64)),
            _ if $ty == Bool => return Some(compared($op, Some(a.cmp(&b)))),
            Quotient | Remainder | DivEuclid | RemEuclid | DivCeil if b == 0 => return None,
            Cast => a,
            Sum => a.wrapping_add(b),
            Difference => a.wrapping_sub(b),
            Product => a.wrapping_mul(b),
            Quotient => a.wrapping_div(b),
            Remainder => a.wrapping_rem(b),
            DivEuclid => a.wrapping_div_euclid(b),
            RemEuclid => a.wrapping_rem_euclid(b),
            DivCeil => {
                let is_above = a.wrapping_rem(b) != 0 && (a > 0) == (b > 0);
                a.wrapping_div(b) + $T::from(is_above)
            }
            SaturatingAdd => a.saturating_add(b),
            SaturatingSub => a.saturating_sub(b),
            SaturatingMul => a.saturating_mul(b),
            Pow => a.wrapping_pow(count),
            Least => a.min(b),
            Greatest => a.max(b),
            Clamp => clamped(a, b, c),
            Negate => a.wrapping_neg(),
            Abs => a.abs_diff(0) as $T,
            Signum => a.cmp(&0) as $T,
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            BitNot => !a,
            ShiftLeft => a.wrapping_shl(count),
            ShiftRight => a.wrapping_shr(count),
            RotateLeft => a.rotate_left(count),
            RotateRight => a.rotate_right(count),
            SwapBytes => a.swap_bytes(),
            ReverseBits => a.reverse_bits(),
            CountOnes => a.count_ones().into(),
            CountZeros => a.count_zeros().into(),
            LeadingZeros => a.leading_zeros().into(),
            TrailingZeros => a.trailing_zeros().into(),
            _ => unreachable!("the generator applies no {:?} to integers", $op),
        };
        wrapped($ty, result as i128)
    }};
}

impl Value {
    pub(super) const UNIT: Self = Self::Array(Vec::new());

    pub(super) fn of(ty: Scalar, bytes: &[u8]) -> Self {
        Self::from_bits(ty, bytes.iter().rfold(0, |bits, &byte| bits << 8 | i128::from(byte)))
    }

    fn from_bits(ty: Scalar, bits: i128) -> Self {
        match ty {
            F32 => Self::Single(f32::from_bits(bits as u32)),
            F64 => Self::Double(f64::from_bits(bits as u64)),
            _ => wrapped(ty, bits),
        }
    }

    pub(super) fn ty(&self) -> Scalar {
        match self {
            Self::Integer(ty, _) => *ty,
            Self::Single(_) => F32,
            _ => F64,
        }
    }

    pub(super) fn integer(&self) -> i128 {
        let Self::Integer(_, number) = self else { unreachable!("the tree is well typed") };
        *number
    }

    /// The result, of type `ty`, or nothing for a division by zero.
    #[allow(clippy::unnecessary_cast, reason = "each macro serves two types")]
    pub(super) fn apply(op: Op, ty: Scalar, operands: &[Self]) -> Option<Self> {
        let rest = &operands[1..];
        Some(match operands[0] {
            Self::Single(a) => float!(Single, op, ty, a, rest),
            Self::Double(a) => float!(Double, op, ty, a, rest),
            Self::Integer(U128, a) => wide!(u128, op, ty, a, rest),
            Self::Integer(I128, a) => wide!(i128, op, ty, a, rest),
            Self::Integer(own, a) => return integer(op, ty, own, a, rest),
            Self::Array(_) => unreachable!("the tree is well typed"),
        })
    }
}

fn integer(op: Op, ty: Scalar, own: Scalar, a: i128, rest: &[Value]) -> Option<Value> {
    let [b, c] = [0, 1].map(|i| rest.get(i).map_or(0, Value::integer));
    let width = 8 * own.size() as u32;
    let (bits, count) = (a & ((1 << width) - 1), b.rem_euclid(width.into()) as u32);
    let at_the_top = (bits as u64) << (64 - width);
    let exact = match op {
        Cast if ty == F32 => return Some(Value::Single(a as f32)),
        Cast if ty == F64 => return Some(Value::Double(a as f64)),
        Cast | FromBits => return Some(Value::from_bits(ty, a)),
        SaturatingAdd => return Some(saturated(ty, a + b)),
        SaturatingSub => return Some(saturated(ty, a - b)),
        SaturatingMul => return Some(saturated(ty, a.saturating_mul(b))),
        BitXor => a ^ b,
        _ if ty == Bool => return Some(compared(op, Some(a.cmp(&b)))),
        Sum => a + b,
        Difference => a - b,
        Product => a.wrapping_mul(b),
        Quotient => a.checked_div(b)?,
        Remainder => a.checked_rem(b)?,
        DivEuclid => a.checked_div_euclid(b)?,
        RemEuclid => a.checked_rem_euclid(b)?,
        DivCeil => -(-a * b.signum()).checked_div_euclid(b.abs())?,
        Pow => a.wrapping_pow(b as u32),
        Least => a.min(b),
        Greatest => a.max(b),
        Clamp => clamped(a, b, c),
        Negate => -a,
        Abs => a.abs(),
        Signum => a.signum(),
        BitAnd => a & b,
        BitOr => a | b,
        BitNot => !a,
        ShiftLeft => a << count,
        ShiftRight => a >> count,
        RotateLeft => bits << count | bits >> (width - count),
        RotateRight => bits >> count | bits << (width - count),
        SwapBytes => at_the_top.swap_bytes().into(),
        ReverseBits => at_the_top.reverse_bits().into(),
        CountOnes => bits.count_ones().into(),
        CountZeros => (width - bits.count_ones()).into(),
        LeadingZeros => at_the_top.leading_zeros().min(width).into(),
        TrailingZeros => bits.trailing_zeros().min(width).into(),
        _ => unreachable!("the generator applies no {op:?} to integers"),
    };
    Some(wrapped(ty, exact))
}

/// The least value of an integer type, and how many values it has.
fn extent(ty: Scalar) -> (i128, i128) {
    let count = 1 << (8 * ty.size());
    (if matches!(ty, I8 | I16 | I32 | I64) { -count / 2 } else { 0 }, count)
}

fn wrapped(ty: Scalar, number: i128) -> Value {
    if matches!(ty, U128 | I128) {
        return Value::Integer(ty, number);
    }
    let (least, count) = extent(ty);
    Value::Integer(ty, least + number.wrapping_sub(least).rem_euclid(count))
}

fn saturated(ty: Scalar, number: i128) -> Value {
    let (least, count) = extent(ty);
    Value::Integer(ty, number.clamp(least, least + count - 1))
}

/// Clamps `a`. If `low` is above `high`, the result is `high`.
fn clamped<T: PartialOrd>(a: T, low: T, high: T) -> T {
    let raised = if a < low { low } else { a };
    if raised > high { high } else { raised }
}

fn compared(op: Op, order: Option<Ordering>) -> Value {
    Value::from(order.map_or(
        op == IsUnequal,
        match op {
            IsEqual => Ordering::is_eq,
            IsUnequal => Ordering::is_ne,
            IsLess => Ordering::is_lt,
            IsAtMost => Ordering::is_le,
            IsGreater => Ordering::is_gt,
            _ => Ordering::is_ge,
        },
    ))
}
