//! Copies, which with their sources also fill, transform, gather and unpack.

use upsweep_spec::Result;
use upsweep_spec::plan::{SinkPlan, SourcePlan};

use super::{Input, shape};
use crate::call::Call;

/// The most items for a thread. More would only take longer to compile.
const MOST_ITEMS: usize = 32;

pub(crate) unsafe fn copy(mut call: Call<'_>, input: &Input, output: &SinkPlan) -> Result<()> {
    if let (SourcePlan::Column(from), SinkPlan::Column(to)) = (&input.plan, output) {
        let bytes = input.len * input.ty.size();
        // SAFETY: both columns have that many bytes, and only a map reads its own output.
        return unsafe { call.gpu.0.memory.copy(to.address, from.address, bytes) };
    }
    let tiling = call.tuning().streaming.copy;
    let (mut launch, tile);
    if shape::is_wide(&input.ty) {
        let team = shape::team(&call, input);
        (launch, tile) = (call.kernel("copy_wide"), tiling.threads / team);
        launch.sizes([("TEAM", team)]);
    } else {
        let weight = shape::source_weight(&input.plan).max(shape::sink_weight(output));
        let strip = shape::strip(weight);
        let items = strip * ((tiling.thread_bytes / weight).min(MOST_ITEMS) / strip).max(1);
        (launch, tile) = (call.kernel("copy"), tiling.threads * items);
        launch.sizes([("ITEMS", items), ("STRIP", strip)]);
    }
    launch
        .sizes([("THREADS", tiling.threads)])
        .source("Source", &input.plan)
        .sink("Sink", output)
        .word(input.len as u64);
    // SAFETY: the kernel touches only items and places below the length.
    unsafe { launch.run(input.len.div_ceil(tile))? };
    call.finish()
}
