//! Which values of a function can show the bits of a NaN, by a backward data-flow analysis.
//!
//! Making a computed NaN canonical takes two instructions, where the sum that made it takes one.
//! Most floats only go into more arithmetic or into a comparison, which treat all NaNs alike, so
//! they can do without. The analysis does not tell the fields of a value apart.

use std::collections::HashMap;
use std::rc::Rc;

use upsweep_spec::port::Type;
use upsweep_spec::port::ir::{Expression, Function, Op, Operand, Root, Statement};

/// When the bits of a NaN in some value can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Seen {
    Never,
    /// Only if the caller can see those of the function's result.
    InResult,
    Always,
}

/// The answer for each parameter and each local of a function.
#[derive(Clone, PartialEq)]
pub(super) struct Values {
    params: Vec<Seen>,
    pub(super) locals: Vec<Seen>,
}

/// The functions that have been analysed, by their ids.
#[derive(Default)]
pub(super) struct NanBits(HashMap<u64, Rc<Values>>);

impl NanBits {
    pub(super) fn of(&mut self, function: &Function) -> Rc<Values> {
        if let Some(known) = self.0.get(&function.id) {
            return Rc::clone(known);
        }
        let unseen = |types: &[Type]| vec![Seen::Never; types.len()];
        let mut values =
            Values { params: unseen(&function.params), locals: unseen(&function.locals) };
        // A loop carries values backwards, so one pass may not be enough.
        loop {
            let before = values.clone();
            self.visit(&function.body, &mut values);
            if values == before {
                return Rc::clone(self.0.entry(function.id).or_insert(values.into()));
            }
        }
    }

    fn visit(&mut self, body: &[Statement], values: &mut Values) {
        for statement in body.iter().rev() {
            match statement {
                Statement::Let(local, expression) => {
                    self.visit_expression(expression, values.locals[*local], values);
                }
                Statement::Assign(Operand { root: Root::Local(local), .. }, value) => {
                    values.raise(value, values.locals[*local]);
                }
                Statement::Assign(_, value) => values.raise(value, Seen::Always),
                Statement::If(_, then, otherwise) => {
                    self.visit(then, values);
                    self.visit(otherwise, values);
                }
                Statement::For(repeat) => self.visit(&repeat.body, values),
                Statement::Return(value) => values.raise(value, Seen::InResult),
                Statement::Declare(_) | Statement::Break(_) | Statement::Continue(_) => {}
            }
        }
    }

    fn visit_expression(&mut self, expression: &Expression, result: Seen, values: &mut Values) {
        let mut raise_all = |operands: &[Operand], seen| {
            operands.iter().for_each(|operand| values.raise(operand, seen));
        };
        match expression {
            Expression::Copy(operand) | Expression::Repeat(operand) => {
                values.raise(operand, result)
            }
            Expression::Aggregate(parts) => raise_all(parts, result),
            Expression::Apply(Op::Canonical, _) => {}
            Expression::Apply(op, operands) if only_passes_nans_on(*op) => {
                raise_all(operands, result)
            }
            Expression::Apply(_, operands) | Expression::Atomic(_, _, operands) => {
                raise_all(operands, Seen::Always);
            }
            Expression::Call { function, arguments, .. } => {
                for (argument, &seen) in arguments.iter().zip(&self.of(function).params) {
                    values.raise(argument, if seen == Seen::InResult { result } else { seen });
                }
            }
            // These take only integers.
            Expression::Constant(_)
            | Expression::Divisor(_)
            | Expression::NonNegative(_)
            | Expression::Position(..)
            | Expression::Len(_)
            | Expression::Read(..) => {}
        }
    }
}

impl Values {
    fn raise(&mut self, operand: &Operand, seen: Seen) {
        let held = match operand.root {
            _ if !holds_float(&operand.ty) => return,
            Root::Param(number) => &mut self.params[number],
            Root::Local(number) => &mut self.locals[number],
            Root::Unit | Root::Literal(_) | Root::Capture(_) => return,
        };
        *held = seen.max(*held);
    }
}

/// Whether the bits of a NaN operand can reach nothing but the bits of a NaN result.
fn only_passes_nans_on(op: Op) -> bool {
    use Op::{
        Abs, Cast, Difference, IsAtLeast, IsAtMost, IsEqual, IsGreater, IsLess, IsUnequal, MulAdd,
        Negate, Product, Quotient, Sqrt, Sum,
    };
    matches!(op, Sum | Difference | Product | Quotient | MulAdd | Sqrt | Negate | Abs | Cast)
        || matches!(op, IsEqual | IsUnequal | IsLess | IsAtMost | IsGreater | IsAtLeast)
}

pub(super) fn holds_float(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) => scalar.is_float(),
        Type::Array(element, _) => holds_float(element),
        Type::Record(fields) => fields.iter().any(holds_float),
    }
}
