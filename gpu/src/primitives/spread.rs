//! Spreads a costly function over the whole device.
//!
//! Tiles are sized for memory, so a short input fills only a few blocks, whose threads each have
//! dozens of items. That is no way to run a function that takes far longer than a load does.

use std::borrow::Cow;

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, SinkPlan, SourcePlan};

use super::{Input, copy, cost, shape};
use crate::call::Call;
use crate::tuning::Tiling;

/// Whether `len` items, with this many instructions each, should have a thread each.
pub(super) fn is_worthwhile(call: &Call<'_>, len: usize, instructions: usize) -> bool {
    let tuning = &call.tuning().streaming;
    instructions >= tuning.costly_instructions && len <= tuning.spread_len
}

/// The tiling for a kernel whose few blocks stay resident. A costly source gets smaller tiles, and
/// so more warps to compute it with.
pub(super) fn resident_tiling(call: &Call<'_>, inputs: &[&Input], usual: Tiling) -> Tiling {
    let tuning = &call.tuning().streaming;
    let instructions: usize = inputs.iter().map(|input| cost::of_source(&input.plan)).sum();
    if instructions < tuning.costly_instructions {
        return usual;
    }
    Tiling { thread_bytes: usual.thread_bytes.min(tuning.costly_thread_bytes), ..usual }
}

/// `input` itself, or a copy in scratch if it is costly and short. The copy computes it with a
/// thread for each item.
///
/// The caller must shape its tiles by the original, so that floats are grouped alike at any length.
///
/// # Safety
///
/// The input is checked.
pub(super) unsafe fn stored<'a>(call: &mut Call<'_>, input: &'a Input) -> Result<Cow<'a, Input>> {
    // The limit is on words, which bounds the scratch.
    let words = input.len.saturating_mul(shape::size(&input.ty).div_ceil(size_of::<u64>()));
    if input.len == 0 || !is_worthwhile(call, words, cost::of_source(&input.plan)) {
        return Ok(Cow::Borrowed(input));
    }
    let column =
        Column { ty: input.ty, address: call.scratch(input.len * shape::size(&input.ty))? };
    // SAFETY: the scratch has a place for each item.
    unsafe { copy::queue(call, input, &SinkPlan::Column(column))? };
    Ok(Cow::Owned(Input { plan: SourcePlan::Column(column), ..input.clone() }))
}
