//! Items to the places that indices name.
//!
//! Each thread owns a stretch of the output, reads all the indices, and writes the items that land
//! in its stretch. Reading indices in order costs little beside the random writes, and a place
//! that is named twice is never written by two threads.

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Fault, Index, Result};

use crate::chunks::{Chunks, in_parallel};
use crate::watching;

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
    let owners = Chunks::of::<R::Output>(input.length()).at_most(1).count().min(MOST_OWNERS);
    watching(|faults| {
        in_parallel(0..owners, &|owner| {
            let owned = len * owner / owners..len * (owner + 1) / owners;
            for i in 0..input.length() {
                // SAFETY: the inputs have one length, and a place has one owner.
                unsafe {
                    let index = indices.read(i, faults).position();
                    if owned.contains(&(index as usize)) {
                        output.write(index as usize, &input.read(i, faults), faults);
                    } else if index >= len as u64 {
                        faults.raise(Fault::Index { index, len: len as u64 });
                    }
                }
            }
        });
        Ok(())
    })
}
