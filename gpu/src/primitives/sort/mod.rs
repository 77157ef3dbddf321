//! The sort. kernels/sort/README.md has the design.
//!
//! `narrow` sorts pairs that a tile can hold whole. `wide` sorts any others through a narrow sort
//! of something that stands for them, and `segmented` gives a narrow sort its segments.
//!
//! Every launch that writes to the input leaves a permutation of its pairs, so a failure between
//! launches loses none.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, OrderPlan};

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
mod wide;

pub(crate) use device_len::sort_to_device_len;
use job::Job;
pub(crate) use segmented::segmented_sort;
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
