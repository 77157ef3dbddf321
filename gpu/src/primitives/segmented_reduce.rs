//! Reduction of segments: one launch, and one before it if any segment is long.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, Value};

use super::tiled::ItemCost;
use super::{Input, shape, spread};
use crate::call::Call;
use crate::launch::Launch;

/// The items must not be wide.
pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    (offsets, longest): (&Input, usize),
    init: &Value,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
    let (threads, warp, segments) =
        (tuning.segmented_reduce.threads, limits.warp as usize, offsets.len - 1);
    let item_bytes = ItemCost::in_tile(input).registers;
    let access_items = shape::access_items(item_bytes);
    let rows = (tuning.segmented_reduce.thread_bytes / (access_items * item_bytes)).max(1);

    let (window_bytes, most_share) = if shape::gathers(&input.plan) {
        (tuning.gather_window_bytes, tuning.most_gather_share)
    } else {
        (tuning.window_bytes, tuning.most_share)
    };
    // SAFETY: the caller has checked the input.
    let input = &*unsafe { spread::stored(&mut call, input)? };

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

    // A warp's share shrinks where it would leave multiprocessors idle.
    let busy_warps = limits.multiprocessors as usize * tuning.busy_threads / warp;
    let work = input.len + segments;
    let share_len = (work / busy_warps).max(tuning.least_share).min(most_share);
    // If no segment is far longer than the mean, equal numbers of them make shares that are even
    // enough.
    let segments_per_share = (share_len / work.div_ceil(segments)).max(1);
    let by_segments = longest * segments_per_share <= tuning.most_imbalance * share_len;
    let (work, share_len) =
        if by_segments { (segments, segments_per_share) } else { (work, share_len) };
    let blocks = tuning.blocks_by_registers(tuning.segmented_reduce, limits);
    let window = (window_bytes / shape::size(&input.ty)).clamp(1, tuning.most_window_items);
    let mut launch = call.kernel("segmented_reduce");
    bind(launch.sizes([("BLOCKS", blocks), ("WINDOW", window), ("SHORT", tuning.short_segment)]));
    launch
        .value("init", init)
        .sink("sink", output)
        .pointer("totals.items", totals)
        .number("share_len", share_len as u32)
        .number("by_segments", u32::from(by_segments));
    // SAFETY: the offsets divide the input, and the output has a place for each segment.
    unsafe { launch.run(work.div_ceil(share_len * threads / warp))? };
    call.finish()
}
