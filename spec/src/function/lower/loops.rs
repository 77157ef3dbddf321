//! Loops. The IR has only loops over a range, in either direction.
//!
//! Any other sequence becomes a loop over its positions, from 0. Each adaptor maps a position of
//! its own to one of the sequence within it, and the innermost finds the item there.

use super::{Lowering, len_of};
use crate::function::hazard::Bounds;
use crate::function::ir::{self, Expression, Op, Operand, Statement};
use crate::function::syntax::{Loop, Node, Pattern, Sequence};
use crate::function::{BOOL, USIZE};
use crate::item::{Scalar, Type};

/// A sequence whose ends, steps and arrays have been evaluated.
struct Positions {
    /// How many items there are, as a `u64`, or as a `u128` for a range of those. A range of every
    /// value has one more than fits, so this saturates. No loop can run for long enough to tell.
    count: Operand,
    /// The position of the last item, of the same type. It has no meaning if there is none.
    last: Operand,
    items: Items,
}

enum Items {
    /// The integers from this one on, which are all within the bounds.
    Range(Operand, Option<Bounds>),
    Elements(Operand),
    Rev(Box<Positions>),
    StepBy(Box<Positions>, Operand),
    Enumerate(Box<Positions>),
    Zip(Box<[Positions; 2]>),
}

/// The item of one round. A pair is kept in its parts, so that an index among them keeps its
/// bounds.
enum Item {
    Whole(Operand),
    Pair(Box<[Item; 2]>),
}

impl Lowering {
    pub(super) fn for_loop(&mut self, repeat: &Loop) -> Option<Operand> {
        let (sequence, reversed) = match &repeat.sequence {
            Sequence::Rev(forward) => (*forward, true),
            forward => (forward, false),
        };
        let (start, end, inclusive, positions) = match sequence {
            Sequence::Range { start, end, inclusive } => {
                (self.value(start)?, self.value(end)?, *inclusive, None)
            }
            _ => {
                let positions = self.positions(&repeat.sequence)?;
                let count = positions.count.clone();
                (Operand::integer(count.ty, 0), count, false, Some(positions))
            }
        };
        let reversed = reversed && positions.is_none();

        let (counter, value) = self.new_local(start.ty);
        let bounds = self.range_bounds(&start, &end, inclusive);
        self.bounds.extend(bounds.map(|bounds| (value.root, bounds)));
        self.loops.push(counter);
        let (body, _) = self.nested(&|this| {
            let item = match &positions {
                Some(positions) => this.item_at(positions, &value),
                None => Item::Whole(value.clone()),
            };
            this.bind_item(&repeat.pattern, item);
            this.value(&repeat.body)
        });
        self.loops.pop();
        self.emit(Statement::For(ir::Loop { counter, start, end, inclusive, reversed, body }));
        Some(Operand::UNIT)
    }

    /// The bounds of the integers in a range.
    fn range_bounds(&self, start: &Operand, end: &Operand, inclusive: bool) -> Option<Bounds> {
        let (low, high) =
            (self.bounds(start)?.low, self.bounds(end)?.high - i128::from(!inclusive));
        Some(Bounds { low, high: high.max(low) })
    }

    fn positions(&mut self, sequence: &Sequence) -> Option<Positions> {
        let wrapping = |inner: Positions, adaptor: fn(Box<Positions>) -> Items| Positions {
            count: inner.count.clone(),
            last: inner.last.clone(),
            items: adaptor(Box::new(inner)),
        };
        Some(match sequence {
            Sequence::Range { start, end, inclusive } => self.range(start, end, *inclusive)?,
            Sequence::Elements(array) => {
                let array = self.value(array)?;
                let len = len_of(array.ty) as i128;
                let [count, last] = [len, len - 1].map(|number| Operand::integer(USIZE, number));
                Positions { count, last, items: Items::Elements(array) }
            }
            Sequence::Rev(inner) => wrapping(self.positions(inner)?, Items::Rev),
            Sequence::Enumerate(inner) => wrapping(self.positions(inner)?, Items::Enumerate),
            Sequence::StepBy(inner, step) => {
                let (inner, step) = (self.positions(inner)?, self.value(step)?);
                let step = self.converted(step, inner.last.ty);
                let last = self.folded(Op::Quotient, &inner.last, &step);
                let count = self.folded(Op::SaturatingAdd, &last, &Operand::integer(last.ty, 1));
                // This keeps an empty sequence empty.
                let count = self.folded(Op::Least, &count, &inner.count);
                Positions { count, last, items: Items::StepBy(Box::new(inner), step) }
            }
            Sequence::Zip(left, right) => {
                let sides = [self.positions(left)?, self.positions(right)?];
                let [left, right] = sides.each_ref().map(|side| side.count.ty);
                let ty = if left.size() > right.size() { left } else { right };
                let mut least = |of: fn(&Positions) -> &Operand| {
                    let [left, right] =
                        sides.each_ref().map(|it| self.converted(of(it).clone(), ty));
                    self.folded(Op::Least, &left, &right)
                };
                let (count, last) = (least(|side| &side.count), least(|side| &side.last));
                Positions { count, last, items: Items::Zip(Box::new(sides)) }
            }
        })
    }

