//! Turns a closure's tree into statements.
//!
//! Lowering an expression gives the operand that holds its value, or `None` if control never comes
//! out of it, so `?` drops the code after a jump. Such an operand never changes afterwards, which
//! lets a variable that is not `mut` be no more than a name for one.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::USIZE;
use super::callee::Action;
use super::hazard::{Bounds, Hazards, bits, truncated};
use super::ir::{AtomicOp, CaptureType, Expression, Function, Op, Operand, Root, Statement};
use super::syntax::{Node, Pattern};
use crate::function::plan::Value;
use crate::item::Type;

mod atomic;
mod derived;
mod flow;
mod loops;
mod non_negative;

pub(crate) use derived::{Recipe, lower_cast};
pub(crate) use non_negative::lower_non_negative;

/// A function in the making.
pub struct Lowering {
    function: Function,
    /// For each capture as the macro numbers them, where it starts among the function's, and its
    /// code if it is itself a function.
    slots: Vec<(usize, Option<&'static Function>)>,
    variables: HashMap<usize, Operand>,
    mutable: HashSet<Root>,
    bounds: HashMap<Root, Bounds>,
    /// For the result of a cast that keeps the value, what was cast.
    origins: HashMap<Root, Operand>,
    /// The counters of the enclosing loops, innermost last.
    loops: Vec<usize>,
    /// Whether an ascending order puts NaNs before all numbers. A sort puts them after.
    nans_first: bool,
}

impl Lowering {
    pub(super) fn new(params: &[Type], result: Type) -> Self {
        Self {
            function: Function {
                id: 0,
                params: params.to_vec(),
                captures: Vec::new(),
                locals: Vec::new(),
                result,
                body: Vec::new(),
                hazards: Hazards::default(),
            },
            slots: Vec::new(),
            variables: HashMap::new(),
            mutable: HashSet::new(),
            bounds: HashMap::new(),
            origins: HashMap::new(),
            loops: Vec::new(),
            nans_first: false,
        }
    }

    pub(crate) fn capture(&mut self, capture: CaptureType) {
        self.slots.push((self.function.captures.len(), None));
        self.function.captures.push(capture);
    }

    /// Uses up the number of a capture that turns out to be a `#[host_device]` function.
    pub(super) fn capture_nothing(&mut self) {
        self.slots.push((self.function.captures.len(), None));
    }

    pub(super) fn capture_helper(&mut self, helper: &'static Function) {
        self.slots.push((self.function.captures.len(), Some(helper)));
        self.function.captures.extend(&helper.captures);
    }

    /// The function with these parameters and this body.
    #[must_use]
    pub fn run(mut self, params: &[Pattern], body: &Node) -> Function {
        for (number, pattern) in params.iter().enumerate() {
            self.bind(pattern, &Operand::whole(self.function.params[number], Root::Param(number)));
        }
        self.value(&Node::Return(body));
        self.function
    }

    fn value(&mut self, node: &Node) -> Option<Operand> {
        let place = self.place(node)?;
        Some(match self.mutable.contains(&place.root) {
            true => self.define(place.ty, Expression::Copy(place)),
            false => place,
        })
    }

