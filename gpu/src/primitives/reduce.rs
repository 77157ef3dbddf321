//! Reduction, in one launch.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::OperatorPlan;

use super::tiled::{self, ItemCost};
use super::{Input, grid, spread};
use crate::bind::{Destination, Start};
use crate::call::Call;

pub(crate) unsafe fn run(
    call: &mut Call<'_>,
    input: &Input,
    init: Start<'_>,
    operator: &OperatorPlan,
    total: Destination<'_>,
) -> Result<()> {
    // No block waits for another, so there is nothing for a prefetch to hide.
    let cost = ItemCost { prefetched: 0, ..ItemCost::in_tile(input) };
    // SAFETY: the caller has checked the input.
    let input = &*unsafe { spread::stored(call, input)? };
    let tiling = tiled::tiling_for(call, input, call.tuning().streaming.reduce);
    let mut launch = tiled::kernel(call, "reduce", tiling, cost);
    launch
        .source("source", &input.plan)
        .operator("op", operator)
        .optional("init", Some(init))
        .result(input.ty, total)?;
    let tiles = tiled::bind_tiles(&mut launch, input)?;
    // SAFETY: the tiles cover the input exactly, and the destination has room for the total.
    unsafe { launch.run_with(grid(input, tiles)) }
}
