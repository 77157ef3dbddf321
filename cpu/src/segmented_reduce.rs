//! The total of each segment. Threads share out the segments, and then the chunks of a long one.

use upsweep_spec::Index;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Join, Output};
use crate::chunks::Chunks;
use crate::reduce::{combine, total};

pub(crate) fn run<R: Reader>(
    input: Input<R>,
    offsets: Input<impl Reader<Output: Index>>,
    init: R::Output,
    join: impl Join<R::Output>,
    output: Output<impl Writer<R::Output>>,
) {
    let chunks = Chunks::of::<R::Output>(input.len());
    output.share(chunks.of_segments(offsets.len() - 1), move |segments, mut output| {
        let total = move |range| total(input, range, join);
        let mut start = offsets.get(segments.start).position() as usize;
        output.extend(offsets.items(segments.start + 1..segments.end + 1).map(|end| {
            let end = (end.position() as usize).min(input.len());
            let items = std::mem::replace(&mut start, end)..end;
            if items.is_empty() {
                init
            } else if items.len() <= chunks.size {
                join(init, total(items))
            } else {
                combine(Chunks::new(items, chunks.size), init, &total, &join)
            }
        }));
    });
}
