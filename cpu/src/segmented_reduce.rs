//! Segmented reduction. Threads divide the segments among them, and a segment longer than a chunk
//! is itself reduced in parallel.

use upsweep_spec::Index;
use upsweep_spec::port::{Reader, Writer};

use crate::checked::{BinaryOp, Input, Output};
use crate::chunks::Chunks;
use crate::reduce::{combine, total};

pub(crate) fn run<R: Reader>(
    input: Input<R>,
    offsets: Input<impl Reader<Output: Index>>,
    init: R::Output,
    op: impl BinaryOp<R::Output>,
    output: Output<impl Writer<R::Output>>,
) {
    let chunks = Chunks::of::<R::Output>(input.len());
    output.par_for_each(chunks.of_segments(offsets.len() - 1), move |segments, mut output| {
        let total = move |range| total(input, range, op);
        let mut start = offsets.get(segments.start).position() as usize;
        output.extend_mapped(offsets, segments.start + 1..segments.end + 1, |end| {
            let end = (end.position() as usize).min(input.len());
            let items = std::mem::replace(&mut start, end)..end;
            if items.is_empty() {
                init
            } else if items.len() <= chunks.size {
                op(init, total(items))
            } else {
                combine(Chunks::new(items, chunks.size), init, &total, &op)
            }
        });
    });
}
