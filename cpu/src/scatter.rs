//! Items to the places that indices name.
//!
//! Each thread owns a stretch of the output, reads all the indices, and writes the items that land
//! in its stretch. Reading indices in order costs little beside the random writes, and a place
//! that is named twice is never written by two threads.

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Fault, Index, Result};

use crate::chunks::Chunks;
use crate::marks::{Marks, blocks};
use crate::{threads, watching};

/// Past this many owners, their reads of the indices outweigh the writes that they share.
const MOST_OWNERS: usize = 16;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    indices: impl Reader<Output: Index>,
    output: impl Writer<R::Output>,
    len: usize,
) -> Result<()> {
    let few = Chunks::of::<R::Output>(input.length()).are_few();
    let owners = if few { 1 } else { threads::count().min(MOST_OWNERS) };
    // SAFETY: all are checked, the inputs have one length, and a place has one owner.
    watching(|faults| unsafe {
        threads::in_order(owners, &move |owner| {
            let place = |i| indices.read(i, faults).position() as usize;
            let put = |i| match place(i) {
                index if index < len => output.write(index, &input.read(i, faults), faults),
                index => faults.raise(Fault::Index { index: index as u64, len: len as u64 }),
            };
            if owners == 1 {
                return (0..input.length()).for_each(put);
            }
            // The last owner also has the indices that are out of range.
            let (start, end) = (len * owner / owners, len * (owner + 1) / owners);
            let owns = |i| (place(i) >= start) & ((place(i) < end) | (owner + 1 == owners));
            blocks(0..input.length()).for_each(|block| Marks::of(block, owns).for_each(put));
        });
        Ok(())
    })
}
