//! The sort. kernels/sort/README.md has the design.
//!
//! `narrow` sorts pairs that a tile can hold whole. `wide` sorts any others through a narrow sort
//! of something that stands for them, and `segmented` gives a narrow sort its segments.
//!
//! Every launch that writes to the input leaves a permutation of its pairs, so a failure between
//! launches loses none.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, OrderPlan, SourcePlan};

use crate::call::Call;
use crate::primitives::input::Input;

mod budget;
mod counting;
mod device_len;
mod enumeration;
mod histogram;
mod job;
mod levels;
mod merge;
mod narrow;
mod onesweep;
pub(super) mod order;
mod rows;
mod segmented;
mod shape;
mod table;
mod unsorted;
mod wide;

pub(crate) use device_len::sort_to_device_len;
use job::Job;
use levels::Inputs;
use narrow::Sort;
pub(crate) use segmented::segmented_sort;
use unsorted::Unsorted;
pub(crate) use wide::argsort;

pub(crate) unsafe fn sort(
    mut call: Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
) -> Result<()> {
    let job = Job::new(keys, values, order);
    // SAFETY: the tables are the caller's targets, which have `len` items each.
    unsafe {
        if narrow::suits(&job, &call.tuning().sort) {
            narrow::sort(&mut call, &job)?;
        } else {
            wide::sort(&mut call, &job)?;
        }
    }
    call.finish()
}

/// Sorts the pairs of `sources` into the targets `keys` and `values`. It does nothing, and returns
/// `None`, unless the levels can read them where they lie. Any other sort needs a copy first.
pub(crate) unsafe fn sorted(
    mut call: Call<'_>,
    sources: &[SourcePlan; 2],
    keys: &Input,
    values: &SourcePlan,
    order: &OrderPlan,
) -> Result<Option<()>> {
    let job = Job::new(keys, &values.columns(), order);
    let Some(unsorted) = Unsorted::new(sources.each_ref(), [&keys.plan, values]) else {
        return Ok(None);
    };
    if !job.is_narrow(&call.tuning().sort) || !matches!(Sort::of(&call, &job), Sort::Levels) {
        return Ok(None);
    }
    let inputs = Inputs { unsorted: Some(&unsorted), ..Inputs::whole(&job) };
    // SAFETY: the sources and the targets have `len` items each.
    unsafe { levels::sort(&mut call, &job, inputs)? };
    call.finish().map(Some)
}
