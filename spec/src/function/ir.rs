//! The typed description of a function's body, for backends that print code.
//!
//! A body is a list of statements with one operation in each, so the order of evaluation is the
//! order of the list. It holds no name of the user's. [`Function`] implements `Display`.

use super::hazard::{Hazards, truncated};
pub use super::op::Op;
use crate::item::Type;
pub use crate::item::Update;

/// The code of a function, without the values that it captured.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// Differs between any two functions of this process that differ in code or types.
    pub id: u64,
    /// The types of its parameters.
    pub params: Vec<Type>,
    /// What it captures, in the order of [`FuncPlan::captures`](crate::plan::FuncPlan::captures).
    pub captures: Vec<CaptureType>,
    /// The type of each of its local variables.
    pub locals: Vec<Type>,
    /// The type that it returns.
    pub result: Type,
    /// Every path through this ends in a [`Statement::Return`].
    pub body: Vec<Statement>,
    pub(super) hazards: Hazards,
}

impl Function {
    /// Whether it, or a function that it calls, has an operation whose result is a float.
    pub(super) fn computes_floats(&self) -> bool {
        self.computes_floats_in(&self.body)
    }

    fn computes_floats_in(&self, statements: &[Statement]) -> bool {
        statements.iter().any(|statement| match statement {
            Statement::Let(local, Expression::Apply(..)) => {
                matches!(self.locals[*local], Type::Scalar(scalar) if scalar.is_float())
            }
            Statement::Let(_, Expression::Call { function, .. }) => function.computes_floats(),
            Statement::If(_, then, otherwise) => {
                self.computes_floats_in(then) || self.computes_floats_in(otherwise)
            }
            Statement::For(repeat) => self.computes_floats_in(&repeat.body),
            _ => false,
        })
    }
}

/// The kind and type of a [`Capture`](crate::plan::Capture).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CaptureType {
    /// An item of this type.
    Value(Type),
    /// A source of items of this type.
    Source(Type),
    /// A vector of elements of this type, which only [`Expression::Atomic`] reads and writes. Only
    /// the function of a `for_each` has one.
    Lent(Type),
}

/// One step of a function. A local is in scope to the end of the list that declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// Declares this local, with this value.
    Let(usize, Expression),
    /// Declares this local, which is assigned before it is read.
    Declare(usize),
    /// Overwrites the first operand, a local or a part of one, with the second.
    Assign(Operand, Operand),
    /// Runs the first list if the operand is true, and the second if not.
    If(Operand, Vec<Statement>, Vec<Statement>),
    /// Runs a loop.
    For(Loop),
    /// Leaves the loop that has this counter.
    Break(usize),
    /// Starts the next round of the loop that has this counter.
    Continue(usize),
    /// Ends the function with this result.
    Return(Operand),
}

/// A loop over a range of integers, whose ends do not change while it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    /// The local that takes each value in turn. The loop declares it and the body only reads it.
    pub counter: usize,
    /// The least value.
    pub start: Operand,
    /// One more than the greatest value, or the greatest if `inclusive`.
    pub end: Operand,
    /// Whether `end` is in the range.
    pub inclusive: bool,
    /// Whether the greatest value comes first.
    pub reversed: bool,
    /// What runs for each value.
    pub body: Vec<Statement>,
}

/// How to compute a local, whose type is the expression's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// The operand as it is now.
    Copy(Operand),
    /// An array or a record that is known at compile time, as bytes in the layout of its type.
    Constant(Vec<u8>),
    /// The operation on these operands.
    Apply(Op, Vec<Operand>),
    /// An array or a record of these parts.
    Aggregate(Vec<Operand>),
    /// An array with this in every place.
    Repeat(Operand),
    /// This integer. If it is zero, a fault, and 1 in its place.
    Divisor(Operand),
    /// This signed integer. If it is negative, a fault.
    NonNegative(Operand),
    /// This index. If it is not below this length, a fault, and 0 in its place.
    Position(Operand, usize),
    /// The length of the source or the lent vector that is this capture.
    Len(usize),
    /// An item of the source that is this capture. Out of range, a fault, and zero in its place.
    /// Its local is never assigned to.
    Read(usize, Operand),
    /// An operation on the lent vector that is this capture. The operands are an index and then
    /// its values. Out of range, a fault, no change, and zero in the place of a result.
    Atomic(AtomicOp, usize, Vec<Operand>),
    /// The result of another function.
    Call {
        /// The function to call.
        function: &'static Function,
        /// Its captures are the caller's, from this one on.
        first_capture: usize,
        /// One for each of its parameters.
        arguments: Vec<Operand>,
    },
}

/// An operation on one element of a lent vector, with relaxed ordering. Each means what the method
/// of its name means in an [`effect!`](crate::effect!).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are those of the methods")]
pub enum AtomicOp {
    Load,
    Store,
    CompareAndSwap,
    Update(Update),
}

impl AtomicOp {
    /// The name of its method.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Store => "store",
            Self::CompareAndSwap => "compare_and_swap",
            Self::Update(Update::Swap) => "swap",
            Self::Update(Update::FetchAdd) => "fetch_add",
            Self::Update(Update::FetchSub) => "fetch_sub",
            Self::Update(Update::FetchMin) => "fetch_min",
            Self::Update(Update::FetchMax) => "fetch_max",
            Self::Update(Update::FetchAnd) => "fetch_and",
            Self::Update(Update::FetchOr) => "fetch_or",
            Self::Update(Update::FetchXor) => "fetch_xor",
        }
    }
}

/// A value, or a part of one, that takes no work to find.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// The type at the end of the path.
    pub ty: Type,
    /// Where the path starts.
    pub root: Root,
    /// The way from the root to the part.
    pub path: Vec<Step>,
}

/// A whole value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// The empty tuple.
    Unit,
    /// The scalar with these bits, which zeros extend.
    Literal(u128),
    /// This parameter.
    Param(usize),
    /// This capture, which is a value.
    Capture(usize),
    /// This local.
    Local(usize),
}

/// The way into a record or an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// This field.
    Field(usize),
    /// The element at this `u64`, which is in range.
    Element(Operand),
}

impl Operand {
    pub(super) const UNIT: Self = Self::whole(Type::Record(&[]), Root::Unit);

    pub(super) const fn whole(ty: Type, root: Root) -> Self {
        Self { ty, root, path: Vec::new() }
    }

    /// The integer or `bool` of type `ty` that has the low bits of `value`.
    pub(super) fn integer(ty: Type, value: i128) -> Self {
        Self::whole(ty, Root::Literal(truncated(ty, value.cast_unsigned())))
    }

    /// The field or element at a position that is known to be in range.
    pub(super) fn part(self, position: usize) -> Self {
        match self.ty {
            Type::Record(fields) => self.step(Step::Field(position), fields[position]),
            _ => self.element(Self::integer(super::USIZE, position as i128)),
        }
    }

    pub(super) fn element(self, index: Self) -> Self {
        let Type::Array(&element, _) = self.ty else { unreachable!("rustc checked the types") };
        self.step(Step::Element(index), element)
    }

    fn step(mut self, step: Step, ty: Type) -> Self {
        self.path.push(step);
        Self { ty, ..self }
    }
}
