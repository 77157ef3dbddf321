//! Reduction of segments: one launch, and one before it if any segment is long.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, Value};

use super::Input;
use super::shape;
use super::tiled::ItemCost;
use crate::call::Call;
use crate::launch::Launch;

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    (offsets, longest): (&Input, usize),
    init: &Value,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<Option<()>> {
    if shape::is_wide(&input.ty) {
        return Ok(None);
    }
    let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
    let (threads, warp, segments) =
        (tuning.segmented_reduce.threads, limits.warp as usize, offsets.len - 1);
    let item_bytes = ItemCost::in_tile(input).registers;
    let access_items = shape::access_items(item_bytes);
    let rows = (tuning.segmented_reduce.thread_bytes / (access_items * item_bytes)).max(1);

    let chunks = if longest < 2 * tuning.chunk { 0 } else { input.len / tuning.chunk };
    let totals = call.scratch(chunks * shape::size(&input.ty))?;
    let bind = |launch: &mut Launch<'_, '_>| {
        launch
            .sizes([
                ("THREADS", threads),
                ("ROWS", rows),
                ("ACCESS_ITEMS", access_items),
                ("CHUNK", tuning.chunk),
            ])
            .source("source", &input.plan)
            .source("offsets", &offsets.plan)
            .operator("op", operator)
            .number("segments", segments);
    };
    if chunks > 0 {
        let mut launch = call.kernel("segmented_chunks");
        bind(launch.pointer("totals", totals).number("chunks", chunks));
        // SAFETY: the chunks lie within the input, and each has a place for its total.
        unsafe { launch.run(chunks.div_ceil(threads / warp))? };
    }

    // A warp has about a chunk of items, or fewer where that would leave multiprocessors idle.
    let busy_warps = limits.multiprocessors as usize * tuning.busy_threads / warp;
    let per_warp =
        (tuning.chunk / input.len.div_ceil(segments)).min(segments / busy_warps).clamp(1, warp);
    let mut launch = call.kernel("segmented_reduce");
    bind(launch.sizes([("SHORT", tuning.short_segment)]));
    launch
        .value("init", init)
        .sink("sink", output)
        .pointer("totals.items", totals)
        .number("per_warp", per_warp);
    // SAFETY: the offsets divide the input, and the output has a place for each segment.
    unsafe { launch.run(segments.div_ceil(per_warp * threads / warp))? };
    call.finish().map(Some)
}
