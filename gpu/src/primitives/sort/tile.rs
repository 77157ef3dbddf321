//! Sorts an input that fits in one tile, with one block and no scratch.

use upsweep_spec::Result;

use super::{Job, Shape};
use crate::call::Call;

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let shape = shape.for_len(job.len);
    let mut launch = call.kernel("sort_tile");
    shape.bind(&mut launch, job);
    // SAFETY: the kernel touches only the job's items.
    unsafe { launch.word(job.len as u64).run(1) }
}