    fn values(&mut self, nodes: &[Node]) -> Option<Vec<Operand>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    /// Like `value`, but the operand may be one that a later assignment changes.
    fn place(&mut self, node: &Node) -> Option<Operand> {
        Some(match *node {
            Node::Constant(value) => self.constant(&value.to_value()),
            Node::Variable(number) => self.variables[&number].clone(),
            Node::Capture(slot) => {
                let root = Root::Capture(self.slots[slot].0);
                Operand::whole(self.type_of(root), root)
            }
            Node::Field(record, position) => self.place(record)?.part(position),
            Node::Index(base, index) => self.index(base, index)?,
            Node::Len(base) => match self.source(base).or(self.lent(base)) {
                Some(capture) => self.define(USIZE, Expression::Len(capture)),
                None => Operand::integer(USIZE, len_of(self.place(base)?.ty) as i128),
            },
            Node::Apply(op, ty, operands) => {
                let operands = self.values(operands)?;
                self.apply(op, ty, operands)
            }
            Node::Canonical(number) => {
                let number = self.place(number)?;
                self.canonical(number)
            }
            Node::Aggregate(ty, parts, rest) => self.aggregate(ty, parts, rest)?,
            Node::Repeat(ty, element) => {
                let element = self.value(element)?;
                self.define(ty, Expression::Repeat(element))
            }
            Node::Call(helper, arguments) => self.call(helper, arguments)?,
            Node::Atomic(op, vector, operands) => self.atomic(op, vector, operands)?,
            Node::Invoke(function, arguments) => {
                let arguments = self.values(arguments)?;
                self.call_function(function, 0, arguments)
            }
            Node::Let(ref pattern, value) => {
                let value = self.value(value)?;
                self.bind(pattern, &value);
                Operand::UNIT
            }
            Node::Assign(target, op, value) => {
                let mut value = self.value(value)?;
                let target = self.place(target)?;
                if let Some((action, is_canonical)) = op {
                    let operands = vec![target.clone(), value];
                    value = match action {
                        Action::Apply(op) => self.apply(op, target.ty, operands),
                        Action::Call(function) => self.call_function(function, 0, operands),
                    };
                    if is_canonical {
                        value = self.canonical(value);
                    }
                }
                self.emit(Statement::Assign(target, value));
                Operand::UNIT
            }
            Node::Block(nodes) => self.values(nodes)?.pop().unwrap_or(Operand::UNIT),
            Node::And(left, right) => self.place(&Node::If(left, right, &truth(false)))?,
            Node::Or(left, right) => self.place(&Node::If(left, &truth(true), right))?,
            Node::If(condition, then, otherwise) => {
                let condition = self.value(condition)?;
                self.branch(condition, &|this| this.value(then), &|this| this.value(otherwise))?
            }
            Node::Match(subject, arms) => {
                let subject = self.value(subject)?;
                self.arms(&subject, arms)?
            }
            Node::For(repeat) => self.for_loop(repeat)?,
            Node::Break(depth) => self.jump(Statement::Break(self.counter(depth)))?,
            Node::Continue(depth) => self.jump(Statement::Continue(self.counter(depth)))?,
            Node::Return(value) => {
                let value = self.place(value)?;
                self.jump(Statement::Return(value))?
            }
        })
    }

    fn constant(&mut self, Value { ty, bytes }: &Value) -> Operand {
        match ty {
            Type::Scalar(_) => Operand::whole(*ty, Root::Literal(bits(bytes))),
            _ => self.define(*ty, Expression::Constant(bytes.clone())),
        }
    }

    fn apply(&mut self, op: Op, ty: Type, mut operands: Vec<Operand>) -> Operand {
        let bounds: Option<Vec<_>> = operands.iter().map(|operand| self.bounds(operand)).collect();
        if op.divides() && !is_float(ty) && self.demand(&operands[1], 1..=u128::MAX) {
            operands[1] = self.define(ty, Expression::Divisor(operands[1].clone()));
        }
        let origin = (op == Op::Cast).then(|| self.origin(&operands[0]).clone());
        let result = self.define(ty, Expression::Apply(op, operands));
        // Bounds are not kept for 128 bits, but those hold any narrower integer.
        let is_widened = bounds.is_some() && ty.size() == size_of::<u128>();
        let bounds = bounds.and_then(|bounds| Bounds::after(op, ty, &bounds));
        self.bounds.extend(bounds.map(|bounds| (result.root, bounds)));
        let origin = origin.filter(|_| bounds.is_some() || is_widened);
        self.origins.extend(origin.map(|origin| (result.root, origin)));
        result
    }

    fn canonical(&mut self, number: Operand) -> Operand {
        if is_float(number.ty) {
            self.apply(Op::Canonical, number.ty, vec![number])
        } else {
            number
        }
    }

    /// Notes that a check fails unless the bits of `operand` are `allowed`. Returns false if they
    /// are known to be, so that no check is needed.
    fn demand(&mut self, operand: &Operand, allowed: RangeInclusive<u128>) -> bool {
        let origin = self.origin(operand).clone();
        // The bits of integers of one sign are in the order of their values.
        let extremes = match (origin.root, self.bounds(&origin)) {
            (Root::Literal(bits), _) => Some([bits; 2]),
            (_, Some(Bounds { low, high })) if (low < 0) == (high < 0) => {
                Some([low, high].map(|value| truncated(origin.ty, value.cast_unsigned())))
            }
            _ => None,
        };
        if extremes.is_some_and(|extremes| extremes.iter().all(|bits| allowed.contains(bits))) {
            return false;
        }
        let whole = self.type_of(origin.root);
        self.function.hazards.add(&origin, whole, allowed);
        true
    }

    fn origin<'a>(&'a self, operand: &'a Operand) -> &'a Operand {
        self.origins.get(&operand.root).unwrap_or(operand)
    }

