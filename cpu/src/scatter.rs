//! Scatter, partitioned by destination.
//!
//! Each task owns one range of the output. It reads all the indices, and writes only the items that
//! land in its range. Reading the indices sequentially costs little beside the random writes, and a
//! place that is named twice is never written by two threads.

use std::ops::Range;

use upsweep_spec::port::{Fault, Faults, Reader, Writer};
use upsweep_spec::{Index, Result};

use crate::checked::Input;
use crate::chunks::Chunks;
use crate::flag_mask::{FlagMask, batches};
use crate::threads;

/// Every task reads all the indices, so beyond this many the extra reads cost more than dividing
/// the writes saves.
const MAX_TASKS: usize = 16;

/// # Safety
///
/// `output` is in host memory and has `len` places, which nothing else is using.
pub(crate) unsafe fn run<R: Reader>(
    input: Input<R>,
    indices: Input<impl Reader<Output: Index>>,
    output: impl Writer<R::Output>,
    len: usize,
    faults: &Faults,
) -> Result<()> {
    for_each_task(
        task_count(Chunks::of::<R::Output>(input.len())),
        input.len(),
        len,
        &move |task| {
            for_each_item(input, indices, task, faults, |place, item| {
                // SAFETY: `for_each_item` gives only places that this task owns, which are below
                // `len`.
                unsafe { output.write(place, &item, faults) }
            });
            Ok(())
        },
    )
}

/// The number of tasks to divide the output among, when scattering `items`.
pub(crate) fn task_count(items: Chunks) -> usize {
    if items.is_small() { 1 } else { threads::count().min(MAX_TASKS) }
}

/// The work of one task: those of `items` whose index is in `places`. The whole output has `len`
/// places.
pub(crate) struct Task {
    pub(crate) items: Range<usize>,
    pub(crate) places: Range<usize>,
    pub(crate) len: usize,
}

/// Divides the `len` places into `tasks` ranges, and calls `work` in parallel with a task for each.
pub(crate) fn for_each_task(
    tasks: usize,
    items: usize,
    len: usize,
    work: &(dyn Fn(Task) -> Result<()> + Sync),
) -> Result<()> {
    threads::try_in_order(tasks, &|task| {
        let places = len * task / tasks..len * (task + 1) / tasks;
        work(Task { items: 0..items, places, len })
    })
}

/// Calls `put` with the place and the value of each item of a task, in input order. The task that
/// owns the last place also raises the faults for indices that are out of range.
#[inline(always)]
pub(crate) fn for_each_item<R: Reader, I: Index>(
    input: Input<R>,
    indices: Input<impl Reader<Output = I>>,
    Task { items, places: owned, len }: Task,
    faults: &Faults,
    mut put: impl FnMut(usize, R::Output),
) {
    let (input, indices) = (input.up_to(items.end), indices.up_to(items.end));
    // `visit` must be called only with indices in `items`.
    let mut visit = |i, owned: Range<usize>| {
        // SAFETY: both inputs reach to the end of `items`.
        let place = unsafe { indices.get_unchecked(i) }.position() as usize;
        if owned.contains(&place) {
            // SAFETY: as above.
            put(place, unsafe { input.get_unchecked(i) });
        } else if place >= len {
            faults.raise(Fault::Index { index: place as u64, len: len as u64 });
        }
    };
    if owned == (0..len) {
        // Unrolling by four makes the loop overhead small.
        let rest = items.end - items.len() % 4;
        for first in (items.start..rest).step_by(4) {
            for offset in 0..4 {
                visit(first + offset, 0..len);
            }
        }
        for i in rest..items.end {
            visit(i, 0..len);
        }
        return;
    }
    for batch in batches(items) {
        for i in owned_by(indices, batch, owned.clone(), len) {
            visit(i, owned.clone());
        }
    }
}

/// The indices of a batch that belong to the task with these places.
#[inline]
fn owned_by<I: Index>(
    indices: Input<impl Reader<Output = I>>,
    batch: Range<usize>,
    Range { start, end }: Range<usize>,
    len: usize,
) -> FlagMask {
    FlagMask::of(indices, batch, |index| {
        let place = index.position() as usize;
        (place >= start) & ((place < end) | (end == len))
    })
}
