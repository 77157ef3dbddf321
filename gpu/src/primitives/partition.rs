//! Partition, in one launch.

use upsweep_spec::plan::{FuncPlan, SinkPlan};
use upsweep_spec::{Element, Result};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

pub(crate) unsafe fn partition(
    mut call: Call<'_>,
    input: &Input,
    keep: &FuncPlan,
    [kept, rest]: [&SinkPlan; 2],
    capacities: [usize; 2],
) -> Result<Option<usize>> {
    if shape::is_wide(&input.ty) {
        return Ok(None);
    }
    let (tiling, load) = (call.tuning().streaming.partition, Load::tiled(input));
    let (mut launch, tiles) =
        shape::tiled(&mut call, "partition", tiling, load, size_of::<u64>(), input.len)?;
    launch
        .sizes([("TEAM", 1)])
        .source("Source", &input.plan)
        .function("Keep", keep)
        .sink("KeptSink", kept)
        .sink("RestSink", rest)
        .bytes(bytemuck::bytes_of(&capacities))
        .result(u64::TYPE)?;
    // SAFETY: the tiles cover the input exactly, and nothing is written past a capacity.
    unsafe { launch.run(tiles)? };
    call.finish_with_count().map(Some)
}
