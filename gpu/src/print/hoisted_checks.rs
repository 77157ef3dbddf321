//! Finds the index checks that one check before their loop can replace.
//!
//! In `for i in start..end { items[i] }`, a check in each round costs about as much as a short body
//! does. Such a loop is printed twice, which compilers call loop versioning: without those checks
//! for a range that lies within the items, and with them for any other.

use upsweep_spec::port::ir::{Expression, Loop, Op, Operand, Root, Statement};
use upsweep_spec::port::{Scalar, Type};

use crate::primitives::cost::fixed_rounds;

/// A read of a captured source, whose index is a loop's counter.
pub(super) struct CounterRead {
    /// The local that gets the item.
    pub(super) local: usize,
    pub(super) capture: usize,
}

/// Only innermost loops have any, so no code is printed more than twice. A loop with literal ends
/// has none, since the compiler unrolls it.
pub(super) fn reads_at_counter(repeat: &Loop, locals: &[Type]) -> Vec<CounterRead> {
    let mut body = Vec::new();
    flatten(&repeat.body, &mut body);
    let is_innermost = !body.iter().any(|it| matches!(it, Statement::For(_)));
    let is_narrow = repeat.start.ty.size() <= size_of::<u64>();
    if !is_innermost || !is_narrow || repeat.inclusive || fixed_rounds(repeat).is_some() {
        return Vec::new();
    }
    let is_index = |local: usize| locals[local] == Type::Scalar(Scalar::U64);
    let is_assigned = |local| {
        body.iter()
            .any(|it| matches!(it, Statement::Assign(to, _) if to.root == Root::Local(local)))
    };

    // The locals that equal the counter wherever it is not negative.
    let mut equals = vec![Root::Local(repeat.counter)];
    let mut reads = Vec::new();
    for statement in &body {
        let &&Statement::Let(local, ref expression) = statement else { continue };
        let is_counter = |operand: &Operand| equals.contains(&operand.root);
        match expression {
            &Expression::Read(capture, ref index) if is_counter(index) => {
                reads.push(CounterRead { local, capture });
            }
            Expression::Copy(operand) if is_counter(operand) && !is_assigned(local) => {
                equals.push(Root::Local(local));
            }
            Expression::Apply(Op::Cast, operands)
                if is_counter(&operands[0]) && is_index(local) && !is_assigned(local) =>
            {
                equals.push(Root::Local(local));
            }
            _ => {}
        }
    }
    reads
}

/// Adds the statements of `body`, at any depth, in the order that they are written.
fn flatten<'a>(body: &'a [Statement], all: &mut Vec<&'a Statement>) {
    for statement in body {
        all.push(statement);
        if let Statement::If(_, then, otherwise) = statement {
            flatten(then, all);
            flatten(otherwise, all);
        }
    }
}

#[cfg(test)]
mod tests {
    use upsweep_spec::func::Body;
    use upsweep_spec::{Counting, func};

    use super::*;

    #[test]
    fn only_a_read_at_the_very_counter_loses_its_check() {
        let items = Counting::new(0u32, 9);
        let sum = func!(|end: u32| {
            let mut sum = 0;
            for i in 0..end {
                let (same, mut moved) = (i as usize, i as usize);
                moved += 1;
                sum += items[moved] + items[i as u8 as usize] + items[same + 1];
                if sum > 5 {
                    sum += items[i as usize];
                }
            }
            for i in 0..=end {
                sum += items[i as usize];
            }
            sum
        });
        let function = sum.body().plan().function;
        let loops = function.body.iter().filter_map(|it| match it {
            Statement::For(repeat) => Some(reads_at_counter(repeat, &function.locals).len()),
            _ => None,
        });
        assert_eq!(Vec::from_iter(loops), [1, 0]);
    }
}
