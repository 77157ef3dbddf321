//! Items combined into the places that indices name.
//!
//! Many places are shared among owners, as in a scatter. For a few, each thread takes a stretch of
//! the items and keeps totals of its own. Either way, the items of a place keep their order.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;
use upsweep_spec::{Index, Item, Operator, Result};

use crate::chunks::{Chunks, has_floats};
use crate::scatter::{by_owner, deliver, owners};
use crate::scratch::{Places, Scratch};
use crate::{threads, watching};

/// A total of a thread's own pays for its setting up and merging with this many items.
const ITEMS_PER_TOTAL: usize = 16;

/// Threads' totals are this far apart, so that they share no cache line.
const GAP_BYTES: usize = 128;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<T: Item>(
    input: impl Reader<Output = T>,
    indices: impl Reader<Output: Index>,
    operator: impl Operator<T>,
    target: Slots<impl Reader<Output = T>, impl Writer<T>>,
) -> Result<()> {
    let (items, len) = (input.length(), target.reader.length());
    let owners = owners(Chunks::of::<T>(items));
    // SAFETY: all are checked, and the inputs have one length. `deliver` gives only places that are
    // in range, and each of those has one owner, or a total for each thread.
    watching(|faults| unsafe {
        let place = move |i| indices.read(i, faults).position() as usize;
        let add = move |place, item: &T| {
            let total = operator.apply(&target.reader.read(place, faults), item, faults);
            target.writer.write(place, &total, faults);
        };
        // The grouping of floats would show how many threads kept totals.
        if const { !has_floats(T::ITEM_TYPE) }
            && owners > 1
            && len * threads::count() <= items / ITEMS_PER_TOTAL
        {
            let gather = move |items, totals: Places<Option<T>>| {
                deliver(items, place, 0..len, len, faults, |i, place| {
                    let item = input.read(i, faults);
                    match &mut totals.slice(len)[place] {
                        Some(total) => *total = operator.apply(total, &item, faults),
                        empty => *empty = Some(item),
                    }
                });
            };
            return with_own_totals(items, len, &gather, &add);
        }
        // Places that fit a cache take little longer to write than the indices take to read, and
        // their owners would share cache lines.
        by_owner(if Chunks::of::<T>(len).are_few() { 1 } else { owners }, len, &move |own| {
            deliver(0..items, place, own, len, faults, |i, place| {
                add(place, &input.read(i, faults))
            });
        });
        Ok(())
    })
}

/// Combines a stretch of the items into totals, one for each place, which are empty at first.
type Gather<'a, T> = &'a (dyn Fn(Range<usize>, Places<Option<T>>) + Sync);

/// Has each thread gather a stretch of the items, and then calls `add` with each place's totals, in
/// order and on one thread.
fn with_own_totals<T: Item>(
    items: usize,
    len: usize,
    gather: Gather<T>,
    add: &(dyn Fn(usize, &T) + Sync),
) -> Result<()> {
    let stretches = Chunks::new(0..items, items.div_ceil(threads::count()));
    let stride = len + GAP_BYTES.div_ceil(size_of::<Option<T>>());
    let scratch = Scratch::new(stretches.count() * stride)?;
    let totals = scratch.places();
    // SAFETY: each stretch sets totals of its own, which are read once all have ended.
    unsafe {
        threads::in_order(stretches.count(), &|stretch| {
            let own = totals.skip(stretch * stride);
            (0..len).for_each(|place| own.set(place, &None));
            gather(stretches.range(stretch), own);
        });
        Chunks::new(0..len, 1 << 10).for_each(&|places| {
            for stretch in 0..stretches.count() {
                for place in places.clone() {
                    if let Some(total) = totals.get(stretch * stride + place) {
                        add(place, total);
                    }
                }
            }
        });
    }
    Ok(())
}
