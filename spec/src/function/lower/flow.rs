//! Branches, jumps and patterns.

use std::mem;

use super::Lowering;
use crate::function::BOOL;
use crate::function::ir::{Expression, Op, Operand, Statement};
use crate::function::syntax::{Arm, Pattern};

type Lower<'a> = &'a dyn Fn(&mut Lowering) -> Option<Operand>;

impl Lowering {
    /// The statements that `lower` emits, as a list of their own, and its value.
    pub(super) fn nested(&mut self, lower: Lower) -> (Vec<Statement>, Option<Operand>) {
        let outer = mem::take(&mut self.function.body);
        let value = lower(self);
        (mem::replace(&mut self.function.body, outer), value)
    }

    pub(super) fn branch(&mut self, test: Operand, then: Lower, other: Lower) -> Option<Operand> {
        let mut sides = [self.nested(then), self.nested(other)];
        let ty = sides.iter().find_map(|(_, value)| Some(value.as_ref()?.ty));
        let result = ty.map(|ty| {
            if ty == Operand::UNIT.ty {
                return Operand::UNIT;
            }
            let (number, result) = self.new_local(ty);
            self.emit(Statement::Declare(number));
            for (statements, value) in &mut sides {
                statements
                    .extend(value.take().map(|value| Statement::Assign(result.clone(), value)));
            }
            result
        });
        let [(then, _), (otherwise, _)] = sides;
        self.emit(Statement::If(test, then, otherwise));
        result
    }

    pub(super) fn arms(&mut self, subject: &Operand, arms: &[Arm]) -> Option<Operand> {
        let (arm, later) = arms.split_first()?;
        self.bind(&arm.pattern, subject);
        // rustc has checked that some arm matches.
        if later.is_empty() {
            return self.value(&arm.body);
        }
        let mut matches = self.test(&arm.pattern, subject);
        if let Some(guard) = &arm.guard {
            let no = Operand::integer(BOOL, 0);
            matches = self.branch(matches, &|this| this.value(guard), &|_| Some(no.clone()))?;
        }
        self.branch(matches, &|this| this.value(&arm.body), &|this| this.arms(subject, later))
    }

    /// The counter of the loop that is `depth` out from the innermost.
    pub(super) fn counter(&self, depth: usize) -> usize {
        self.loops[self.loops.len() - 1 - depth]
    }

    pub(super) fn jump(&mut self, statement: Statement) -> Option<Operand> {
        self.emit(statement);
        None
    }

    /// Gives the variables of `pattern` their values, whether or not it matches.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: &Operand) {
        match *pattern {
            Pattern::Bind(variable, mutable) => {
                let mut value = value.clone();
                if mutable {
                    value = self.define(value.ty, Expression::Copy(value));
                    self.mutable.insert(value.root);
                }
                self.variables.insert(variable, value);
            }
            Pattern::Parts(parts) => {
                for (position, part) in parts {
                    self.bind(part, &value.clone().part(*position));
                }
            }
            Pattern::All(patterns) => patterns.iter().for_each(|each| self.bind(each, value)),
            Pattern::Between(..) | Pattern::Any(_) => {}
        }
    }

    /// The `bool` that says whether `value` matches.
    fn test(&mut self, pattern: &Pattern, value: &Operand) -> Operand {
        let tests: Vec<_> = match *pattern {
            Pattern::Bind(..) => Vec::new(),
            Pattern::Between(low, high) => {
                let comparisons = match low == high {
                    true => vec![(Op::IsEqual, low)],
                    false => vec![(Op::IsAtLeast, low), (Op::IsAtMost, high)],
                };
                let compare = |(op, end): (Op, Option<i128>)| {
                    Some(self.apply(
                        op,
                        BOOL,
                        vec![value.clone(), Operand::integer(value.ty, end?)],
                    ))
                };
                comparisons.into_iter().filter_map(compare).collect()
            }
            Pattern::Parts(parts) => {
                parts.iter().map(|(at, part)| self.test(part, &value.clone().part(*at))).collect()
            }
            Pattern::All(patterns) | Pattern::Any(patterns) => {
                patterns.iter().map(|each| self.test(each, value)).collect()
            }
        };
        let join = if matches!(pattern, Pattern::Any(_)) { Op::BitOr } else { Op::BitAnd };
        let joined = tests.into_iter().reduce(|a, b| self.apply(join, BOOL, vec![a, b]));
        joined.unwrap_or(Operand::integer(BOOL, 1))
    }
}
