//! Works out whether a function can fault, since a call waits for the device only if it can.
//!
//! Interval analysis of its integers removes the checks that must pass. Those that depend only on
//! captured values are settled on the host at each call, and those on a parameter by the function
//! that passes it.

use std::ops::RangeInclusive;

use super::ir::{Op, Operand, Root, Step};
use crate::function::plan::Capture;
use crate::item::{Scalar, Type};

/// The checks in a function that may fail, depending on its data or on its captures.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Hazards {
    on_data: bool,
    on_captures: Vec<Demand>,
    /// Checks that pass if the parameter of this number, an integer, has its bits in a range.
    on_params: Vec<(usize, RangeInclusive<u128>)>,
}

/// A check that passes if an integer inside a captured value has its bits in a range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Demand {
    capture: usize,
    offset: usize,
    size: usize,
    allowed: RangeInclusive<u128>,
}

impl Hazards {
    /// Notes a check that only the data can settle.
    pub(super) fn add_unknown(&mut self) {
        self.on_data = true;
    }

    /// Notes a check that the bits of `operand`, whose root is of type `whole`, are `allowed`.
    pub(super) fn add(&mut self, operand: &Operand, whole: Type, allowed: RangeInclusive<u128>) {
        match (operand.root, offset(whole, &operand.path)) {
            (Root::Capture(capture), Some(offset)) => {
                self.on_captures.push(Demand { capture, offset, size: operand.ty.size(), allowed });
            }
            (Root::Param(param), _) if operand.path.is_empty() => {
                self.on_params.push((param, allowed));
            }
            _ => self.add_unknown(),
        }
    }

    pub(super) fn on_params(&self) -> &[(usize, RangeInclusive<u128>)] {
        &self.on_params
    }

    /// Notes the checks of a function whose captures are ours from `first_capture` on, but for
    /// those [on its parameters](Self::on_params).
    pub(super) fn add_callee(&mut self, callee: &Self, first_capture: usize) {
        self.on_data |= callee.on_data;
        for demand in &callee.on_captures {
            let capture = first_capture + demand.capture;
            self.on_captures.push(Demand { capture, ..demand.clone() });
        }
    }

    pub(super) fn can_fault(&self, captures: &[Capture]) -> bool {
        let is_met = |demand: &Demand| match &captures[demand.capture] {
            Capture::Value(value) => {
                demand.allowed.contains(&bits(&value.bytes[demand.offset..][..demand.size]))
            }
            Capture::Source(..) | Capture::Lent(..) => false,
        };
        self.on_data || !self.on_params.is_empty() || !self.on_captures.iter().all(is_met)
    }
}

/// The bits of the scalar that has these bytes.
pub(super) fn bits(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// The low bits of `bits`, which a scalar of type `ty` has room for.
pub(super) fn truncated(ty: Type, bits: u128) -> u128 {
    bits & u128::MAX >> (128 - 8 * ty.size())
}

/// Where `path` ends within a value of type `ty`, if that is fixed.
fn offset(ty: Type, path: &[Step]) -> Option<usize> {
    let Some((step, rest)) = path.split_first() else { return Some(0) };
    match (ty, step) {
        (Type::Record(fields), &Step::Field(field)) => {
            Some(Type::offset(fields, field) + offset(fields[field], rest)?)
        }
        (Type::Array(&element, _), &Step::Element(Operand { root: Root::Literal(index), .. })) => {
            Some(index as usize * element.size() + offset(element, rest)?)
        }
        _ => None,
    }
}

/// The least and the greatest that an integer can be.
///
/// An index within bounds gets no check, so these must never be too tight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub(super) low: i128,
    pub(super) high: i128,
}

impl Bounds {
    /// The bounds of every value of `ty`, if it is a `bool` or an integer of up to 64 bits.
    pub(super) fn of(ty: Type) -> Option<Self> {
        let Type::Scalar(scalar) = ty else { return None };
        let count = 1i128.checked_shl(8 * scalar.size() as u32)?;
        let (low, high) = match scalar {
            Scalar::Bool => (0, 1),
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => (0, count - 1),
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => (-count / 2, count / 2 - 1),
            _ => return None,
        };
        Some(Self { low, high })
    }

    /// The one value with these bits, where `self` are the bounds of its type.
    pub(super) fn literal(self, bits: u128) -> Self {
        let bits = bits.cast_signed();
        let value = if bits > self.high { bits + 2 * self.low } else { bits };
        Self { low: value, high: value }
    }

    pub(super) fn holds(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    /// The bounds of what `op` makes of `operands`, where it is known not to wrap.
    pub(super) fn after(op: Op, ty: Type, operands: &[Self]) -> Option<Self> {
        let natural = operands.iter().all(|operand| operand.low >= 0);
        let (low, high) = match (op, operands) {
            (Op::Cast, [a]) => (a.low, a.high),
            (Op::Sum | Op::SaturatingAdd, [a, b]) => (a.low + b.low, a.high + b.high),
            (Op::Difference, [a, b]) => (a.low - b.high, a.high - b.low),
            (Op::Least, [a, b]) => (a.low.min(b.low), a.high.min(b.high)),
            (Op::Greatest, [a, b]) => (a.low.max(b.low), a.high.max(b.high)),
            (Op::Product, [a, b]) if natural => {
                (a.low.checked_mul(b.low)?, a.high.checked_mul(b.high)?)
            }
            (Op::Quotient, [a, b]) if natural => (a.low / b.high.max(1), a.high / b.low.max(1)),
            (Op::Remainder, [_, b]) if natural => (0, b.high.max(1) - 1),
            (Op::ShiftRight, [a, b]) if natural && b.low.max(b.high) < 8 * ty.size() as i128 => {
                (0, a.high >> b.low)
            }
            (Op::BitAnd, [a, b]) if natural => (0, a.high.min(b.high)),
            (Op::BitOr, [a, b]) if natural => (a.low.max(b.low), Self::of(ty)?.high),
            _ => return None,
        };
        Self::of(ty).filter(|all| all.holds(low) && all.holds(high)).map(|_| Self { low, high })
    }
}
