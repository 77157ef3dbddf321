//! Item `i` to place `i`.

use std::ops::Range;

use upsweep_spec::Result;
use upsweep_spec::packed::PackedReader;
use upsweep_spec::plan::{SourcePlan, Symbols};
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::chunks::Chunks;
use crate::pack::unpack;
use crate::watching;

/// A block is read whole and then written, so that it vectorises even where both are in one place.
const BLOCK: usize = 16;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(input: R, output: impl Writer<R::Output>) -> Result<()> {
    // SAFETY: both are checked, and each index is in range and in one chunk alone. The items of
    // a packed vector are `u32`.
    watching(|faults| unsafe {
        Chunks::of::<R::Output>(input.length()).for_each(&move |mut range: Range<usize>| {
            if const { size_of::<R::Output>() <= 8 } {
                if let Some(symbols) = as_symbols(&input) {
                    let write = move |start: usize, batch: &[u32]| {
                        for (i, symbol) in (start..).zip(batch) {
                            output.write(i, &*std::ptr::from_ref(symbol).cast(), faults);
                        }
                    };
                    range.start = unpack(symbols, input.length(), range.clone(), &write);
                }
                while range.len() >= BLOCK {
                    let mut block = [const { std::mem::MaybeUninit::uninit() }; BLOCK];
                    for (offset, slot) in block.iter_mut().enumerate() {
                        slot.write(input.read(range.start + offset, faults));
                    }
                    for (offset, slot) in block.iter().enumerate() {
                        output.write(range.start + offset, slot.assume_init_ref(), faults);
                    }
                    range.start += BLOCK;
                }
            }
            for i in range {
                output.write(i, &input.read(i, faults), faults);
            }
        });
        Ok(())
    })
}

/// The symbols of `input`, if it is a packed vector with no adaptor.
#[inline]
fn as_symbols<R: Reader>(input: &R) -> Option<Symbols> {
    match (typeid::of::<R>() == typeid::of::<PackedReader>()).then(|| input.plan()) {
        Some(SourcePlan::Packed(symbols)) => Some(symbols),
        _ => None,
    }
}
