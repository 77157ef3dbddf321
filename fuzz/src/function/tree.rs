//! Builds well-typed trees, as `func!` would. They are leaked, as the functions made of them are.

use arbitrary::{Result, Unstructured};
use upsweep_spec::func::runtime::Op::*;
use upsweep_spec::func::runtime::{Action, Arm, Loop, Node, Op, Pattern, Sequence};
use upsweep_spec::port::Scalar::{
    self, Bool, F32, F64, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128,
};
use upsweep_spec::port::Type;
use upsweep_spec::port::plan::Value;

type Tree = Node<'static>;

const TYPES: [Scalar; 13] = [U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F32, F64, Bool];
const INTEGERS: &[Scalar] = TYPES.split_at(10).0;
const NUMBERS: &[Scalar] = TYPES.split_at(12).0;

/// The first variables are a mutable one of each type, the parameter, and a mutable copy of that.
pub(super) const PARAM: usize = TYPES.len();
const ARRAY: usize = PARAM + 1;
/// The length of the parameter, and of the result, which has every mutable variable.
pub(super) const WORDS: usize = 5;
pub(super) const RESULTS: usize = TYPES.len() + WORDS;

pub(super) type Param = [u64; WORDS];
pub(super) type Returned = [u64; RESULTS];

/// Operations whose operands and result have one type, and how many operands each takes.
const ON_NUMBERS: &[(usize, &[Op])] = &[
    (2, &[Sum, Difference, Product, Quotient, Remainder, Least, Greatest, DivEuclid, RemEuclid]),
    (1, &[Negate, Abs, Signum]),
    (3, &[Clamp]),
];
const ON_INTEGERS: &[(usize, &[Op])] = &[
    (2, &[BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight, DivCeil]),
    (2, &[SaturatingAdd, SaturatingSub, SaturatingMul]),
    (1, &[BitNot, SwapBytes, ReverseBits]),
];
const ON_FLOATS: &[(usize, &[Op])] =
    &[(1, &[Sqrt, Recip, Floor, Ceil, Round, RoundTiesEven, Trunc, Fract]), (3, &[MulAdd])];
const COMPARISONS: &[Op] = &[IsEqual, IsUnequal, IsLess, IsAtMost, IsGreater, IsAtLeast];

/// The operation, or if the device need not compute it exactly, another with as many operands.
fn exact(op: Op, ty: Scalar) -> Op {
    match op {
        _ if !ty.is_float() || crate::device::has_exact_floats() => op,
        Sum | Difference | Product | Quotient | DivEuclid | RemEuclid => Remainder,
        Sqrt | Recip | Fract => Trunc,
        MulAdd => Clamp,
        _ => op,
    }
}

/// Bits that are often small, or at the edge of a type.
pub(super) fn number(bytes: &mut Unstructured) -> Result<u64> {
    let (kind, small) = bytes.arbitrary::<(u8, i8)>()?;
    let (power, half) = (1u64 << (small & 63), f64::from(small) / 2.0);
    Ok(match kind % 8 {
        0 | 1 => small as u64 % 8,
        2 => small as u64,
        3 => power,
        4 => power - 1,
        5 => half.to_bits(),
        6 => (half as f32).to_bits().into(),
        _ => bytes.arbitrary()?,
    })
}

/// The body of a function from `WORDS` words to `RESULTS` words.
pub(super) fn body(bytes: &mut Unstructured) -> Result<Tree> {
    let mut nodes = vec![Node::Let(Pattern::Bind(ARRAY, true), &Node::Variable(PARAM))];
    for (variable, ty) in TYPES.into_iter().enumerate() {
        let word = word(variable % WORDS);
        let start = match ty {
            Bool => apply(IsLess, ty, [word, constant(U64, 4)]),
            F32 => apply(FromBits, ty, [apply(Cast, U32, [word])]),
            F64 => apply(FromBits, ty, [word]),
            U128 | I128 => {
                let high = apply(Cast, ty, [self::word((variable + 1) % WORDS)]);
                apply(
                    BitOr,
                    ty,
                    [apply(ShiftLeft, ty, [high, constant(ty, 64)]), apply(Cast, ty, [word])],
                )
            }
            _ => apply(Cast, ty, [word]),
        };
        nodes.push(Node::Let(Pattern::Bind(variable, true), leak(start)));
    }
    let scope = TYPES.into_iter().enumerate().collect();
    let mut builder = Builder { bytes, scope, variables: ARRAY + 1, loops: 0 };
    while !builder.bytes.is_empty() {
        nodes.push(builder.statement(4)?);
    }
    nodes.push(result());
    Ok(Node::Block(nodes.leak()))
}

