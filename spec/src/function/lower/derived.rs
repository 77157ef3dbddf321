//! Writes the function that an order, an operator or an equality stands for.

use super::Lowering;
use crate::function::ir::{self, Expression, Function, Op, Operand, Root, Statement};
use crate::function::plan::{FuncPlan, OperatorPlan, OrderPlan};
use crate::function::{BOOL, USIZE};
use crate::item::Type;

/// A function of two items, as the plan that it comes from.
pub(crate) enum Recipe {
    Less(OrderPlan),
    Combine(OperatorPlan),
    Same(Option<FuncPlan>),
    /// Whether the first item is greater, where a NaN is less than any number.
    Greater,
}

impl Recipe {
    /// The user's functions in it, in the order of their captures.
    pub(crate) fn helpers(&self) -> Vec<&FuncPlan> {
        match self {
            Self::Less(order) => order_helpers(order),
            Self::Combine(operator) => operator_helpers(operator),
            Self::Same(equality) => equality.iter().collect(),
            Self::Greater => Vec::new(),
        }
    }

    pub(crate) fn lower(&self, item: Type, result: Type) -> Function {
        let mut lowering = Lowering::new(&[item, item], result);
        self.helpers().iter().for_each(|helper| lowering.capture_helper(helper.function));
        let [a, b] = &[0, 1].map(|number| Operand::whole(item, Root::Param(number)));
        let value = match self {
            Self::Less(order) => lowering.less(order, 0, a, b),
            Self::Combine(operator) => lowering.combine(operator, 0, a, b),
            Self::Same(Some(_)) => lowering.call_slot(0, vec![a.clone(), b.clone()]),
            Self::Same(None) => lowering.test_with(Op::IsEqual, &[a, b]),
            Self::Greater => {
                lowering.nans_first = true;
                lowering.less(&OrderPlan::Ascending, 0, b, a)
            }
        };
        lowering.emit(Statement::Return(value));
        lowering.function
    }
}

/// The function that casts a number, or each number of a tuple, to the type in its place in `to`.
pub(crate) fn lower_cast(from: Type, to: Type) -> Function {
    let mut lowering = Lowering::new(&[from], to);
    let value = lowering.cast_fields(Operand::whole(from, Root::Param(0)), to);
    lowering.emit(Statement::Return(value));
    lowering.function
}

fn order_helpers(order: &OrderPlan) -> Vec<&FuncPlan> {
    match order {
        OrderPlan::Ascending => Vec::new(),
        OrderPlan::ByKey(function) | OrderPlan::ByLess(function) => vec![function],
        OrderPlan::Reversed(order) => order_helpers(order),
        OrderPlan::Fields(orders) => orders.iter().flat_map(order_helpers).collect(),
    }
}

fn operator_helpers(operator: &OperatorPlan) -> Vec<&FuncPlan> {
    match operator {
        OperatorPlan::Func(function) => vec![function],
        OperatorPlan::Fields(operators) => operators.iter().flat_map(operator_helpers).collect(),
        _ => Vec::new(),
    }
}

/// In each method, `slot` is that of the plan's first helper.
impl Lowering {
    fn cast_fields(&mut self, value: Operand, to: Type) -> Operand {
        match to {
            _ if value.ty == to => value,
            Type::Record(fields) => {
                let cast = |(at, &field)| self.cast_fields(value.clone().part(at), field);
                let parts = fields.iter().enumerate().map(cast).collect();
                self.define(to, Expression::Aggregate(parts))
            }
            _ => self.apply(Op::Cast, to, vec![value]),
        }
    }

    fn combine(&mut self, plan: &OperatorPlan, slot: usize, a: &Operand, b: &Operand) -> Operand {
        let op = match plan {
            OperatorPlan::Add => Op::Sum,
            OperatorPlan::Mul => Op::Product,
            OperatorPlan::Min => Op::Least,
            OperatorPlan::Max => Op::Greatest,
            OperatorPlan::BitAnd => Op::BitAnd,
            OperatorPlan::BitOr => Op::BitOr,
            OperatorPlan::BitXor => Op::BitXor,
            OperatorPlan::Func(_) => return self.call_slot(slot, vec![a.clone(), b.clone()]),
            OperatorPlan::Fields(operators) => {
                let (mut parts, mut slot) = (Vec::new(), slot);
                for (at, operator) in operators.iter().enumerate() {
                    let (a, b) = (a.clone().part(at), b.clone().part(at));
                    parts.push(self.combine(operator, slot, &a, &b));
                    slot += operator_helpers(operator).len();
                }
                return self.define(a.ty, Expression::Aggregate(parts));
            }
        };
        self.apply(op, a.ty, vec![a.clone(), b.clone()])
    }

