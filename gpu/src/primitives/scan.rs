//! Scans, in one launch.

use upsweep_spec::Result;
use upsweep_spec::plan::{OperatorPlan, SinkPlan, Value};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

pub(crate) unsafe fn scan(
    mut call: Call<'_>,
    input: &Input,
    init: Option<&Value>,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let (tuning, load) = (&call.tuning().streaming, Load::tiled(input));
    let tiling = if load.weight == 2 { tuning.scan_halves } else { tuning.scan };
    let (mut launch, tiles) =
        shape::tiled(&mut call, "scan", tiling, load, load.shared, input.len)?;
    launch.source("Source", &input.plan).operator("Operator", operator).optional("Init", init);
    // SAFETY: the tiles cover the input and the output exactly.
    unsafe { launch.sink("Sink", output).run(tiles)? };
    call.finish()
}
