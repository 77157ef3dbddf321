//! Division by a captured `u32` or `u64`, as a multiplication and two shifts (Granlund and
//! Montgomery, "Division by Invariant Integers using Multiplication").
//!
//! A GPU has no instruction that divides integers, and `i / width` is how a function finds its row.
//! So the host works out the multiplier at each launch, and passes it beside the captured value.

use upsweep_spec::port::ir::{Expression, Function, Operand, Root, Statement};
use upsweep_spec::port::plan::Value;
use upsweep_spec::port::{Scalar, Type};

/// The capture that a divisor is, if it is one that gets a multiplier.
pub(crate) fn as_capture(divisor: &Operand) -> Option<usize> {
    match (divisor.root, divisor.ty, &divisor.path[..]) {
        (Root::Capture(number), Type::Scalar(Scalar::U32 | Scalar::U64), []) => Some(number),
        _ => None,
    }
}

/// Whether the function, or one that it calls, has this capture as such a divisor.
pub(crate) fn divides_by(function: &Function, capture: usize) -> bool {
    fn holds(body: &[Statement], capture: usize) -> bool {
        body.iter().any(|statement| match statement {
            Statement::Let(_, Expression::Divisor(divisor)) => as_capture(divisor) == Some(capture),
            Statement::Let(_, Expression::Call { function, first_capture, .. }) => capture
                .checked_sub(*first_capture)
                .is_some_and(|own| own < function.captures.len() && divides_by(function, own)),
            Statement::If(_, then, otherwise) => holds(then, capture) || holds(otherwise, capture),
            Statement::For(repeat) => holds(&repeat.body, capture),
            _ => false,
        })
    }
    holds(&function.body, capture)
}

/// The fields of an `InvariantDivisor` in argument.cuh. Zero is a fault, and then divides as 1 does.
pub(crate) fn words(value: &Value) -> [u64; 3] {
    let mut bytes = [0; size_of::<u64>()];
    bytes[..value.bytes.len()].copy_from_slice(&value.bytes);
    let (number, bits) = (u64::from_le_bytes(bytes), 8 * value.bytes.len());

    let divisor = u128::from(number.max(1));
    let log = divisor.next_power_of_two().ilog2();
    let multiplier = (((1 << log) - divisor) << bits) / divisor + 1;
    let (first_shift, second_shift) = (log.min(1), log.saturating_sub(1));
    [number, multiplier as u64, u64::from(first_shift) | u64::from(second_shift) << 32]
}
