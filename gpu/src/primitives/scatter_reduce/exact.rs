//! Adding floats into many places, in two launches. The first sums them exactly in fixed point, so
//! the order of its atomics cannot show in the result. The second rounds the sums.

use upsweep_spec::port::plan::OperatorPlan;
use upsweep_spec::port::{Address, Result, Scalar, Type};

use super::Job;
use super::cache::Cache;
use crate::call::Call;
use crate::constants::{EXACT_LEN_BITS, EXACT_PLACE_BITS, F32_LIMBS, F64_LIMBS};
use crate::launch::Launch;
use crate::primitives::shape;

/// A long accumulator is wide, so a sort is the better way where the places have few items each.
pub(super) fn suits(call: &Call<'_>, job: &Job<'_>) -> bool {
    let (tuning, ty) = (&call.tuning().toolbox, job.input.ty);
    let is_float = matches!(ty, Type::Scalar(Scalar::F32 | Scalar::F64));
    let most_places =
        (tuning.most_exact_target_bytes / shape::size(&ty)).min(1 << EXACT_PLACE_BITS);
    let room = job.input.len.saturating_mul(tuning.exact_bytes_per_item);
    matches!(job.operator, OperatorPlan::Add)
        && is_float
        && job.input.len <= 1 << EXACT_LEN_BITS
        && job.places() <= most_places
        && limb_bytes(job) <= room.max(tuning.least_exact_bytes)
}

fn limb_bytes(job: &Job<'_>) -> usize {
    let limbs = if job.input.ty == Type::Scalar(Scalar::F32) { F32_LIMBS } else { F64_LIMBS };
    job.places() * limbs * size_of::<u64>()
}

/// The bytes of the limbs, then the flags of each place, and then the `FixedPoint`.
pub(super) fn scratch_bytes(job: &Job<'_>) -> usize {
    limb_bytes(job) + (job.places() + 1) * size_of::<u32>()
}

/// # Safety
///
/// As for the whole call, and `scratch` has [`scratch_bytes`] bytes.
pub(super) unsafe fn run(call: &mut Call<'_>, job: &Job<'_>, scratch: Address) -> Result<()> {
    let bind_sums = |launch: &mut Launch<'_, '_>| {
        let flags = scratch + limb_bytes(job) as Address;
        launch
            .ty("Float", job.input.ty)
            .pointer("sums.limbs", scratch)
            .pointer("sums.flags", flags)
            .pointer("sums.point", flags + (job.places() * size_of::<u32>()) as Address)
            .number("sums.places", job.places());
    };
    // SAFETY: the caller gives that many bytes.
    unsafe { call.gpu.0.memory.zero(scratch, scratch_bytes(job))? };

    // A total has a limb for each 32 bits of a float.
    let cache = Cache::new(call, job, size_of::<u32>(), 2 * job.input.ty.size());
    let mut launch = call.kernel("scatter_reduce_exact");
    job.bind_entries(&mut launch);
    bind_sums(&mut launch);
    cache.define(&mut launch);
    // SAFETY: the kernel skips positions past the places, and the scratch has all of their limbs.
    unsafe { launch.run(cache.blocks)? };
    drop(launch);

    let threads = call.tuning().streaming.copy.threads;
    let mut launch = call.kernel("scatter_reduce_round");
    bind_sums(&mut launch);
    launch.sizes([("THREADS", threads)]).source("held", &job.held.plan).sink("target", job.target);
    // SAFETY: the target has that many places.
    unsafe { launch.run(job.places().div_ceil(threads)) }
}
