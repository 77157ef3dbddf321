//! The check of a signed index.

use super::Lowering;
use crate::function::ir::{Expression, Function, Op, Operand, Root, Statement};
use crate::item::Type;

/// The function that casts a `signed` integer to an `unsigned` one, and faults if it is negative.
pub(crate) fn lower_non_negative(signed: Type, unsigned: Type) -> Function {
    let mut lowering = Lowering::new(&[signed], unsigned);
    lowering.function.hazards.add_unknown();
    let index = Operand::whole(signed, Root::Param(0));
    let checked = lowering.define(signed, Expression::NonNegative(index));
    let position = lowering.apply(Op::Cast, unsigned, vec![checked]);
    lowering.emit(Statement::Return(position));
    lowering.function
}
