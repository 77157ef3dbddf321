//! Merges: one launch finds where the tiles of the output start in each input, and one merges them.

use upsweep_spec::Result;
use upsweep_spec::plan::{FuncPlan, SinkPlan};

use super::{Input, shape};
use crate::call::Call;
use crate::launch::Launch;

/// The most items for a thread, and the most bytes of a key and a value together.
const MOST_ITEMS: usize = 15;
const MOST_BYTES: usize = 64;

pub(crate) unsafe fn merge(
    mut call: Call<'_>,
    keys: [&Input; 2],
    values: [&Input; 2],
    less: &FuncPlan,
    [key_output, value_output]: [&SinkPlan; 2],
) -> Result<Option<()>> {
    let bytes = shape::size(&keys[0].ty) + values[0].ty.size();
    if bytes > MOST_BYTES {
        return Ok(None);
    }
    let tiling = call.tuning().toolbox.merge;
    // An odd count keeps neighbouring threads in different banks of shared memory.
    let items = ((tiling.thread_bytes / bytes).clamp(1, MOST_ITEMS) - 1) | 1;
    let (threads, tile) = (tiling.threads, tiling.threads * items);
    let tiles = (keys[0].len + keys[1].len).div_ceil(tile);
    let cuts = call.scratch((tiles + 2) * size_of::<u64>())?;
    let disordered = cuts + ((tiles + 1) * size_of::<u64>()) as u64;
    let tally = call.counters()?;
    let bind_keys = |launch: &mut Launch<'_, '_>| {
        launch
            .source("FirstKeys", &keys[0].plan)
            .source("SecondKeys", &keys[1].plan)
            .function("Less", less)
            .word(keys[0].len as u64)
            .word(keys[1].len as u64)
            .word(cuts)
            .word(disordered);
    };

    // Each warp has one tile fewer than it has lanes.
    let tiles_per_block = threads - threads / call.limits().warp as usize;
    let mut launch = call.kernel("merge_cuts");
    bind_keys(launch.sizes([("THREADS", threads), ("TILE", tile)]));
    // SAFETY: the searches stay within the inputs, and there is a cut for each edge of a tile.
    unsafe { launch.word(tally).run(tiles.div_ceil(tiles_per_block))? };

    let blocks = call.tuning().toolbox.blocks_by_registers(tiling, call.limits());
    let mut launch = call.kernel("merge");
    bind_keys(launch.sizes([("THREADS", threads), ("ITEMS", items), ("BLOCKS", blocks)]));
    launch
        .source("FirstValues", &values[0].plan)
        .source("SecondValues", &values[1].plan)
        .sink("KeySink", key_output)
        .sink("ValueSink", value_output);
    // SAFETY: the tiles cover the outputs exactly, and the cuts are used only if they divide the inputs.
    unsafe { launch.run(tiles)? };
    call.finish().map(Some)
}