    fn less(&mut self, plan: &OrderPlan, slot: usize, a: &Operand, b: &Operand) -> Operand {
        match (plan, a.ty) {
            (OrderPlan::Ascending, Type::Scalar(scalar)) if scalar.is_float() => {
                // A NaN that goes last is before nothing, and one that goes first is after nothing.
                // In every other pair, `a` goes before `b` unless it is at least `b`.
                let decisive = if self.nans_first { b } else { a };
                let is_number = self.test_with(Op::IsEqual, &[decisive, decisive]);
                let is_at_least = self.test_with(Op::IsAtLeast, &[a, b]);
                let is_not = self.test_with(Op::BitNot, &[&is_at_least]);
                self.test_with(Op::BitAnd, &[&is_number, &is_not])
            }
            (OrderPlan::Ascending, Type::Scalar(_)) => self.test_with(Op::IsLess, &[a, b]),
            (OrderPlan::Ascending, Type::Array(_, len)) => self.less_by_elements(len, a, b),
            (OrderPlan::Ascending, Type::Record(fields)) => {
                self.less_by_fields(&vec![OrderPlan::Ascending; fields.len()], 0, slot, a, b)
            }
            (OrderPlan::ByKey(_), _) => {
                let [a, b] = [a, b].map(|key| self.call_slot(slot, vec![key.clone()]));
                self.less(&OrderPlan::Ascending, slot, &a, &b)
            }
            (OrderPlan::ByLess(_), _) => self.call_slot(slot, vec![a.clone(), b.clone()]),
            (OrderPlan::Reversed(order), _) => self.less(order, slot, b, a),
            (OrderPlan::Fields(orders), _) => self.less_by_fields(orders, 0, slot, a, b),
        }
    }

    /// Compares the fields from `at` on.
    fn less_by_fields(
        &mut self,
        orders: &[OrderPlan],
        at: usize,
        slot: usize,
        a: &Operand,
        b: &Operand,
    ) -> Operand {
        let Some(order) = orders.get(at) else { return Operand::integer(BOOL, 0) };
        let (less, differ) = self.compare(order, slot, &a.clone().part(at), &b.clone().part(at));
        let slot = slot + order_helpers(order).len();
        let rest = |this: &mut Self| Some(this.less_by_fields(orders, at + 1, slot, a, b));
        self.branch(differ, &|_| Some(less.clone()), &rest).expect("both sides have a value")
    }

    fn less_by_elements(&mut self, len: usize, a: &Operand, b: &Operand) -> Operand {
        let result = self.define(BOOL, Expression::Copy(Operand::integer(BOOL, 0)));
        let (counter, index) = self.new_local(USIZE);
        let (body, _) = self.nested(&|this| {
            let [a, b] = [a, b].map(|array| array.clone().element(index.clone()));
            let (less, differ) = this.compare(&OrderPlan::Ascending, 0, &a, &b);
            let decide = vec![Statement::Assign(result.clone(), less), Statement::Break(counter)];
            this.emit(Statement::If(differ, decide, Vec::new()));
            None
        });
        let [start, end] = [0, len].map(|end| Operand::integer(USIZE, end as i128));
        let (inclusive, reversed) = (false, false);
        self.emit(Statement::For(ir::Loop { counter, start, end, inclusive, reversed, body }));
        result
    }

    /// Whether `a` goes before `b`, and whether either goes before the other.
    fn compare(
        &mut self,
        plan: &OrderPlan,
        slot: usize,
        a: &Operand,
        b: &Operand,
    ) -> (Operand, Operand) {
        let (less, greater) = (self.less(plan, slot, a, b), self.less(plan, slot, b, a));
        let differ = self.test_with(Op::BitOr, &[&less, &greater]);
        (less, differ)
    }

    fn test_with(&mut self, op: Op, operands: &[&Operand]) -> Operand {
        self.apply(op, BOOL, operands.iter().copied().cloned().collect())
    }
}
