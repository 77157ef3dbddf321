//! Items combined into the places that indices name.
//!
//! Many places are shared among owners, as in a scatter. For a few, each thread takes a stretch of
//! the items and keeps totals of its own. Items with floats always go to owners, which sum each
//! place pairwise. In every case, the items of a place keep their order.

use std::ops::Range;
use std::sync::OnceLock;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Faults, Index, Item, Result};

use crate::checked::{Input, Join};
use crate::chunks::Chunks;
use crate::scatter::{by_owner, deliver, owners};
use crate::scratch::try_vec;
use crate::threads;
use crate::tree::has_floats;

mod pairwise;

/// A total of a thread's own pays for its setting up and merging with this many items.
const ITEMS_PER_TOTAL: usize = 16;

/// Threads' totals are this far apart, so that they share no cache line.
const GAP_BYTES: usize = 128;

/// A place of `held` is read only by the thread that then writes it to `target`.
///
/// # Safety
///
/// `target` is in host memory and has as many places as `held`, which nothing else is using.
pub(crate) unsafe fn run<T: Item>(
    input: Input<impl Reader<Output = T>>,
    indices: Input<impl Reader<Output: Index>>,
    join: impl Join<T>,
    held: Input<impl Reader<Output = T>>,
    target: impl Writer<T>,
    faults: &Faults,
) -> Result<()> {
    let (items, len) = (input.len(), held.len());
    // SAFETY: each use below passes a place under `len` that belongs to the calling thread alone.
    let store = move |place, total: &T| unsafe { target.write(place, total, faults) };
    let add = move |place, item| store(place, &join(held.get(place), item));
    let threads = owners(Chunks::of::<T>(items));
    // Places that fit a cache take little longer to write than the indices take to read, and their
    // owners would share cache lines.
    let owners = if Chunks::of::<T>(len).are_few() { 1 } else { threads };

    if const { has_floats::<T>() } {
        let failure = OnceLock::new();
        by_owner(owners, len, &|own| {
            if let Err(error) = pairwise::run(input, indices, join, held, own, store, faults) {
                failure.get_or_init(|| error);
            }
        });
        return failure.into_inner().map_or(Ok(()), Err);
    }
    if threads > 1 && len * threads::count() <= items / ITEMS_PER_TOTAL {
        let gather = move |items, totals: &mut [Option<T>]| {
            let totals = &mut totals[..len];
            deliver(input, indices, items, 0..len, len, faults, |place, item| {
                match &mut totals[place] {
                    Some(total) => *total = join(*total, item),
                    empty => *empty = Some(item),
                }
            });
        };
        return with_own_totals(items, len, &gather, &add);
    }
    by_owner(owners, len, &move |own| deliver(input, indices, 0..items, own, len, faults, add));
    Ok(())
}

/// Combines a stretch of the items into totals, one for each place, which are empty at first.
type Gather<'a, T> = &'a (dyn Fn(Range<usize>, &mut [Option<T>]) + Sync);

/// Has each thread gather a stretch of the items, and then calls `add` with each place's totals, in
/// order and on one thread.
fn with_own_totals<T: Item>(
    items: usize,
    len: usize,
    gather: Gather<T>,
    add: &(dyn Fn(usize, T) + Sync),
) -> Result<()> {
    let stretches = Chunks::new(0..items, items.div_ceil(threads::count()));
    let padded = len + GAP_BYTES.div_ceil(size_of::<Option<T>>());
    let tables = vec![OnceLock::new(); stretches.count()];
    threads::in_order(stretches.count(), &|stretch| {
        tables[stretch].get_or_init(|| {
            let mut totals = try_vec(std::iter::repeat_n(None, padded))?;
            gather(stretches.range(stretch), &mut totals);
            Ok(totals)
        });
    });
    let tables = tables.into_iter().map(|table| table.into_inner().expect("each task has ended"));
    let tables = tables.collect::<Result<Vec<_>>>()?;
    Chunks::new(0..len, 1 << 10).for_each(&|places| {
        for totals in &tables {
            for (place, total) in places.clone().zip(&totals[places.clone()]) {
                if let Some(total) = *total {
                    add(place, total);
                }
            }
        }
    });
    Ok(())
}
