//! The items that a function accepts, and the rest.

use std::ops::Range;

use upsweep_spec::Result;
use upsweep_spec::func::Body;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::chunks::Chunks;
use crate::marks::{self, Marks, blocks};
use crate::select::{append, select};
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    keep: impl Body<(R::Output,), bool>,
    output: (impl Writer<R::Output>, impl Writer<R::Output>),
    capacities: [usize; 2],
) -> Result<usize> {
    // SAFETY: all are checked. On each side, a chunk stops where the next one's places start.
    watching(|faults| unsafe {
        let keeps = move |i| keep.call((&input.read(i, faults),), faults);
        let emit = move |range: Range<usize>, mut kept, end: Option<usize>| {
            let ends = end.map_or(capacities, |end| [end, range.end - end]);
            let limits = [ends[0].min(capacities[0]), ends[1].min(capacities[1])];
            for block in blocks(range) {
                let (marks, rejected) = (Marks::of(block.clone(), keeps), block.start - kept);
                kept = append(input, marks, output.0, kept..limits[0], faults);
                append(input, marks.others(block), output.1, rejected..limits[1], faults);
            }
            kept
        };
        let chunks = Chunks::of::<R::Output>(input.length());
        Ok(select(chunks, &move |range| marks::count(range, keeps), &emit))
    })
}
