//! Running totals.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Operator, Result};

use crate::chunks::Chunks;
use crate::reduce::total;
use crate::sweep::sweep;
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
    // SAFETY: all are checked. A place is written by its own chunk, after its item has been read.
    watching(|faults| unsafe {
        let join = move |left, right| operator.apply(&left, &right, faults);
        let emit = move |mut range: Range<usize>, before: Option<R::Output>, _| {
            let mut total = before.unwrap_or_else(|| {
                let first = input.read(0, faults);
                output.write(0, &first, faults);
                range.start = 1;
                first
            });
            for i in range {
                let through = join(total, input.read(i, faults));
                output.write(i, if exclusive { &total } else { &through }, faults);
                total = through;
            }
            total
        };
        let summarise = move |range| total(input, range, operator, faults);
        let chunks = Chunks::of::<R::Output>(input.length()).for_sweep::<R::Output>();
        sweep(chunks, init, &summarise, &join, &emit);
        Ok(())
    })
}
