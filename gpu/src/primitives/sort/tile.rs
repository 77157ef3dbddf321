//! Sorts an input that fits in one tile, with one block and no scratch.

use upsweep_spec::port::Result;

use super::job::Job;
use super::shape::Shape;
use crate::call::Call;
use crate::tuning::SortTuning;

/// A tile that holds the whole job, if there is one.
pub(super) fn fitting(call: &Call<'_>, job: &Job<'_>) -> Option<Shape> {
    let (usual, limits) = (&job.tuning(call), call.limits());
    // If the usual tile is too short, a block that runs alone can take a whole multiprocessor.
    let threads = usual.lone_threads.min(limits.threads_per_block);
    let alone = &SortTuning { threads, blocks: 1, shared_bytes: usize::MAX, ..*usual };
    [usual, alone]
        .into_iter()
        .filter(|tuning| job.len <= (tuning.threads * tuning.items) as usize)
        .map(|tuning| Shape::of(job, tuning, limits))
        .find(|shape| job.len <= shape.tile_len())
        .map(|shape| shape.for_len(job.len))
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let mut launch = call.kernel("sort_tile");
    shape.define(&mut launch);
    job.bind(&mut launch);
    // SAFETY: the kernel touches only the job's items, which fit in its tile.
    unsafe { launch.number("len", job.len).run(1) }
}
