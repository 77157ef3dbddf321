//! The positions of a few items, in one launch.

use upsweep_spec::plan::{FuncPlan, SinkPlan};
use upsweep_spec::{Element, Result};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

pub(crate) unsafe fn positions(
    mut call: Call<'_>,
    input: &Input,
    keep: &FuncPlan,
    output: &SinkPlan,
    capacity: usize,
) -> Result<usize> {
    let (tiling, load) = (call.tuning().streaming.partition, Load::sieved(input));
    let (mut launch, tiles) =
        shape::tiled(&mut call, "positions", tiling, load, size_of::<u64>(), input.len)?;
    launch
        .sizes([("TEAM", 1)])
        .source("Source", &input.plan)
        .function("Keep", keep)
        .sink("Sink", output)
        .word(capacity as u64)
        .result(u64::TYPE)?;
    // SAFETY: the tiles cover the input exactly, and nothing is written past the capacity.
    unsafe { launch.run(tiles)? };
    call.finish_with_count()
}
