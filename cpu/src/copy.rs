//! Copy, which writes item `i` of a source to place `i` of a sink. `transform` and `fill` are
//! copies.

use upsweep_spec::port::plan::SourcePlan;
use upsweep_spec::port::{Reader, Writer};

use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::pack::unpack;

/// A batch is read whole before it is written, so that the loop vectorises even when the input and
/// the output are the same memory.
const BATCH: usize = 16;

/// Each item is read only by the thread that then writes its place, so the copy can be in place.
pub(crate) fn run<R: Reader>(input: Input<R>, output: Output<impl Writer<R::Output>>) {
    output.par_for_each(Chunks::of::<R::Output>(input.len()), move |mut range, mut output| {
        if const { R::IS_PACKED }
            && let SourcePlan::Packed(symbols) = input.reader().plan()
        {
            let mut write = |unpacked: &[u32]| {
                // SAFETY: the items of a packed vector are `u32`, so this changes no type.
                let item = |index: usize| unsafe { std::mem::transmute_copy(&unpacked[index]) };
                output.extend_with::<R::Output>(unpacked.len(), item);
            };
            // SAFETY: an input is checked for host memory, and `range` is made of its chunks.
            range.start = unsafe { unpack(symbols, input.len(), range.clone(), &mut write) };
        }
        if const { size_of::<R::Output>() <= 8 } {
            output.extend_in_batches::<BATCH, R>(input, range);
        } else {
            output.extend(input, range);
        }
    });
}
