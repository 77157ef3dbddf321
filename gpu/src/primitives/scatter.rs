//! Scatters: one launch for items of one word, and two for others.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, SinkPlan, SourcePlan, Value};

use super::{Input, cost, grid, shape, spread};
use crate::call::Call;

/// Where each item of a scatter goes.
#[derive(Clone, Copy)]
pub(crate) struct Destinations<'a> {
    pub(crate) positions: &'a Input,
    /// A `bool` for each item, which is false if it is to be skipped.
    pub(crate) keep: Option<&'a SourcePlan>,
}

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    destinations: Destinations<'_>,
    output: &SinkPlan,
    places: usize,
) -> Result<()> {
    // SAFETY: the caller's promises are the same.
    unsafe {
        if lands_whole(output) {
            scatter_words(&mut call, input, destinations, output, places)?;
        } else {
            scatter_with_claims(&mut call, input, destinations, output, places)?;
        }
    }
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
    Destinations { positions, keep }: Destinations<'_>,
    output: &SinkPlan,
    places: usize,
) -> Result<()> {
    let tuning = &call.tuning().streaming;
    let sources = || [Some(&input.plan), Some(&positions.plan), keep].into_iter().flatten();
    let item_bytes: usize = sources().map(shape::source_register_bytes).sum();
    let items = if spread::is_worthwhile(call, input.len, sources().map(cost::of_source).sum()) {
        1
    } else {
        (tuning.copy.thread_bytes / item_bytes).clamp(1, tuning.most_scatter_items)
    };
    let mut launch = call.kernel("scatter");
    launch
        .may_fault()
        .sizes([("THREADS", tuning.copy.threads), ("ITEMS", items)])
        .source("source", &input.plan)
        .source("positions", &positions.plan)
        .flags("keep", keep)
        .sink("sink", output)
        .length("len", input)
        .number("places", places);
    // SAFETY: the kernel skips items past the length, and positions past the places.
    unsafe { launch.run_with(grid(input, input.len.div_ceil(tuning.copy.threads * items))) }
}

/// Each item first scatters its own number, to claim its place.
unsafe fn scatter_with_claims(
    call: &mut Call<'_>,
    input: &Input,
    destinations: Destinations<'_>,
    output: &SinkPlan,
    places: usize,
) -> Result<()> {
    let tuning = &call.tuning().streaming;
    let by_place =
        input.device_len.is_none() && (1..=input.len * tuning.places_per_item).contains(&places);

    // Going by item, a claim is read only where some item has written it, and needs no clearing.
    let one = if input.len < 1 << 32 { Value::of(&1u32) } else { Value::of(&1u64) };
    let bytes = places * one.ty.size();
    let address = if by_place { call.zeroed(bytes)? } else { call.scratch(bytes)? };
    let claims = Column { ty: one.ty, address };
    let (len, device_len) = (input.len, input.device_len.clone());
    let numbers = Input { ty: one.ty, plan: SourcePlan::Counting(one), len, device_len };
    // SAFETY: there is a claim for each place.
    unsafe { scatter_words(call, &numbers, destinations, &SinkPlan::Column(claims), places)? };

    let mut launch = call.kernel("scatter_claimed");
    launch
        .sizes([("THREADS", tuning.copy.threads)])
        .constant("BY_PLACE", by_place)
        .ty("Claim", claims.ty)
        .source("source", &input.plan)
        .source("positions", &destinations.positions.plan)
        .flags("keep", destinations.keep)
        .sink("sink", output)
        .pointer("claims", claims.address)
        .length("len", input)
        .number("places", places);
    let [tile_len] = launch.query(["TILE"])?;
    let tiles = if by_place { places } else { len }.div_ceil(tile_len);
    // SAFETY: the kernel skips items past the length, and positions past the places.
    unsafe { launch.run_with(grid(input, tiles)) }
}
