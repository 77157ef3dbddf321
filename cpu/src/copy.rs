//! Item `i` to place `i`.

use upsweep_spec::packed::PackedReader;
use upsweep_spec::plan::{SourcePlan, Symbols};
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Output};
use crate::chunks::Chunks;
use crate::pack::unpack;

/// A block is read whole and then written, so that it vectorises even where both are in one place.
const BLOCK: usize = 16;

/// Each item is read only by the thread that then writes its place, so the copy can be in place.
pub(crate) fn run<R: Reader>(input: Input<R>, output: Output<impl Writer<R::Output>>) {
    output.share(Chunks::of::<R::Output>(input.len()), move |mut range, mut output| {
        if const { size_of::<R::Output>() <= 8 } {
            if let Some(symbols) = as_symbols(input.reader()) {
                let mut write = |batch: &[u32]| {
                    // SAFETY: the items of a packed vector are `u32`, so this changes no type.
                    let item = |symbol: &u32| unsafe { std::mem::transmute_copy(symbol) };
                    output.extend::<R::Output>(batch.iter().map(item));
                };
                // SAFETY: an input is checked for host memory, and `range` is made of its chunks.
                range.start = unsafe { unpack(symbols, input.len(), range.clone(), &mut write) };
            }
            let blocks = range.len() / BLOCK;
            output.extend_arrays(input.arrays::<BLOCK>(range.start, blocks));
            range.start += blocks * BLOCK;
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
