//! Reduction, in one launch.

use upsweep_spec::Result;
use upsweep_spec::plan::{OperatorPlan, Value};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

/// Leaves the result as the call's answer.
pub(crate) unsafe fn reduce(
    call: &mut Call<'_>,
    input: &Input,
    init: &Value,
    operator: &OperatorPlan,
) -> Result<()> {
    // No block waits for another, so there is nothing for a prefetch to hide.
    let (tiling, load) = (call.tuning().streaming.reduce, Load { read: 0, ..Load::tiled(input) });
    let (mut launch, tiles) = shape::tiled(call, "reduce", tiling, load, load.shared, input.len)?;
    launch
        .source("Source", &input.plan)
        .operator("Operator", operator)
        .value("Init", init)
        .result(input.ty)?;
    // SAFETY: the tiles cover the input exactly, and the answer has room for any accumulator.
    unsafe { launch.run(tiles) }
}
