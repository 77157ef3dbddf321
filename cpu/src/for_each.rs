//! `for_each`, which runs a function with effects once for each item.

use std::ops::Range;

use upsweep_spec::port::Reader;

use crate::checked::Input;
use crate::chunks::Chunks;

/// An effect costs far more than a copy does, so far fewer items are worth another thread.
const CHUNK_ITEMS: usize = 256;

pub(crate) fn run<R: Reader>(input: Input<R>, effect: impl Fn(&R::Output) + Sync) {
    Chunks::new(0..input.len(), CHUNK_ITEMS).for_each(&|range: Range<usize>| {
        for item in input.items(range) {
            effect(&item);
        }
    });
}
