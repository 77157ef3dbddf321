//! Writes the function that an order, an operator or an equality stands for.

use super::{Lowering, len_of};
use crate::function::closure::intern;
use crate::function::ir::{self, CaptureType, Expression, Function, Op, Operand, Root, Statement};
use crate::function::plan::{
    Capture, Column, FuncPlan, OperatorPlan, OrderPlan, SourcePlan, Value,
};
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

/// Something that the function of a recipe captures, and that has a slot in its lowering.
enum Slot<'a> {
    /// One of the user's functions.
    Helper(&'a FuncPlan),
    /// Whether an order is reversed.
    Flag(bool),
    /// The bytes of strings, and how many there are.
    Bytes(Column, u64),
}

impl Recipe {
    /// What it captures, in order.
    fn slots(&self) -> Vec<Slot<'_>> {
        match self {
            Self::Less(order) => order_slots(order),
            Self::Combine(operator) => operator_slots(operator),
            Self::Same(equality) => equality.iter().map(Slot::Helper).collect(),
            Self::Greater => Vec::new(),
        }
    }

    /// Gives its captures to `function`, which is what [`lower`](Self::lower) made of it.
    pub(crate) fn plan(&self, function: &'static Function) -> FuncPlan {
        let mut plan = FuncPlan { function, captures: Vec::new(), can_fault: false };
        for slot in self.slots() {
            match slot {
                Slot::Helper(helper) => {
                    plan.captures.extend_from_slice(&helper.captures);
                    plan.can_fault |= helper.can_fault;
                }
                Slot::Flag(flag) => plan.captures.push(Capture::Value(Value::of(&flag))),
                Slot::Bytes(bytes, len) => {
                    plan.captures.push(Capture::Source(SourcePlan::Column(bytes), len));
                }
            }
        }
        plan
    }

    /// The whole function, for a caller that has only a plan and so cannot cache it by a type.
    fn function(&self, item: Type, result: Type) -> FuncPlan {
        self.plan(intern(self.lower(item, result)))
    }

    pub(crate) fn lower(&self, item: Type, result: Type) -> Function {
        let mut lowering = Lowering::new(&[item, item], result);
        for slot in self.slots() {
            match slot {
                Slot::Helper(helper) => lowering.capture_helper(helper.function),
                Slot::Flag(_) => lowering.capture(CaptureType::Value(BOOL)),
                Slot::Bytes(bytes, _) => lowering.capture(CaptureType::Source(bytes.ty)),
            }
        }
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

impl OperatorPlan {
    /// The function that combines two items of this type. A backend that can print a function
    /// need print no operator.
    #[must_use]
    pub fn function(&self, item: Type) -> FuncPlan {
        Recipe::Combine(self.clone()).function(item, item)
    }
}

impl OrderPlan {
    /// The function that says whether one key of this type goes before another.
    #[must_use]
    pub fn function(&self, key: Type) -> FuncPlan {
        Recipe::Less(self.clone()).function(key, BOOL)
    }
}

impl FuncPlan {
    /// The function that says whether two keys of this type are equal: the user's if there is one,
    /// and otherwise `==`.
    #[must_use]
    pub fn equality(of_user: Option<&Self>, key: Type) -> Self {
        of_user.cloned().unwrap_or_else(|| Recipe::Same(None).function(key, BOOL))
    }
}

/// The function that casts a number, or each number within an item, to the type in its place in
/// `to`.
pub(crate) fn lower_cast(from: Type, to: Type) -> Function {
    let mut lowering = Lowering::new(&[from], to);
    let value = lowering.cast_fields(Operand::whole(from, Root::Param(0)), to);
    lowering.emit(Statement::Return(value));
    lowering.function
}

fn order_slots(order: &OrderPlan) -> Vec<Slot<'_>> {
    match order {
        OrderPlan::Ascending => Vec::new(),
        OrderPlan::ByKey(function) | OrderPlan::ByLess(function) => vec![Slot::Helper(function)],
        OrderPlan::Reversed(order) => order_slots(order),
        OrderPlan::Directed(order, flag) => {
            [Slot::Flag(*flag)].into_iter().chain(order_slots(order)).collect()
        }
        OrderPlan::Strings { bytes, len } => vec![Slot::Bytes(*bytes, *len)],
        OrderPlan::Fields(orders) => orders.iter().flat_map(order_slots).collect(),
    }
}

fn operator_slots(operator: &OperatorPlan) -> Vec<Slot<'_>> {
    match operator {
        OperatorPlan::Func(function) => vec![Slot::Helper(function)],
        OperatorPlan::Fields(operators) => operators.iter().flat_map(operator_slots).collect(),
        _ => Vec::new(),
    }
}

