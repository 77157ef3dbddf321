//! Scans, in one launch.

use upsweep_spec::port::plan::{OperatorPlan, SinkPlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::tiled::{self, ItemCost};
use super::{Input, grid, spread};
use crate::bind::Start;
use crate::call::Call;

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    init: Option<Start<'_>>,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let (tuning, cost) = (&call.tuning().streaming, ItemCost::in_tile(input));
    let is_16_bit_function = matches!(input.ty, Type::Scalar(Scalar::U16 | Scalar::I16))
        && matches!(operator, OperatorPlan::Func(_));
    let tiling = match cost.registers {
        2 if is_16_bit_function => tuning.scan_16_bit_function,
        2 => tuning.scan_halves,
        _ => tuning.scan,
    };
    // SAFETY: the caller has checked the input.
    let input = &*unsafe { spread::stored(&mut call, input)? };
    let tiling = tiled::tiling_for(&call, input, tiling);
    let mut launch = tiled::kernel(&mut call, "scan", tiling, cost);
    launch
        .source("source", &input.plan)
        .operator("op", operator)
        .optional("init", init)
        .sink("sink", output);
    let tiles = tiled::bind_tiles(&mut launch, input)?;
    // SAFETY: the tiles cover the input and the output exactly.
    unsafe { launch.run_with(grid(input, tiles))? };
    call.finish()
}
