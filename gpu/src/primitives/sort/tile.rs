//! Sorts an input that fits in one tile, with one block and no scratch.

use upsweep_spec::Result;

use super::{Job, Shape};
use crate::call::Call;
use crate::tuning::SortTuning;

/// A tile that holds the job, if there is one. A block that is alone can have a whole multiprocessor.
pub(super) fn fitting(call: &Call<'_>, job: &Job<'_>) -> Option<Shape> {
    let (tuning, limits) = (&job.tuning(call), call.limits());
    let threads = tuning.lone_threads.min(limits.threads_per_block);
    let alone = SortTuning { threads, blocks: 1, shared_bytes: usize::MAX, ..*tuning };
    let tunings =
        [tuning, &alone].into_iter().filter(|t| job.len <= (t.threads * t.items) as usize);
    let mut shapes = tunings.map(|tuning| Shape::of(job, tuning, limits));
    Some(shapes.find(|shape| job.len <= shape.tile())?.for_len(job.len))
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let mut launch = call.kernel("sort_tile");
    shape.bind(&mut launch, job);
    // SAFETY: the kernel touches only the job's items.
    unsafe { launch.word(job.len as u64).run(1) }
}
