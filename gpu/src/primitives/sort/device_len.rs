//! Sorts the start of a target, as far as a length on the device says.

use upsweep_spec::port::plan::{Column, OrderPlan};
use upsweep_spec::port::{Result, Type};

use super::job::Job;
use super::levels::{self, Inputs};
use super::shape::Shape;
use crate::call::Call;
use crate::primitives::Input;
use crate::print::Kind;

/// Returns `None`, having done nothing, unless the pairs are narrow.
pub(crate) unsafe fn sort_to_device_len(
    mut call: Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
) -> Result<Option<()>> {
    let (job, tuning) = (Job::new(keys, values, order), &call.tuning().sort);
    if !job.is_narrow(tuning) {
        return Ok(None);
    }
    let offset = Shape::of(&job, tuning, call.limits()).offset;
    let count = call.scratch(size_of::<u32>())?;

    let mut launch = call.kernel("sort_input");
    launch.ty("Offset", Type::Scalar(offset)).length("len", keys).pointer("input_count", count);
    let [entry_bytes] = launch.later("input", Kind::Pointer).query(["sizeof(Extent)"])?;
    let list = launch.call.scratch(entry_bytes)?;
    // SAFETY: the list has room for one input, which is no longer than the job.
    unsafe {
        launch.set("input", list).run(1)?;
        drop(launch);
        if job.len > 1 {
            levels::sort(&mut call, &job, Inputs { list, count, items: job.len, unsorted: None })?;
        }
    }
    call.finish().map(Some)
}
