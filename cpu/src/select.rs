//! The items that a function accepts.

use std::ops::Range;

use upsweep_spec::func::Body;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Faults, Result};

use crate::chunks::Chunks;
use crate::marks::{self, Marks, blocks};
use crate::sweep::compact;
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    keep: impl Body<(R::Output,), bool>,
    output: impl Writer<R::Output>,
    capacity: usize,
) -> Result<usize> {
    // SAFETY: all are checked, and a chunk writes only from `kept` to its `end`.
    watching(|faults| unsafe {
        let keeps = move |i| keep.call((&input.read(i, faults),), faults);
        let emit = move |range, mut kept, end: Option<usize>| {
            let limit = end.map_or(capacity, |end| end.min(capacity));
            for block in blocks(range) {
                kept = append(input, Marks::of(block, keeps), output, kept..limit, faults);
            }
            kept
        };
        Ok(select(
            Chunks::of::<R::Output>(input.length()),
            &move |range| marks::count(range, keeps),
            &emit,
        ))
    })
}

/// A [`compact`] whose state is how many items have been kept.
pub(crate) fn select(
    chunks: Chunks,
    count: &(dyn Fn(Range<usize>) -> usize + Sync),
    emit: &(dyn Fn(Range<usize>, usize, Option<usize>) -> usize + Sync),
) -> usize {
    compact(chunks.for_sweep::<usize>(), 0, |kept| kept, count, &|a, b| a + b, emit)
}

/// Writes as many marked items as `places` holds. Returns the place that would follow them all.
///
/// # Safety
///
/// Both are checked, the marks are of the input, and the places are this thread's alone.
#[inline(always)]
pub(crate) unsafe fn append<R: Reader>(
    input: R,
    marks: Marks,
    output: impl Writer<R::Output>,
    places: Range<usize>,
    faults: &Faults,
) -> usize {
    marks.fold(places.start, |place, i| {
        if place < places.end {
            // SAFETY: the caller vouches for both indices.
            unsafe { output.write(place, &input.read(i, faults), faults) };
        }
        place + 1
    })
}
