//! Stream compaction: keeps the items that a predicate accepts, in order.

use std::ops::Range;

use upsweep_spec::port::{Reader, Writer};

use crate::chained_scan::compact;
use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::flag_mask::{self, FlagMask, batches};

/// Returns how many items are accepted, whether or not the output has room for them.
pub(crate) fn run<R: Reader>(
    input: Input<R>,
    keep: impl Fn(R::Output) -> bool + Copy + Sync,
    output: Output<impl Writer<R::Output>>,
) -> usize {
    let emit = move |range, kept, end: Option<usize>| {
        // SAFETY: `compact` gives each chunk the places `kept..end`, and no two chunks the same.
        let mut output = unsafe { output.part(kept..end.unwrap_or(usize::MAX)) };
        for batch in batches(range) {
            let flags = FlagMask::of(input, batch, keep);
            flags.copy(input, &mut output);
        }
        output.position()
    };
    let count = move |range| flag_mask::count(input, range, keep);
    select(Chunks::of::<R::Output>(input.len()), &count, &emit)
}

/// A [`compact`] whose state is how many items have been kept.
pub(crate) fn select(
    chunks: Chunks,
    count: &(dyn Fn(Range<usize>) -> usize + Sync),
    emit: &(dyn Fn(Range<usize>, usize, Option<usize>) -> usize + Sync),
) -> usize {
    compact(chunks.for_chained_scan::<usize>(), 0, |kept| kept, count, &|a, b| a + b, emit)
}