/// In each method, `slot` is the number of the plan's first slot.
impl Lowering {
    fn cast_fields(&mut self, value: Operand, to: Type) -> Operand {
        match to {
            _ if value.ty == to => value,
            Type::Scalar(_) => self.apply(Op::Cast, to, vec![value]),
            _ => {
                let part_type = |at| Operand::whole(to, Root::Unit).part(at).ty;
                let cast = |at| self.cast_fields(value.clone().part(at), part_type(at));
                let parts = (0..len_of(to)).map(cast).collect();
                self.define(to, Expression::Aggregate(parts))
            }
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
                    slot += operator_slots(operator).len();
                }
                return self.define(a.ty, Expression::Aggregate(parts));
            }
        };
        if let Type::Scalar(_) = a.ty {
            return self.apply(op, a.ty, vec![a.clone(), b.clone()]);
        }
        let part = |at| self.combine(plan, slot, &a.clone().part(at), &b.clone().part(at));
        let parts = (0..len_of(a.ty)).map(part).collect();
        self.define(a.ty, Expression::Aggregate(parts))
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
            (OrderPlan::Ascending, Type::Array(_, len)) => {
                let len = Operand::integer(USIZE, len as i128);
                self.less_by_elements(len, Operand::integer(BOOL, 0), &|_, index| {
                    [a, b].map(|array| array.clone().element(index.clone()))
                })
            }
            (OrderPlan::Ascending, Type::Record(fields)) => {
                self.less_by_fields(&vec![OrderPlan::Ascending; fields.len()], 0, slot, a, b)
            }
            (OrderPlan::ByKey(_), _) => {
                let [a, b] = [a, b].map(|key| self.call_slot(slot, vec![key.clone()]));
                self.less(&OrderPlan::Ascending, slot, &a, &b)
            }
            (OrderPlan::ByLess(_), _) => self.call_slot(slot, vec![a.clone(), b.clone()]),
            (OrderPlan::Reversed(order), _) => self.less(order, slot, b, a),
            (OrderPlan::Directed(order, _), _) => {
                let is_reversed = Operand::whole(BOOL, Root::Capture(self.slots[slot].0));
                let reversed = |this: &mut Self| Some(this.less(order, slot + 1, b, a));
                let forward = |this: &mut Self| Some(this.less(order, slot + 1, a, b));
                self.branch(is_reversed, &reversed, &forward).expect("both sides have a value")
            }
            (OrderPlan::Fields(orders), _) => self.less_by_fields(orders, 0, slot, a, b),
            (OrderPlan::Strings { bytes, .. }, _) => self.less_by_bytes(bytes.ty, slot, a, b),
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
        let slot = slot + order_slots(order).len();
        let rest = |this: &mut Self| Some(this.less_by_fields(orders, at + 1, slot, a, b));
        self.branch(differ, &|_| Some(less.clone()), &rest).expect("both sides have a value")
    }

    /// Compares the strings that two spans mark. The spans are in bounds, so no read can fault.
    fn less_by_bytes(&mut self, byte: Type, slot: usize, a: &Operand, b: &Operand) -> Operand {
        let [(a_start, a_len), (b_start, b_len)] = [a, b].map(|span| {
            let [start, end] = [0, 1].map(|at| self.cast_fields(span.clone().part(at), USIZE));
            (start.clone(), self.apply(Op::Difference, USIZE, vec![end, start]))
        });
        let is_shorter = self.test_with(Op::IsLess, &[&a_len, &b_len]);
        let common_len = self.apply(Op::Least, USIZE, vec![a_len, b_len]);
        self.less_by_elements(common_len, is_shorter, &|this, index| {
            [&a_start, &b_start].map(|start| {
                let position = this.apply(Op::Sum, USIZE, vec![start.clone(), index.clone()]);
                this.define(byte, Expression::Read(this.slots[slot].0, position))
            })
        })
    }

    /// Compares the two `elements` at each index below `end`, and gives `if_tied` if all tie.
    fn less_by_elements(
        &mut self,
        end: Operand,
        if_tied: Operand,
        elements: &dyn Fn(&mut Self, &Operand) -> [Operand; 2],
    ) -> Operand {
        let result = self.define(BOOL, Expression::Copy(if_tied));
        let (counter, index) = self.new_local(USIZE);
        let (body, _) = self.nested(&|this| {
            let [a, b] = elements(this, &index);
            let (less, differ) = this.compare(&OrderPlan::Ascending, 0, &a, &b);
            let decide = vec![Statement::Assign(result.clone(), less), Statement::Break(counter)];
            this.emit(Statement::If(differ, decide, Vec::new()));
            None
        });
        let (start, inclusive, reversed) = (Operand::integer(USIZE, 0), false, false);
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
