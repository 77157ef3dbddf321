//! Running totals.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Operator, Result};

use crate::chunks::Chunks;
use crate::sweep::{Pass, sweep};
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    init: Option<R::Output>,
    operator: impl Operator<R::Output>,
    output: impl Writer<R::Output>,
) -> Result<()> {
    let exclusive = init.is_some();
    watching(|faults| {
        // SAFETY: the input is checked, and chunks hold only its indices.
        let read = |i| unsafe { input.read(i, faults) };
        // SAFETY: the operator is checked.
        let join = |left, right| unsafe { operator.apply(&left, &right, faults) };
        let walk = |range: Range<usize>, before: Option<R::Output>, pass| {
            let put = |i, before, through| {
                if pass == Pass::Emit {
                    // SAFETY: the place is in this chunk, and its item has been read.
                    unsafe { output.write(i, if exclusive { &before } else { &through }, faults) };
                }
            };
            let first = read(range.start);
            let mut total = before.map_or(first, |before| join(before, first));
            put(range.start, before.unwrap_or(total), total);
            for i in range.start + 1..range.end {
                let through = join(total, read(i));
                put(i, total, through);
                total = through;
            }
            total
        };
        sweep(Chunks::of::<R::Output>(input.length()), init, &walk, &join).map(|_| ())
    })
}
