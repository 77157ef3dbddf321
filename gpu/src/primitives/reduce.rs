//! Reduction, in one launch.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{OperatorPlan, Value};

use super::input::Input;
use super::tiled::{self, ItemCost};
use crate::call::Call;

/// Leaves the result as the call's host result.
pub(crate) unsafe fn run(
    call: &mut Call<'_>,
    input: &Input,
    init: &Value,
    operator: &OperatorPlan,
) -> Result<()> {
    // No block waits for another, so there is nothing for a prefetch to hide.
    let cost = ItemCost { prefetched: 0, ..ItemCost::in_tile(input) };
    let mut launch = tiled::kernel(call, "reduce", call.tuning().streaming.reduce, cost);
    launch
        .source("source", &input.plan)
        .operator("op", operator)
        .value("init", init)
        .result(input.ty)?;
    let tiles = tiled::bind_tiles(&mut launch, input.len)?;
    // SAFETY: the tiles cover the input exactly, and the host result has room for any accumulator.
    unsafe { launch.run(tiles) }
}
