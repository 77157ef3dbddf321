//! Reduction of segments: one launch, and one before it if any segment is long.

use upsweep_spec::Result;
use upsweep_spec::plan::{OperatorPlan, SinkPlan, Value};

use super::{Input, shape};
use crate::call::Call;
use crate::launch::Launch;

pub(crate) unsafe fn segmented_reduce(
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
    let weight = shape::Load::tiled(input).weight;
    let strip = shape::access_items(weight);
    let rows = (tuning.segmented_reduce.thread_bytes / (strip * weight)).max(1);

    let chunks = if longest < 2 * tuning.chunk { 0 } else { input.len / tuning.chunk };
    let totals = call.scratch(chunks * shape::size(&input.ty))?;
    let bind = |launch: &mut Launch<'_, '_>| {
        launch
            .sizes([
                ("THREADS", threads),
                ("ROWS", rows),
                ("ACCESS_ITEMS", strip),
                ("CHUNK", tuning.chunk),
            ])
            .source("Source", &input.plan)
            .source("Offsets", &offsets.plan)
            .operator("Operator", operator)
            .word(segments as u64)
            .word(totals);
    };
    if chunks > 0 {
        let mut launch = call.kernel("segmented_chunks");
        bind(&mut launch);
        // SAFETY: the chunks lie within the input, and each has a place for its total.
        unsafe { launch.word(chunks as u64).run(chunks.div_ceil(threads / warp))? };
    }

    // A warp has about a chunk of items, or fewer where that would leave multiprocessors idle.
    let busy_warps = limits.multiprocessors as usize * 1024 / warp;
    let per_warp =
        (tuning.chunk / input.len.div_ceil(segments)).min(segments / busy_warps).clamp(1, warp);
    let mut launch = call.kernel("segmented_reduce");
    bind(launch.sizes([("SHORT", tuning.short_segment)]));
    launch.value("Init", init).sink("Sink", output).word(per_warp as u64);
    // SAFETY: the offsets divide the input, and the output has a place for each segment.
    unsafe { launch.run(segments.div_ceil(per_warp * threads / warp))? };
    call.finish().map(Some)
}
