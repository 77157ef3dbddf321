//! Copy, which writes item `i` of a source to place `i` of a sink. `transform` and `fill` are
//! copies.

use upsweep_spec::port::plan::SourcePlan;
use upsweep_spec::port::{PackedReader, Reader, Symbols, Writer};

use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::pack::unpack;

/// A batch is read whole before it is written, so that the loop vectorises even when the input and
/// the output are the same memory.
const BATCH: usize = 16;

/// Each item is read only by the thread that then writes its place, so the copy can be in place.
pub(crate) fn run<R: Reader>(input: Input<R>, output: Output<impl Writer<R::Output>>) {
    output.par_for_each(Chunks::of::<R::Output>(input.len()), move |mut range, mut output| {
        if const { size_of::<R::Output>() <= 8 } {
            if let Some(symbols) = as_symbols(input.reader()) {
                let mut write = |unpacked: &[u32]| {
                    // SAFETY: the items of a packed vector are `u32`, so this changes no type.
                    let item = |symbol: &u32| unsafe { std::mem::transmute_copy(symbol) };
                    output.extend::<R::Output>(unpacked.iter().map(item));
                };
                // SAFETY: an input is checked for host memory, and `range` is made of its chunks.
                range.start = unsafe { unpack(symbols, input.len(), range.clone(), &mut write) };
            }
            let batches = range.len() / BATCH;
            output.extend_arrays(input.arrays::<BATCH>(range.start, batches));
            range.start += batches * BATCH;
        }
        output.extend(input.items(range));
    });
}

/// The symbols of `input`, if it is a packed vector with no adaptor.
#[inline]
fn as_symbols<R: Reader>(input: &R) -> Option<Symbols> {
    match (typeid::of::<R>() == typeid::of::<PackedReader>()).then(|| input.plan()) {
        Some(SourcePlan::Packed(symbols)) => Some(symbols),
        _ => None,
    }
}