struct Builder<'a, 'b> {
    bytes: &'a mut Unstructured<'b>,
    /// The scalar variables that can be read here.
    scope: Vec<(usize, Scalar)>,
    variables: usize,
    loops: usize,
}

impl Builder<'_, '_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        self.bytes.choose(choices).copied()
    }

    fn declare(&mut self, ty: Scalar) -> Pattern<'static> {
        self.scope.push((self.variables, ty));
        self.variables += 1;
        Pattern::Bind(self.variables - 1, false)
    }

    fn statement(&mut self, depth: usize) -> Result<Tree> {
        let (variable, less) = (self.bytes.choose_index(TYPES.len())?, depth.saturating_sub(1));
        let (ty, target) = (TYPES[variable], leak(Node::Variable(variable)));
        let op = if ty == Bool { BitXor } else { exact(self.pick(ON_NUMBERS[0].1)?, ty) };
        Ok(match self.bytes.choose_index(if depth > 0 { 9 } else { 5 })? {
            0 | 1 => Node::Assign(target, None, leak(self.value(ty, depth)?)),
            2 => {
                Node::Assign(target, Some((Action::Apply(op), false)), leak(self.value(ty, depth)?))
            }
            3 => Node::Assign(
                leak(self.element(less)?),
                Some((Action::Apply(Sum), false)),
                leak(self.value(U64, less)?),
            ),
            4 => {
                let value = leak(self.value(ty, depth)?);
                Node::Let(self.declare(ty), value)
            }
            5 => self.branch(less, |this| this.block(None, less))?,
            6 | 7 if self.loops < 3 => self.for_loop(less)?,
            _ => {
                let jump = match self.bytes.choose_index(2 * self.loops + 1)? {
                    0 => Node::Return(leak(result())),
                    n if n % 2 == 0 => Node::Break((n - 1) / 2),
                    n => Node::Continue((n - 1) / 2),
                };
                Node::If(leak(self.value(Bool, less)?), leak(jump), &Node::Block(&[]))
            }
        })
    }

    /// A few statements, and then a value if there is a type.
    fn block(&mut self, ty: Option<Scalar>, depth: usize) -> Result<Tree> {
        let (outer, len) = (self.scope.len(), self.bytes.int_in_range(1..=3)?);
        let mut nodes = (0..len).map(|_| self.statement(depth)).collect::<Result<Vec<_>>>()?;
        nodes.extend(ty.map(|ty| self.value(ty, depth)).transpose()?);
        self.scope.truncate(outer);
        Ok(Node::Block(nodes.leak()))
    }

    fn branch(&mut self, depth: usize, side: impl Fn(&mut Self) -> Result<Tree>) -> Result<Tree> {
        Ok(Node::If(leak(self.value(Bool, depth)?), leak(side(self)?), leak(side(self)?)))
    }

    fn for_loop(&mut self, depth: usize) -> Result<Tree> {
        let (outer, mut types) = (self.scope.len(), Vec::new());
        let sequence = self.sequence(depth.min(1), 3, &mut types)?;
        let pattern = self.pattern_of(&sequence, &mut types.into_iter());
        self.loops += 1;
        let body = self.block(None, depth)?;
        self.loops -= 1;
        self.scope.truncate(outer);
        Ok(Node::For(leak(Loop { pattern, sequence, body })))
    }

    /// A sequence under up to this many `adaptors`. The scalars of its items are added to `types`.
    fn sequence(
        &mut self,
        depth: usize,
        adaptors: usize,
        types: &mut Vec<Scalar>,
    ) -> Result<Sequence<'static>> {
        let kind = self.bytes.choose_index(if adaptors > 0 { 9 } else { 4 })?;
        types.extend(matches!(kind, 3 | 7).then_some(U64));
        let mut inner = |this: &mut Self| this.sequence(depth, adaptors - 1, types).map(leak);
        Ok(match kind {
            3 => Sequence::Elements(Node::Variable(ARRAY)),
            4 | 5 => Sequence::Rev(inner(self)?),
            6 => {
                let inner = inner(self)?;
                Sequence::StepBy(
                    inner,
                    apply(BitAnd, U64, [self.value(U64, depth)?, constant(U64, 7)]),
                )
            }
            7 => Sequence::Enumerate(inner(self)?),
            8 => Sequence::Zip(inner(self)?, inner(self)?),
            _ => {
                let ty = self.pick(INTEGERS)?;
                types.push(ty);
                self.range(ty, depth)?
            }
        })
    }

    /// Its ends are at most seven apart, anywhere in their type.
    fn range(&mut self, ty: Scalar, depth: usize) -> Result<Sequence<'static>> {
        let base = number(self.bytes)? & !7;
        let mut end = || {
            let low = apply(BitAnd, ty, [self.value(ty, depth)?, constant(ty, 7)]);
            Ok(if base == 0 { low } else { apply(Sum, ty, [constant(ty, base), low]) })
        };
        Ok(Sequence::Range { start: end()?, end: end()?, inclusive: self.bytes.arbitrary()? })
    }

    /// Declares a variable for each scalar of the items of `sequence`.
    fn pattern_of(
        &mut self,
        sequence: &Sequence,
        types: &mut impl Iterator<Item = Scalar>,
    ) -> Pattern<'static> {
        let mut scalar = |this: &mut Self| this.declare(types.next().expect("each has a type"));
        let [first, second] = match sequence {
            Sequence::Range { .. } | Sequence::Elements(_) => return scalar(self),
            Sequence::Rev(inner) | Sequence::StepBy(inner, _) => {
                return self.pattern_of(inner, types);
            }
            Sequence::Enumerate(inner) => [scalar(self), self.pattern_of(inner, types)],
            Sequence::Zip(left, right) => [left, right].map(|side| self.pattern_of(side, types)),
        };
        Pattern::Parts(leak([(0, first), (1, second)]))
    }

    /// An element of the array, at an index whose check the lowering may think it can leave out.
    fn element(&mut self, depth: usize) -> Result<Tree> {
        let (ty, op) = (self.pick(INTEGERS)?, self.pick(&[Remainder, BitAnd, Least, Sum])?);
        let limit = constant(ty, self.bytes.int_in_range(0..=WORDS as u64 + 1)?);
        let index = apply(Cast, U64, [apply(op, ty, [self.value(ty, depth)?, limit])]);
        Ok(Node::Index(&Node::Variable(ARRAY), leak(index)))
    }

    fn value(&mut self, ty: Scalar, depth: usize) -> Result<Tree> {
        let less = depth.saturating_sub(1);
        Ok(match (self.bytes.choose_index(if depth > 0 { 16 } else { 3 })?, ty) {
            (0 | 1, _) => {
                let fitting = self.scope.iter().rev().filter(|(_, own)| *own == ty).copied();
                Node::Variable(self.pick(&Vec::from_iter(fitting))?.0)
            }
            (2, _) => constant(ty, number(self.bytes)?),
            (3, _) => self.branch(less, |this| this.value(ty, less))?,
            (4, _) => self.block(Some(ty), less)?,
            (5, _) => self.arms(ty, less)?,
            (6, Bool) => Node::And(leak(self.value(ty, less)?), leak(self.value(ty, less)?)),
            (7, Bool) => Node::Or(leak(self.value(ty, less)?), leak(self.value(ty, less)?)),
            (_, Bool) => {
                let (op, of) = (self.pick(COMPARISONS)?, self.pick(NUMBERS)?);
                self.applied(op, ty, &[of, of], less)?
            }
            (6 | 7, _) => {
                let from = self.pick(if ty.is_float() { NUMBERS } else { &TYPES })?;
                self.applied(Cast, ty, &[from], less)?
            }
            (8, U64) => self.element(less)?,
            (8, U32) => {
                let op = self.pick(&[CountOnes, CountZeros, LeadingZeros, TrailingZeros])?;
                let of = self.pick(INTEGERS)?;
                self.applied(op, ty, &[of], less)?
            }
            (9, _) if !ty.is_float() => {
                let op = self.pick(&[Pow, RotateLeft, RotateRight])?;
                self.applied(op, ty, &[ty, U32], less)?
            }
            _ => {
                let own = if ty.is_float() { ON_FLOATS } else { ON_INTEGERS };
                let each =
                    |&(count, ops): &(usize, &'static [Op])| ops.iter().map(move |op| (op, count));
                let all = Vec::from_iter(ON_NUMBERS.iter().chain(own).flat_map(each));
                let (&op, count) = self.pick(&all)?;
                self.applied(exact(op, ty), ty, &vec![ty; count], less)?
            }
        })
    }

    fn applied(&mut self, op: Op, ty: Scalar, operands: &[Scalar], depth: usize) -> Result<Tree> {
        let operands = operands.iter().map(|&ty| self.value(ty, depth));
        Ok(apply(op, ty, operands.collect::<Result<Vec<_>>>()?))
    }

    /// A `match` with a range, perhaps under a guard, and then a name for anything else.
    fn arms(&mut self, ty: Scalar, depth: usize) -> Result<Tree> {
        let of = self.pick(INTEGERS)?;
        let (subject, low) = (self.value(of, depth)?, self.bytes.int_in_range(0..=100)?);
        let pattern = Pattern::Between(Some(low), Some(low + self.bytes.int_in_range(0..=27)?));
        let guard = self.bytes.arbitrary::<bool>()?.then(|| self.value(Bool, depth)).transpose()?;
        let first = Arm { pattern, guard, body: self.value(ty, depth)? };
        let last = Arm { pattern: self.declare(of), guard: None, body: self.value(ty, depth)? };
        self.scope.pop();
        Ok(Node::Match(leak(subject), leak([first, last])))
    }
}

