//! All items into one.

use std::ops::Range;

use upsweep_spec::source::Reader;
use upsweep_spec::{Operator, Result};

use crate::chunks::Chunks;
use crate::sweep::total;
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    init: R::Output,
    operator: impl Operator<R::Output>,
) -> Result<R::Output> {
    watching(|faults| {
        // SAFETY: the input is checked, and chunks hold only its indices.
        let read = |i| unsafe { input.read(i, faults) };
        // SAFETY: the operator is checked.
        let join = |left, right| unsafe { operator.apply(&left, &right, faults) };
        let walk = |range: Range<usize>, before: Option<R::Output>, _| {
            let first = read(range.start);
            let mut total = before.map_or(first, |before| join(before, first));
            for i in range.start + 1..range.end {
                total = join(total, read(i));
            }
            total
        };
        total(Chunks::of::<R::Output>(input.length()), Some(init), &walk, &join)
    })
}
