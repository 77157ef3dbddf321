//! The items that a function accepts.

use upsweep_spec::Result;
use upsweep_spec::func::Body;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::chunks::Chunks;
use crate::marks::{self, Marks, blocks};
use crate::sweep::sweep;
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
    // SAFETY: all are checked. Functions are pure, so both walks keep the same items, and the
    // places from `before` on are the chunk's own.
    watching(|faults| unsafe {
        let keeps = move |i| keep.call((&input.read(i, faults),), faults);
        let emit = move |range, before: Option<usize>| {
            let mut kept = before.unwrap_or(0);
            for block in blocks(range) {
                for i in Marks::of(block, keeps) {
                    if kept < capacity {
                        output.write(kept, &input.read(i, faults), faults);
                    }
                    kept += 1;
                }
            }
            kept
        };
        let chunks = Chunks::of::<R::Output>(input.length()).for_sweep::<usize>();
        Ok(sweep(chunks, None, &move |range| marks::count(range, keeps), &|a, b| a + b, &emit))
    })
}
