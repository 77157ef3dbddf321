//! The items that a function accepts, and the rest.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::marks::{self, Marks, blocks};
use crate::select::select;

/// Returns how many items are accepted, whether or not the outputs have room for them.
pub(crate) fn run<R: Reader>(
    input: Input<R>,
    keep: impl Fn(R::Output) -> bool + Copy + Sync,
    outputs: (Output<impl Writer<R::Output>>, Output<impl Writer<R::Output>>),
) -> usize {
    let emit = move |range: Range<usize>, kept, end: Option<usize>| {
        let ends = end.map_or([usize::MAX; 2], |end| [end, range.end - end]);
        // SAFETY: `compact` gives each chunk the places `kept..end`, and no two chunks the same. The
        // places of the rejected items follow from those, so they are disjoint too.
        let (mut accepted, mut rejected) =
            unsafe { (outputs.0.part(kept..ends[0]), outputs.1.part(range.start - kept..ends[1])) };
        for block in blocks(range) {
            let marks = Marks::of(block.start, input.items(block.clone()).map(keep));
            accepted.extend(marks.map(|i| input.get(i)));
            rejected.extend(marks.others(block).map(|i| input.get(i)));
        }
        accepted.position()
    };
    let count = move |range| marks::count(input.items(range).map(keep));
    select(Chunks::of::<R::Output>(input.len()), &count, &emit)
}
