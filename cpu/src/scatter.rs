//! Items to the places that indices name.
//!
//! Each thread owns a stretch of the output, reads all the indices, and writes the items that land
//! in its stretch. Reading indices in order costs little beside the random writes, and a place
//! that is named twice is never written by two threads.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Fault, Faults, Index};

use crate::checked::Input;
use crate::chunks::Chunks;
use crate::marks::{Marks, blocks};
use crate::threads;

/// Past this many owners, their reads of the indices outweigh the writes that they share.
const MOST_OWNERS: usize = 16;

/// # Safety
///
/// `output` is in host memory and has `len` places, which nothing else is using.
pub(crate) unsafe fn run<R: Reader>(
    input: Input<R>,
    indices: Input<impl Reader<Output: Index>>,
    output: impl Writer<R::Output>,
    len: usize,
    faults: &Faults,
) {
    by_owner(owners(Chunks::of::<R::Output>(input.len())), input.len(), len, &move |share| {
        deliver(input, indices, share, faults, |place, item| {
            // SAFETY: `deliver` gives only places of this owner, which are below `len`.
            unsafe { output.write(place, &item, faults) }
        });
    });
}

/// How many threads should share the places that these items go to.
pub(crate) fn owners(items: Chunks) -> usize {
    if items.are_few() { 1 } else { threads::count().min(MOST_OWNERS) }
}

/// What one task delivers: those of `items` that go to `places`, which are among `len` in all.
pub(crate) struct Share {
    pub(crate) items: Range<usize>,
    pub(crate) places: Range<usize>,
    pub(crate) len: usize,
}

/// Calls `work` with each owner's share, which is all the items and a stretch of the `len` places.
pub(crate) fn by_owner(owners: usize, items: usize, len: usize, work: &(dyn Fn(Share) + Sync)) {
    threads::in_order(owners, &|owner| {
        let places = len * owner / owners..len * (owner + 1) / owners;
        work(Share { items: 0..items, places, len });
    });
}

/// Calls `put`, in order, with the place and the value of each item of a share. The owner of the
/// last place raises the faults for those beyond it.
#[inline(always)]
pub(crate) fn deliver<R: Reader, I: Index>(
    input: Input<R>,
    indices: Input<impl Reader<Output = I>>,
    Share { items, places: own, len }: Share,
    faults: &Faults,
    mut put: impl FnMut(usize, R::Output),
) {
    let (input, indices) = (input.up_to(items.end), indices.up_to(items.end));
    // It is called only with indices of `items`.
    let mut visit = |i, own: Range<usize>| {
        // SAFETY: both inputs reach to the end of `items`.
        let place = unsafe { indices.get_unchecked(i) }.position() as usize;
        if own.contains(&place) {
            // SAFETY: as above.
            put(place, unsafe { input.get_unchecked(i) });
        } else if place >= len {
            faults.raise(Fault::Index { index: place as u64, len: len as u64 });
        }
    };
    if own == (0..len) {
        // With four to a turn, the loop itself costs little.
        let rest = items.end - items.len() % 4;
        for first in (items.start..rest).step_by(4) {
            (0..4).for_each(|offset| visit(first + offset, 0..len));
        }
        return (rest..items.end).for_each(|i| visit(i, 0..len));
    }
    let owns = |index: I| {
        let place = index.position() as usize;
        (place >= own.start) & ((place < own.end) | (own.end == len))
    };
    for block in blocks(items) {
        Marks::of(block.start, indices.items(block).map(owns)).for_each(|i| visit(i, own.clone()));
    }
}
