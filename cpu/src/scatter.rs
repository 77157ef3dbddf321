//! Items to the places that indices name.
//!
//! Each thread owns a stretch of the output, reads all the indices, and writes the items that land
//! in its stretch. Reading indices in order costs little beside the random writes, and a place
//! that is named twice is never written by two threads.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Fault, Faults, Index, Result};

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
    let owners = owners(Chunks::of::<R::Output>(input.length()));
    // SAFETY: all are checked, the inputs have one length, and a place has one owner.
    watching(|faults| unsafe {
        let put = move |i, place| output.write(place, &input.read(i, faults), faults);
        by_owner(owners, len, &move |own| {
            let place = |i| indices.read(i, faults).position() as usize;
            deliver(0..input.length(), place, own, len, faults, put);
        });
        Ok(())
    })
}

/// How many threads should share the places that these items go to.
pub(crate) fn owners(items: Chunks) -> usize {
    if items.are_few() { 1 } else { threads::count().min(MOST_OWNERS) }
}

/// Calls `work` with each owner's stretch of `len` places.
pub(crate) fn by_owner(owners: usize, len: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    threads::in_order(owners, &|owner| work(len * owner / owners..len * (owner + 1) / owners));
}

/// Calls `put`, in order, with each of `items` whose place is in `own`, and with that place. The
/// owner of the last of the `len` places raises the faults for those beyond.
#[inline(always)]
pub(crate) fn deliver(
    items: Range<usize>,
    place: impl Fn(usize) -> usize,
    own: Range<usize>,
    len: usize,
    faults: &Faults,
    put: impl Fn(usize, usize),
) {
    // This decides on the very answer that it uses, since `place` may give another each time.
    let visit = |i, own: Range<usize>| match place(i) {
        index if own.contains(&index) => put(i, index),
        index if index >= len => {
            faults.raise(Fault::Index { index: index as u64, len: len as u64 })
        }
        _ => {}
    };
    if own.len() == len {
        // With four to a turn, the loop itself costs little.
        let rest = items.end - items.len() % 4;
        for first in (items.start..rest).step_by(4) {
            (0..4).for_each(|offset| visit(first + offset, 0..len));
        }
        return (rest..items.end).for_each(|i| visit(i, 0..len));
    }
    let owns = |i| (place(i) >= own.start) & ((place(i) < own.end) | (own.end == len));
    blocks(items).for_each(|block| Marks::of(block, owns).for_each(|i| visit(i, own.clone())));
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use super::*;

    #[test]
    fn an_index_that_changes_reaches_no_place_of_another_owner() {
        let (calls, reached) = (Cell::new(0), RefCell::new(Vec::new()));
        let place = |_| calls.replace(calls.get() + 1) / 3 % 30;
        deliver(0..5000, place, 10..20, 30, &Faults::new(), |_, at| reached.borrow_mut().push(at));
        let reached = reached.into_inner();
        assert!(!reached.is_empty() && reached.iter().all(|at| (10..20).contains(at)));
    }
}
