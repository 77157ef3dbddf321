//! Scatter with a reduction into each place, by one of two strategies.
//!
//! - With many places, the output is partitioned among tasks, as in a scatter.
//! - With few places, the output is privatised: each range of the input is reduced into a private
//!   table, and the tables are then combined.
//!
//! Either way, the items of a place are combined in input order, and floats are summed pairwise.

use std::ops::Range;

use upsweep_spec::port::{Faults, Reader, Writer};
use upsweep_spec::{Index, Item, Result};

use crate::checked::{BinaryOp, Input};
use crate::chunks::Chunks;
use crate::scatter::{Task, for_each_item, for_each_task, task_count};
use crate::scratch::{RawBuffer, Scratch};
use crate::threads;
use crate::tree::{MAX_SERIAL, has_floats};

mod pairwise;

/// Privatising needs at least this many items for each entry of the private tables, to pay for
/// clearing and combining them.
const ITEMS_PER_TOTAL: usize = 16;

/// Each private table is padded by this much, so that two tables never share a cache line.
const GAP_BYTES: usize = 128;

/// `current` and `target` are the same memory. Each place is read only by the thread that writes
/// it.
///
/// # Safety
///
/// `target` is in host memory and has as many places as `current`, which nothing else is using.
pub(crate) unsafe fn run<T: Item>(
    input: Input<impl Reader<Output = T>>,
    indices: Input<impl Reader<Output: Index>>,
    op: impl BinaryOp<T>,
    current: Input<impl Reader<Output = T>>,
    target: impl Writer<T>,
    faults: &Faults,
) -> Result<()> {
    let (items, len) = (input.len(), current.len());
    let chunks = Chunks::of::<T>(items);
    // SAFETY: each use below passes a place under `len` that belongs to the calling thread alone.
    let store = move |place, total: T| unsafe { target.write(place, &total, faults) };
    // SAFETY: as above.
    let load = move |place| unsafe { current.get_unchecked(place) };

    // Floats use a fixed number of ranges, so that their grouping does not depend on the number of
    // threads.
    let ranges = match (chunks.is_small(), const { has_floats::<T>() }) {
        (true, _) => 1,
        (false, true) => MAX_SERIAL,
        (false, false) => threads::count(),
    };
    if ranges > 1 && len * ranges <= items / ITEMS_PER_TOTAL {
        let reduce_range = move |items, totals: &mut [Option<T>]| {
            let (totals, task) = (&mut totals[..len], Task { items, places: 0..len, len });
            if const { has_floats::<T>() } {
                let keep = |place: usize, total| totals[place] = Some(total);
                return pairwise::run_dense(input, indices, task, op, |_| None, keep, faults);
            }
            for_each_item(input, indices, task, faults, |place, item| match &mut totals[place] {
                Some(total) => *total = op(*total, item),
                empty => *empty = Some(item),
            });
            Ok(())
        };
        let ranges = Chunks::new(0..items, items.div_ceil(ranges));
        let stride = len + GAP_BYTES.div_ceil(size_of::<Option<T>>());
        let mut tables = Scratch::new(ranges.count() * stride)?;
        let tables = fill_tables(&mut tables, stride, ranges, &reduce_range)?;
        Chunks::new(0..len, 1 << 10).for_each(&|places: Range<usize>| {
            for place in places {
                let mut all = None;
                for table in 0..ranges.count() {
                    all = match (all, tables[table * stride + place]) {
                        (Some(earlier), Some(total)) => Some(op(earlier, total)),
                        (earlier, None) => earlier,
                        (None, total) => total,
                    };
                }
                if let Some(total) = all {
                    store(place, op(load(place), total));
                }
            }
        });
        return Ok(());
    }

    // An output that fits in cache stays with one task. Its writes cost little more than reading
    // the indices, which every task would repeat, and tasks would share cache lines.
    let tasks = if Chunks::of::<T>(len).is_small() { 1 } else { task_count(chunks) };
    for_each_task(tasks, items, len, &move |task| {
        if const { has_floats::<T>() } {
            return pairwise::run(
                input,
                indices,
                task,
                op,
                |place| Some(load(place)),
                store,
                faults,
            );
        }
        let add = |place, item| store(place, op(load(place), item));
        for_each_item(input, indices, task, faults, add);
        Ok(())
    })
}

/// Reduces a range of the items into a private table, whose entries are all `None` at first.
type ReduceRange<'a, T> = &'a (dyn Fn(Range<usize>, &mut [Option<T>]) -> Result<()> + Sync);

/// Builds the private table of each range, in parallel. They fill `tables`, `stride` entries each.
fn fill_tables<'a, T: Item>(
    tables: &'a mut Scratch<Option<T>>,
    stride: usize,
    ranges: Chunks,
    reduce_range: ReduceRange<T>,
) -> Result<&'a [Option<T>]> {
    let len = ranges.count() * stride;
    let tables = RawBuffer::uninit(&mut tables.slots()[..len]);
    threads::try_in_order(ranges.count(), &|range| {
        let table = tables.skip(range * stride);
        // SAFETY: each range has a table of its own, which it sets before it reads.
        unsafe {
            for place in 0..stride {
                table.set(place, &None);
            }
            reduce_range(ranges.range(range), table.slice(stride))
        }
    })?;
    // SAFETY: every task has set its table, and has ended.
    Ok(unsafe { tables.slice(len) })
}
