//! The sort, in five strategies:
//!
//! - `tile`: an input that fits in shared memory is sorted there by one block.
//! - `levels`: a longer one is split by its leading bits, or by splitters, until its parts do.
//! - `digits`: many keys of two bytes take one pass for each.
//! - `bytes`: many single bytes with no values are counted.
//! - `wide`: wide elements stay where they are while narrow labels are sorted in their place.
//!
//! Each changes the input in a single launch, so a failure before it leaves the pairs as they were.

use upsweep_spec::Result;
use upsweep_spec::plan::{Column, OrderPlan};

use super::Input;
use crate::call::Call;
use crate::tuning::SortTuning;

mod bytes;
mod digits;
mod levels;
mod order;
mod rows;
mod segments;
mod shape;
mod table;
mod tile;
mod wide;

use order::Order;
pub(crate) use segments::segmented_sort;
use shape::Shape;
use table::Table;

pub(crate) unsafe fn sort(
    mut call: Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
) -> Result<()> {
    let job = Job {
        keys: Table::of(&keys.plan),
        values: Table::Fields(values.iter().copied().map(Table::Column).collect()),
        order: Order { plan: order, key: keys.ty, labels: None },
        len: keys.len,
    };
    // SAFETY: the tables are the caller's targets, which have `len` items each.
    unsafe { run(&mut call, &job, keys)? };
    call.finish()
}

/// Tables of `len` items each, which nothing else is using, and the order for them.
struct Job<'a> {
    keys: Table,
    values: Table,
    order: Order<'a>,
    len: usize,
}

impl Job<'_> {
    /// The sort's table, with the tile for keys of this length.
    fn tuning(&self, call: &Call<'_>) -> SortTuning {
        let table = &call.tuning().sort;
        match self.order.bytes() {
            1 | 2 => SortTuning {
                threads: table.short_key_threads,
                items: table.short_key_items,
                bins: table.short_key_bins,
                ..*table
            },
            _ => table.clone(),
        }
    }
}

/// Chooses the strategy.
unsafe fn run(call: &mut Call<'_>, job: &Job<'_>, keys: &Input) -> Result<()> {
    // SAFETY: each strategy needs only that the job is what its type says.
    unsafe {
        let tuning = &call.tuning().sort;
        let (key, value) = (job.keys.bytes(), job.values.bytes());
        let too_wide = key > tuning.narrow_key || value > tuning.narrow_value;
        if too_wide || (key > wide::LABEL_KEY_BYTES && tile::fitting(call, job).is_none()) {
            return wide::sort(call, job, &keys.plan, run_narrow);
        }
        run_narrow(call, job)
    }
}

unsafe fn run_narrow(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    // SAFETY: as in `run`, and each shape is the job's.
    unsafe {
        if let Some(shape) = tile::fitting(call, job) {
            return tile::sort(call, job, shape);
        }
        let shape = Shape::of(job, &job.tuning(call), call.limits());
        if let Some((keys, flip)) = bytes::suits(job) {
            bytes::sort(call, job, keys, flip)
        } else if digits::suits(job, shape) {
            digits::sort(call, job, shape)
        } else {
            levels::sort(call, job, shape)
        }
    }
}
