//! Items combined into the places that indices name.
//!
//! Many places are shared among owners, as in a scatter. For a few, the items are cut into
//! stretches, each with totals of its own. Either way, the items of a place keep their order, and
//! those with floats are summed pairwise.

use std::ops::Range;
use std::sync::OnceLock;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Faults, Index, Item, Result};

use crate::checked::{Input, Join};
use crate::chunks::Chunks;
use crate::scatter::{Share, by_owner, deliver, owners};
use crate::scratch::try_vec;
use crate::threads;
use crate::tree::{SERIAL, has_floats};

mod pairwise;

/// A total of a stretch's own pays for its setting up and merging with this many items.
const ITEMS_PER_TOTAL: usize = 16;

/// The totals of stretches are this far apart, so that they share no cache line.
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
    let chunks = Chunks::of::<T>(items);
    // SAFETY: each use below passes a place under `len` that belongs to the calling thread alone.
    let store = move |place, total: T| unsafe { target.write(place, &total, faults) };
    // SAFETY: as above.
    let load = move |place| unsafe { held.get_unchecked(place) };

    // The grouping of floats must not show how many threads there are.
    let stretches = match (chunks.are_few(), const { has_floats::<T>() }) {
        (true, _) => 1,
        (false, true) => SERIAL,
        (false, false) => threads::count(),
    };
    if stretches > 1 && len * stretches <= items / ITEMS_PER_TOTAL {
        let gather = move |items, totals: &mut [Option<T>]| {
            let (totals, share) = (&mut totals[..len], Share { items, places: 0..len, len });
            if const { has_floats::<T>() } {
                let keep = |place: usize, total| totals[place] = Some(total);
                return pairwise::run(input, indices, share, join, |_| None, keep, faults);
            }
            deliver(input, indices, share, faults, |place, item| match &mut totals[place] {
                Some(total) => *total = join(*total, item),
                empty => *empty = Some(item),
            });
            Ok(())
        };
        let tables = gather_all(Chunks::new(0..items, items.div_ceil(stretches)), len, &gather)?;
        Chunks::new(0..len, 1 << 10).for_each(&|places| {
            for place in places {
                if let Some(total) = tables.iter().filter_map(|totals| totals[place]).reduce(join) {
                    store(place, join(load(place), total));
                }
            }
        });
        return Ok(());
    }

    // Places that fit a cache take little longer to write than the indices take to read, and their
    // owners would share cache lines.
    let owners = if Chunks::of::<T>(len).are_few() { 1 } else { owners(chunks) };
    let failure = &OnceLock::new();
    by_owner(owners, items, len, &move |share| {
        if const { !has_floats::<T>() } {
            let add = |place, item| store(place, join(load(place), item));
            return deliver(input, indices, share, faults, add);
        }
        let first = |place| Some(load(place));
        if let Err(error) = pairwise::run(input, indices, share, join, first, store, faults) {
            failure.get_or_init(|| error);
        }
    });
    failure.get().cloned().map_or(Ok(()), Err)
}

/// Combines a stretch of the items into totals, one for each place, which are empty at first.
type Gather<'a, T> = &'a (dyn Fn(Range<usize>, &mut [Option<T>]) -> Result<()> + Sync);

/// The totals of each stretch, at each of `len` places.
fn gather_all<T: Item>(
    stretches: Chunks,
    len: usize,
    gather: Gather<T>,
) -> Result<Vec<Vec<Option<T>>>> {
    let padded = len + GAP_BYTES.div_ceil(size_of::<Option<T>>());
    let tables = vec![OnceLock::new(); stretches.count()];
    threads::in_order(stretches.count(), &|stretch| {
        tables[stretch].get_or_init(|| {
            let mut totals = try_vec(std::iter::repeat_n(None, padded))?;
            gather(stretches.range(stretch), &mut totals).map(|()| totals)
        });
    });
    tables.into_iter().map(|table| table.into_inner().expect("each task has ended")).collect()
}
