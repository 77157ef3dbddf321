//! Sorts each segment by its own length. device/sort_segments.cuh sorts those that fit in a tile,
//! and lists the others as the inputs of the levels.

use upsweep_spec::port::driver::Limits;
use upsweep_spec::port::plan::{Column, OrderPlan};
use upsweep_spec::port::{Result, SegmentLengths, Type};

use super::job::Job;
use super::levels::{self, Inputs};
use super::shape::Shape;
use crate::call::Call;
use crate::primitives::input::Input;
use crate::print::Kind;
use crate::tuning::SortTuning;

/// Returns `None`, having done nothing, unless the pairs are narrow.
pub(crate) unsafe fn segmented_sort(
    mut call: Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
    (offsets, lengths): (&Input, SegmentLengths),
) -> Result<Option<()>> {
    let (job, tuning, limits) = (Job::new(keys, values, order), &call.tuning().sort, call.limits());
    if !job.is_narrow(tuning) {
        return Ok(None);
    }
    let shape = shape_for(&job, lengths.longest(), tuning, limits);
    let segments = offsets.len - 1;
    let work = job.len + segments;
    let blocks = (limits.multiprocessors * shape.blocks) as usize;
    let max_share = tuning.segment_tiles * shape.tile_len();
    // Every block of the last wave should have work, and so the waves share it evenly.
    let waves = work.div_ceil(blocks * max_share);
    let share_len = work.div_ceil(waves * blocks).max(tuning.least_share);

    let mut launch = call.kernel("sort_segments");
    shape.define(&mut launch);
    job.bind(&mut launch);
    launch
        .ty("Offset", Type::Scalar(shape.offset))
        .constant("BLOCKS", shape.blocks)
        .source("offsets", &offsets.plan)
        .number("segments", segments)
        .number("share_len", share_len)
        .later("long_segments", Kind::Pointer)
        .later("listed", Kind::Pointer);
    let [entry_bytes, count_bytes] = launch.query(["sizeof(Extent)", "sizeof(LongSegments)"])?;
    let mut long = Inputs {
        list: 0,
        count: 0,
        items: lengths.items_in_longer(shape.tile_len()),
        unsorted: None,
    };
    if long.items > 0 {
        long.list = launch.call.scratch(long.items / shape.tile_len() * entry_bytes)?;
        long.count = launch.call.zeroed(count_bytes)?;
    }
    launch.set("long_segments", long.list).set("listed", long.count);

    // SAFETY: the offsets divide the job's items, and the list has room for every long segment.
    unsafe {
        launch.run(work.div_ceil(share_len))?;
        if long.items > 0 {
            levels::sort(&mut call, &job, long)?;
        }
    }
    call.finish().map(Some)
}

/// A short input gets small tiles, which more warps share, if its segments all fit in them.
fn shape_for(job: &Job<'_>, longest: usize, tuning: &SortTuning, limits: &Limits) -> Shape {
    let small = (job.len <= tuning.short_len).then(|| Shape::short(job, tuning, limits));
    small.filter(|it| longest <= it.tile_len()).unwrap_or_else(|| Shape::of(job, tuning, limits))
}
