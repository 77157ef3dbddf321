//! Scatters: one launch for items of one word, and two for others.

use upsweep_spec::Result;
use upsweep_spec::plan::{Column, SinkPlan, SourcePlan, Value};

use super::{Input, shape};
use crate::call::Call;

pub(crate) unsafe fn scatter(
    mut call: Call<'_>,
    input: &Input,
    positions: &SourcePlan,
    output: &SinkPlan,
    places: usize,
) -> Result<()> {
    if lands_whole(output) {
        // SAFETY: the caller's promises are the same.
        unsafe { scatter_words(&mut call, input, positions, output, places)? };
        return call.finish();
    }

    // Items race for their places with one word each. A claim is read only where one was written.
    let zero = if input.len <= 1 << 32 { Value::of(&0u32) } else { Value::of(&0u64) };
    let claims = Column { ty: zero.ty, address: call.scratch(places * zero.ty.size())? };
    let numbers = Input { ty: zero.ty, plan: SourcePlan::Counting(zero), len: input.len };
    // SAFETY: there is a claim for each place.
    unsafe { scatter_words(&mut call, &numbers, positions, &SinkPlan::Column(claims), places)? };

    let (threads, team) = (call.tuning().streaming.copy.threads, shape::team(&call, input));
    let mut launch = call.kernel("scatter_claimed");
    launch
        .sizes([("THREADS", threads), ("TEAM", team)])
        .ty("Claim", claims.ty)
        .source("Source", &input.plan)
        .source("Positions", positions)
        .sink("Sink", output)
        .word(claims.address)
        .word(input.len as u64)
        .word(places as u64);
    // SAFETY: the kernel skips items past the length, and positions past the places.
    unsafe { launch.run(input.len.div_ceil(threads / team))? };
    call.finish()
}

/// Whether colliding writes leave what the contract allows, with no help.
fn lands_whole(output: &SinkPlan) -> bool {
    match output {
        SinkPlan::Column(Column { ty, address }) => {
            matches!(ty.size(), 1 | 2 | 4 | 8) && address.is_multiple_of(ty.size() as u64)
        }
        SinkPlan::Packed(_) => true,
        _ => false,
    }
}

/// A scatter into a sink that [`lands_whole`].
unsafe fn scatter_words(
    call: &mut Call<'_>,
    input: &Input,
    positions: &SourcePlan,
    output: &SinkPlan,
    places: usize,
) -> Result<()> {
    let tiling = call.tuning().streaming.copy;
    let weight =
        shape::source_register_bytes(&input.plan) + shape::source_register_bytes(positions);
    let items = (tiling.thread_bytes / weight).clamp(1, 8);
    let mut launch = call.kernel("scatter");
    launch
        .may_fault()
        .sizes([("THREADS", tiling.threads), ("ITEMS", items)])
        .source("Source", &input.plan)
        .source("Positions", positions)
        .sink("Sink", output)
        .word(input.len as u64)
        .word(places as u64);
    // SAFETY: the kernel skips items past the length, and positions past the places.
    unsafe { launch.run(input.len.div_ceil(tiling.threads * items)) }
}