/// The bits of every mutable variable, with zero for any NaN, since a computed NaN's bits vary.
/// The halves of a 128-bit one are mixed into one word.
fn result() -> Tree {
    let bits = |(variable, ty): (usize, Scalar)| {
        let value = || Node::Variable(variable);
        if ty.size() > 8 {
            let high = apply(ShiftRight, ty, [value(), constant(ty, 64)]);
            let high = apply(Product, U64, [apply(Cast, U64, [high]), constant(U64, 3)]);
            return apply(Sum, U64, [high, apply(Cast, U64, [value()])]);
        }
        if !ty.is_float() {
            return apply(Cast, U64, [value()]);
        }
        let bits = apply(Cast, U64, [apply(ToBits, if ty == F32 { U32 } else { U64 }, [value()])]);
        Node::If(leak(apply(IsNan, Bool, [value()])), leak(constant(U64, 0)), leak(bits))
    };
    let parts = TYPES.into_iter().enumerate().map(bits).chain((0..WORDS).map(word));
    let ty = Type::Array(&Type::Scalar(U64), RESULTS);
    Node::Aggregate(ty, Vec::from_iter(parts.enumerate()).leak(), None)
}

fn word(index: usize) -> Tree {
    Node::Index(&Node::Variable(ARRAY), leak(constant(U64, index as u64)))
}

fn constant(ty: Scalar, bits: u64) -> Tree {
    let bits = i128::from(if ty == Bool { bits & 1 } else { bits }.cast_signed());
    let bytes = bits.to_le_bytes()[..ty.size()].to_vec();
    Node::Constant(leak(Value { ty: Type::Scalar(ty), bytes }))
}

fn apply(op: Op, ty: Scalar, operands: impl Into<Vec<Tree>>) -> Tree {
    Node::Apply(op, Type::Scalar(ty), operands.into().leak())
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
