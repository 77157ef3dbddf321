//! Combining items with atomics, in one launch.

use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::Job;
use super::cache::Cache;
use crate::call::Call;
use crate::launch::Launch;
use crate::primitives::grid_stride::{GridStride, MAX_ITEMS_PER_BLOCK};

/// Whether scatter/atomic.cuh has this operator for the items of this target.
pub(super) fn suits(operator: &OperatorPlan, target: &SinkPlan) -> bool {
    use OperatorPlan::{Add, BitAnd, BitOr, Fields, Max, Min};
    match (operator, target) {
        (Add | Min | Max | BitAnd | BitOr, SinkPlan::Column(column)) => {
            matches!(column.ty, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64))
        }
        (Fields(operators), SinkPlan::Unzip(targets)) => {
            operators.iter().zip(targets).all(|(operator, target)| suits(operator, target))
        }
        _ => false,
    }
}

/// Every place gets a slot in shared memory if a few blocks have room for them all, and there are
/// enough items to repay clearing and adding up the slots. Otherwise the slots are a cache.
pub(super) unsafe fn run(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
    let room = (limits.shared_per_block / slot_bytes(job)).saturating_sub(limits.warp as usize);
    let has_room = job.places() <= tuning.most_place_ranges * room;
    // SAFETY: the caller's promises are the same.
    unsafe {
        if has_room && job.input.len >= job.places() * tuning.items_per_place {
            with_slot_for_each_place(call, job)
        } else {
            with_cache(call, job)
        }
    }
}

unsafe fn with_slot_for_each_place(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
    let (len, places, warp) = (job.input.len, job.places(), limits.warp as usize);
    // A warp's worth of the slots are spare ones.
    let (tiling, bytes) = if (places + warp) * slot_bytes(job) <= tuning.slot_bytes {
        (tuning.scatter_reduce, tuning.slot_bytes)
    } else {
        (tuning.scatter_reduce_alone, limits.shared_per_block)
    };
    let slots = bytes / slot_bytes(job);
    let ranges = places.div_ceil(slots - warp);
    let copies = ((slots - warp) / places).clamp(1, warp);

    // A share must have enough items to repay its slots, and too few to overflow a 32-bit count.
    let grid = GridStride::new(call, tiling, job.register_bytes(), bytes, len);
    let shares = (grid.blocks / ranges)
        .min(len / (places * tuning.items_per_place))
        .max(len.div_ceil(MAX_ITEMS_PER_BLOCK));

    let mut launch = kernel(call, "scatter_reduce", job);
    launch
        .sizes(grid.sizes())
        .sizes([("SLOTS", slots)])
        .number("places", places as u32)
        .number("copy_bits", copies.ilog2())
        .number("ranges", ranges as u32)
        .number("range_len", places.div_ceil(ranges) as u32);
    // SAFETY: the kernel skips positions past the places, and a range's copies fit in the slots.
    unsafe { launch.run(shares * ranges) }
}

unsafe fn with_cache(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    let place = if job.places() <= u32::MAX as usize { Scalar::U32 } else { Scalar::U64 };
    let cache = Cache::new(call, job, place.size(), slot_bytes(job));
    let mut launch = kernel(call, "scatter_reduce_cached", job);
    cache.define(&mut launch);
    launch.ty("Place", Type::Scalar(place)).number("places", job.places());
    // SAFETY: the kernel skips positions past the places.
    unsafe { launch.run(cache.blocks) }
}

/// Starts to bind either kernel.
fn kernel<'c, 'a>(call: &'c mut Call<'a>, name: &'static str, job: &Job<'_>) -> Launch<'c, 'a> {
    let mut launch = call.kernel(name);
    job.bind(&mut launch);
    launch.constant("COUNTS", counts(job)).sink("target", job.target);
    launch
}

/// Whether every item adds the same number, so that it is enough to count them.
fn counts(job: &Job<'_>) -> bool {
    matches!((&job.input.plan, job.operator), (SourcePlan::Constant(_), OperatorPlan::Add))
}

fn slot_bytes(job: &Job<'_>) -> usize {
    if counts(job) { size_of::<u32>() } else { job.input.ty.size() }
}
