//! Chooses among the strategies that move the pairs themselves.

use upsweep_spec::port::Result;

use super::job::Job;
use super::shape::Shape;
use super::{counting, levels, onesweep, tile};
use crate::call::Call;

/// `one_tile` is what [`tile::fitting`] gives for the job.
pub(super) unsafe fn sort(
    call: &mut Call<'_>,
    job: &Job<'_>,
    one_tile: Option<Shape>,
) -> Result<()> {
    // SAFETY: each strategy needs only what `Job` promises, and a shape that was made for the job.
    unsafe {
        if let Some(shape) = one_tile {
            return tile::sort(call, job, shape);
        }
        if let Some(bytes) = counting::lone_bytes(job) {
            return counting::sort(call, job, bytes);
        }
        let shape = Shape::of(job, &job.tuning(call), call.limits());
        if onesweep::suits(job, shape) {
            onesweep::sort(call, job, shape)
        } else {
            levels::sort(call, job, shape)
        }
    }
}