    fn range(&mut self, start: &Node, end: &Node, inclusive: bool) -> Option<Positions> {
        let (start, end) = (self.value(start)?, self.value(end)?);
        let ty = if start.ty.size() > USIZE.size() { Type::Scalar(Scalar::U128) } else { USIZE };
        let one = Operand::integer(ty, 1);

        // The difference of two signed ends may not fit their own type, but it fits an unsigned
        // one.
        let top = self.folded(Op::Greatest, &start, &end);
        let [bottom, top] = [start.clone(), top].map(|end| self.converted(end, ty));
        let distance = self.folded(Op::Difference, &top, &bottom);
        let (count, last) = if inclusive {
            let has_items = self.apply(Op::IsAtMost, BOOL, vec![start.clone(), end.clone()]);
            let has_items = self.converted(has_items, ty);
            (self.folded(Op::SaturatingAdd, &distance, &has_items), distance)
        } else {
            (distance.clone(), self.folded(Op::Difference, &distance, &one))
        };
        let bounds = self.range_bounds(&start, &end, inclusive);
        Some(Positions { count, last, items: Items::Range(start, bounds) })
    }

    /// The item at a position that is below the count.
    fn item_at(&mut self, positions: &Positions, position: &Operand) -> Item {
        let position = &self.converted(position.clone(), positions.last.ty);
        match &positions.items {
            Items::Range(start, bounds) => {
                let offset = self.converted(position.clone(), start.ty);
                let integer = self.apply(Op::Sum, start.ty, vec![start.clone(), offset]);
                self.bounds.extend(bounds.map(|bounds| (integer.root, bounds)));
                Item::Whole(integer)
            }
            Items::Elements(array) => Item::Whole(array.clone().element(position.clone())),
            Items::Rev(inner) => {
                let mirrored = self.folded(Op::Difference, &inner.last, position);
                self.item_at(inner, &mirrored)
            }
            Items::StepBy(inner, step) => {
                let scaled = self.folded(Op::Product, position, step);
                self.item_at(inner, &scaled)
            }
            Items::Enumerate(inner) => {
                let index = Item::Whole(self.converted(position.clone(), USIZE));
                Item::Pair(Box::new([index, self.item_at(inner, position)]))
            }
            Items::Zip(sides) => {
                Item::Pair(Box::new(sides.each_ref().map(|side| self.item_at(side, position))))
            }
        }
    }

    fn bind_item(&mut self, pattern: &Pattern, item: Item) {
        match (pattern, item) {
            (Pattern::Parts(parts), Item::Pair(pair)) => {
                for ((_, part), item) in parts.iter().zip(*pair) {
                    self.bind_item(part, item);
                }
            }
            (_, item) => {
                let whole = self.joined(item);
                self.bind(pattern, &whole);
            }
        }
    }

    fn joined(&mut self, item: Item) -> Operand {
        match item {
            Item::Whole(whole) => whole,
            Item::Pair(pair) => {
                let parts = pair.map(|part| self.joined(part));
                // A function is built once and kept, so its types can be too.
                let ty = Type::Record(vec![parts[0].ty, parts[1].ty].leak());
                self.define(ty, Expression::Aggregate(parts.into()))
            }
        }
    }

    fn converted(&mut self, integer: Operand, ty: Type) -> Operand {
        if integer.ty == ty { integer } else { self.apply_or_fold(Op::Cast, ty, vec![integer]) }
    }

    fn folded(&mut self, op: Op, a: &Operand, b: &Operand) -> Operand {
        self.apply_or_fold(op, a.ty, vec![a.clone(), b.clone()])
    }

    /// The result is a literal if it can have only one value, so a backend sees a fixed trip count.
    fn apply_or_fold(&mut self, op: Op, ty: Type, operands: Vec<Operand>) -> Operand {
        let result = self.apply(op, ty, operands);
        match self.bounds(&result) {
            Some(Bounds { low, high }) if low == high => Operand::integer(ty, low),
            _ => result,
        }
    }
}