    fn index(&mut self, base: &Node, index: &Node) -> Option<Operand> {
        if self.lent(base).is_some() {
            return self.atomic(AtomicOp::Load, base, std::slice::from_ref(index));
        }
        if let Some(capture) = self.source(base) {
            let index = self.value(index)?;
            self.function.hazards.add_unknown();
            let item = self.type_of(Root::Capture(capture));
            return Some(self.define(item, Expression::Read(capture, index)));
        }
        let (array, mut index) = (self.place(base)?, self.value(index)?);
        let len = len_of(array.ty);
        if self.demand(&index, 0..=len as u128 - 1) {
            index = self.define(USIZE, Expression::Position(index, len));
        }
        Some(array.element(index))
    }

    /// The number of the capture that `node` is, if that is a source.
    fn source(&self, node: &Node) -> Option<usize> {
        let &Node::Capture(slot) = node else { return None };
        let capture = self.slots[slot].0;
        matches!(self.function.captures[capture], CaptureType::Source(_)).then_some(capture)
    }

    fn aggregate(
        &mut self,
        ty: Type,
        given: &[(usize, Node)],
        rest: Option<&Node>,
    ) -> Option<Operand> {
        let mut parts = vec![Operand::UNIT; len_of(ty)];
        let mut missing: HashSet<_> = (0..parts.len()).collect();
        for (position, part) in given {
            parts[*position] = self.value(part)?;
            missing.remove(position);
        }
        if let Some(rest) = rest {
            let rest = self.place(rest)?;
            missing.into_iter().for_each(|position| parts[position] = rest.clone().part(position));
        }
        Some(self.define(ty, Expression::Aggregate(parts)))
    }

    fn call(&mut self, helper: &Node, arguments: &[Node]) -> Option<Operand> {
        let &Node::Capture(slot) = helper else { unreachable!("the macro calls only captures") };
        let arguments = self.values(arguments)?;
        Some(self.call_slot(slot, arguments))
    }

    fn call_slot(&mut self, slot: usize, arguments: Vec<Operand>) -> Operand {
        let (first_capture, Some(function)) = self.slots[slot] else {
            unreachable!("rustc checked the types")
        };
        self.call_function(function, first_capture, arguments)
    }

    fn call_function(
        &mut self,
        function: &'static Function,
        first_capture: usize,
        arguments: Vec<Operand>,
    ) -> Operand {
        self.function.hazards.add_callee(&function.hazards, first_capture);
        for (param, allowed) in function.hazards.on_params() {
            self.demand(&arguments[*param], allowed.clone());
        }
        self.define(function.result, Expression::Call { function, first_capture, arguments })
    }

    fn bounds(&self, operand: &Operand) -> Option<Bounds> {
        let all = Bounds::of(operand.ty)?;
        Some(match operand.root {
            Root::Literal(bits) => all.literal(bits),
            root => self.bounds.get(&root).copied().unwrap_or(all),
        })
    }

    /// The type of a parameter, a local, a captured value or the items of a captured source.
    fn type_of(&self, root: Root) -> Type {
        match root {
            Root::Param(number) => self.function.params[number],
            Root::Local(number) => self.function.locals[number],
            Root::Capture(number) => match self.function.captures[number] {
                CaptureType::Value(ty) | CaptureType::Source(ty) | CaptureType::Lent(ty) => ty,
            },
            Root::Unit | Root::Literal(_) => Operand::UNIT.ty,
        }
    }

    fn new_local(&mut self, ty: Type) -> (usize, Operand) {
        let number = self.function.locals.len();
        self.function.locals.push(ty);
        (number, Operand::whole(ty, Root::Local(number)))
    }

    fn define(&mut self, ty: Type, expression: Expression) -> Operand {
        let (number, local) = self.new_local(ty);
        self.emit(Statement::Let(number, expression));
        local
    }

    fn emit(&mut self, statement: Statement) {
        self.function.body.push(statement);
    }
}

fn is_float(ty: Type) -> bool {
    matches!(ty, Type::Scalar(scalar) if scalar.is_float())
}

fn truth(value: bool) -> Node<'static> {
    Node::Constant(if value { &true } else { &false })
}

/// How many parts an array or a record has.
fn len_of(ty: Type) -> usize {
    match ty {
        Type::Array(_, len) => len,
        Type::Record(fields) => fields.len(),
        Type::Scalar(_) => unreachable!("rustc checked the types"),
    }
}
