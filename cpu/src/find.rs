//! The first flag that is set. Threads take the chunks in order, and skip those past a known one.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::port::Reader;

use crate::checked::Input;
use crate::chunks::Chunks;
use crate::threads;

/// A batch is read whole, with no branch, so that the loop vectorises.
const BATCH: usize = 128;

pub(crate) fn run(flags: Input<impl Reader<Output = bool>>) -> Option<usize> {
    first_in(Chunks::of::<bool>(flags.len()), &move |range| {
        for mut batch in Chunks::new(range, BATCH).iter() {
            let mut has_one = false;
            for flag in flags.items(batch.clone()) {
                has_one |= flag;
            }
            if has_one {
                return batch.find(|&index| flags.get(index));
            }
        }
        None
    })
}

/// The first thing that `find` finds in any chunk. The first is tried before any thread is woken.
fn first_in(
    chunks: Chunks,
    find: &(dyn Fn(Range<usize>) -> Option<usize> + Sync),
) -> Option<usize> {
    if chunks.is_small() {
        return find(chunks.all_indices());
    }
    find(chunks.range(0)).or_else(|| {
        let (next, found) = (AtomicUsize::new(1), AtomicUsize::new(usize::MAX));
        threads::in_order(threads::count(), &|_| {
            let tickets = std::iter::repeat_with(|| chunks.range(next.fetch_add(1, Relaxed)));
            let mut open = tickets.take_while(|it| it.start < it.end.min(found.load(Relaxed)));
            found.fetch_min(open.find_map(find).unwrap_or(usize::MAX), Relaxed);
        });
        Some(found.into_inner()).filter(|&position| position != usize::MAX)
    })
}
