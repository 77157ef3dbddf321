//! The atomic operations of an effect.

use super::Lowering;
use crate::function::ir::{AtomicOp, CaptureType, Expression, Operand, Root};
use crate::function::syntax::Node;

impl Lowering {
    /// The number of the capture that `node` is, if that is a lent vector.
    pub(super) fn lent(&self, node: &Node) -> Option<usize> {
        let &Node::Capture(slot) = node else { return None };
        let capture = self.slots[slot].0;
        matches!(self.function.captures[capture], CaptureType::Lent(_)).then_some(capture)
    }

    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        vector: &Node,
        operands: &[Node],
    ) -> Option<Operand> {
        let capture = self.lent(vector).expect("the macro lends the receiver");
        let operands = self.values(operands)?;
        self.function.hazards.add_unknown();
        let ty = match op {
            AtomicOp::Store => Operand::UNIT.ty,
            _ => self.type_of(Root::Capture(capture)),
        };
        Some(self.define(ty, Expression::Atomic(op, capture, operands)))
    }
}
