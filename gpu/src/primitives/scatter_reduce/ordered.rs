//! Combining items into a few places under any operator, in two launches. The scratch follows the
//! number of places and the logarithm of the length.

use upsweep_spec::port::Result;

use super::Job;
use crate::call::Call;
use crate::constants::WIDEST_ACCESS_BYTES;
use crate::primitives::shape;
use crate::print::Kind;
use crate::tuning::Tiling;

pub(super) fn suits(call: &Call<'_>, job: &Job<'_>) -> bool {
    job.places() <= slots(call, job)
}

/// How many places a warp has slots for. A slot is an item and a flag.
fn slots(call: &Call<'_>, job: &Job<'_>) -> usize {
    let tuning = &call.tuning().toolbox;
    let warps = tuning.scatter_reduce_ordered.threads / call.limits().warp as usize;
    let padding = 2 * WIDEST_ACCESS_BYTES;
    (tuning.ordered_slot_bytes / warps).saturating_sub(padding) / (shape::size(&job.input.ty) + 1)
}

pub(super) unsafe fn run(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
    let (tiling, len, places) = (tuning.scatter_reduce_ordered, job.input.len, job.places());
    let (threads, slots) = (tiling.threads, slots(call, job));
    let rows =
        (tiling.thread_bytes / shape::size(&job.input.ty)).clamp(1, tuning.most_ordered_rows);
    let tile_len = threads * tuning.ordered_items;

    // The grouping of floats depends on the number of blocks, which therefore depends only on the
    // device and the length.
    let block_bytes = tuning.ordered_slot_bytes + limits.reserved_shared_per_block;
    let by_shared = limits.shared_per_multiprocessor / block_bytes;
    // A thread holds a whole item, even one that is larger than the tiling allows for.
    let thread_bytes = tiling.thread_bytes.max(shape::size(&job.input.ty));
    let tiling = Tiling { thread_bytes, ..tiling };
    let per_multiprocessor = tuning.blocks_by_registers(tiling, limits).min(by_shared).max(1);
    let resident = per_multiprocessor * limits.multiprocessors as usize;
    let blocks = len.div_ceil(threads * tuning.most_ordered_rows).clamp(1, resident);
    let levels = len.div_ceil(blocks * tile_len).next_power_of_two().ilog2() as usize;

    let mut launch = call.kernel("scatter_reduce_ordered");
    job.bind(&mut launch);
    launch
        .sizes([("THREADS", threads), ("BLOCKS", per_multiprocessor)])
        .sizes([("ROWS", rows), ("SLOTS", slots), ("TILE", tile_len)])
        .number("places", places)
        .later("totals", Kind::Pointer)
        .later("earlier_tiles", Kind::Pointer);
    let [partial_bytes] = launch.query(["sizeof(Partial)"])?;
    let bytes = blocks * places * partial_bytes;
    let [totals, earlier_tiles] = launch.call.scratch_for_each([bytes, levels * bytes])?;
    // SAFETY: the kernel skips positions past the places, and a block has at most 2^levels tiles.
    unsafe { launch.set("totals", totals).set("earlier_tiles", earlier_tiles).run(blocks)? };
    drop(launch);

    let mut launch = call.kernel("scatter_reduce_totals");
    launch
        .sizes([("THREADS", threads)])
        .pointer("totals", totals)
        .number("per_place", blocks)
        .operator("op", job.operator)
        .source("held", &job.held.plan)
        .sink("target", job.target);
    // SAFETY: the first launch has written every total, and the target has that many places.
    unsafe { launch.run(places) }
}
