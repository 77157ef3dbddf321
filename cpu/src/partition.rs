//! A stable partition: stream compaction that also writes the rejected items, to a second output.

use std::ops::Range;

use upsweep_spec::port::{Reader, Writer};

use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::flag_mask::{self, FlagMask, batches};
use crate::select::select;

/// Returns how many items are accepted, whether or not the outputs have room for them.
pub(crate) fn run<R: Reader>(
    input: Input<R>,
    keep: impl Fn(R::Output) -> bool + Copy + Sync,
    outputs: (Output<impl Writer<R::Output>>, Output<impl Writer<R::Output>>),
) -> usize {
    let emit = move |range: Range<usize>, kept, end: Option<usize>| {
        let ends = if let Some(end) = end { [end, range.end - end] } else { [usize::MAX; 2] };
        // SAFETY: `compact` gives each chunk the places `kept..end`, and no two chunks the same.
        // The places of the rejected items follow from those, so they are disjoint too.
        let (mut accepted, mut rejected) =
            unsafe { (outputs.0.part(kept..ends[0]), outputs.1.part(range.start - kept..ends[1])) };
        for batch in batches(range) {
            let flags = FlagMask::of(input, batch.clone(), keep);
            flags.copy(input, &mut accepted);
            flags.others(batch).copy(input, &mut rejected);
        }
        accepted.position()
    };
    let count = move |range| flag_mask::count(input, range, keep);
    select(Chunks::of::<R::Output>(input.len()), &count, &emit)
}
