//! The items that a function accepts.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::marks::{self, Marks, blocks};
use crate::sweep::compact;

/// Returns how many items are accepted, whether or not the output has room for them.
pub(crate) fn run<R: Reader>(
    input: Input<R>,
    keep: impl Fn(R::Output) -> bool + Copy + Sync,
    output: Output<impl Writer<R::Output>>,
) -> usize {
    let emit = move |range, kept, end: Option<usize>| {
        // SAFETY: `compact` gives each chunk the places `kept..end`, and no two chunks the same.
        let mut output = unsafe { output.part(kept..end.unwrap_or(usize::MAX)) };
        for block in blocks(range) {
            let marks = Marks::of(block.start, input.items(block).map(keep));
            output.extend(marks.map(|i| input.get(i)));
        }
        output.position()
    };
    let count = move |range| marks::count(input.items(range).map(keep));
    select(Chunks::of::<R::Output>(input.len()), &count, &emit)
}

/// A [`compact`] whose state is how many items have been kept.
pub(crate) fn select(
    chunks: Chunks,
    count: &(dyn Fn(Range<usize>) -> usize + Sync),
    emit: &(dyn Fn(Range<usize>, usize, Option<usize>) -> usize + Sync),
) -> usize {
    compact(chunks.for_sweep::<usize>(), 0, |kept| kept, count, &|a, b| a + b, emit)
}
