//! Scatters: one launch for items of one word, and two for others.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, SinkPlan, SourcePlan, Value};

use super::shape;
use super::{Input, grid};
use crate::call::Call;

pub(crate) unsafe fn run(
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

    // Each item first scatters its own index, to claim its place. The claims need no clearing,
    // because one is read only where some item has written it.
    let zero = if input.len <= 1 << 32 { Value::of(&0u32) } else { Value::of(&0u64) };
    let claims = Column { ty: zero.ty, address: call.scratch(places * zero.ty.size())? };
    let (len, device_len) = (input.len, input.device_len.clone());
    let numbers = Input { ty: zero.ty, plan: SourcePlan::Counting(zero), len, device_len };
    // SAFETY: there is a claim for each place.
    unsafe { scatter_words(&mut call, &numbers, positions, &SinkPlan::Column(claims), places)? };

    let (threads, team) = (call.tuning().streaming.copy.threads, shape::team(&call, input));
    let mut launch = call.kernel("scatter_claimed");
    launch
        .sizes([("THREADS", threads), ("TEAM", team)])
        .ty("Claim", claims.ty)
        .source("source", &input.plan)
        .source("positions", positions)
        .sink("sink", output)
        .pointer("claims", claims.address)
        .length("len", input)
        .number("places", places);
    // SAFETY: the kernel skips items past the length, and positions past the places.
    unsafe { launch.run_with(grid(input, len.div_ceil(threads / team)))? };
    call.finish()
}

/// Whether the sink takes an item in one store, so that colliding items cannot be mixed. The
/// contract lets colliding symbols of a packed sink mix.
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
    let item_bytes =
        shape::source_register_bytes(&input.plan) + shape::source_register_bytes(positions);
    let items =
        (tiling.thread_bytes / item_bytes).clamp(1, call.tuning().streaming.most_scatter_items);
    let mut launch = call.kernel("scatter");
    launch
        .may_fault()
        .sizes([("THREADS", tiling.threads), ("ITEMS", items)])
        .source("source", &input.plan)
        .source("positions", positions)
        .sink("sink", output)
        .length("len", input)
        .number("places", places);
    // SAFETY: the kernel skips items past the length, and positions past the places.
    unsafe { launch.run_with(grid(input, input.len.div_ceil(tiling.threads * items))) }
}
