//! The total of each segment. Threads share out the segments, and then the chunks of a long one.

use std::ops::Range;
use std::sync::OnceLock;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Index, Operator, Result};

use crate::chunks::Chunks;
use crate::reduce::{combine, total};
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    offsets: impl Reader<Output: Index>,
    init: R::Output,
    operator: impl Operator<R::Output>,
    output: impl Writer<R::Output>,
) -> Result<()> {
    let (chunks, failure) = (Chunks::of::<R::Output>(input.length()), &OnceLock::new());
    // SAFETY: all are checked, and each segment is in one chunk. Only segments that have items are
    // read, and they are cut to the input, since an offset may differ from the one that was checked.
    watching(|faults| unsafe {
        let offset = move |i| (offsets.read(i, faults).position() as usize).min(input.length());
        let join = move |left, right| operator.apply(&left, &right, faults);
        let total = move |range| total(input, range, operator, faults);
        chunks.of_segments(offsets.length() - 1).for_each(&move |segments: Range<usize>| {
            let mut end = offset(segments.start);
            for segment in segments {
                let items = std::mem::replace(&mut end, offset(segment + 1))..end;
                let result = if items.is_empty() {
                    init
                } else if items.len() <= chunks.size {
                    join(init, total(items))
                } else {
                    match combine(Chunks::new(items, chunks.size), init, &total, &join) {
                        Ok(result) => result,
                        Err(error) => return drop(failure.set(error)),
                    }
                };
                output.write(segment, &result, faults);
            }
        });
        failure.get().cloned().map_or(Ok(()), Err)
    })
}
