//! Merges: one launch finds where the tiles of the output start in each input, and one merges them.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{FuncPlan, SinkPlan};

use super::{Input, shape, spread};
use crate::call::Call;
use crate::launch::Launch;

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    keys: [&Input; 2],
    values: [&Input; 2],
    less: &FuncPlan,
    [key_output, value_output]: [&SinkPlan; 2],
) -> Result<Option<()>> {
    let bytes = shape::size(&keys[0].ty) + values[0].ty.size();
    let tuning = &call.tuning().toolbox;
    if bytes > tuning.most_merge_bytes {
        return Ok(None);
    }
    // SAFETY: the caller has checked the inputs.
    let [first, second] = keys.map(|keys| unsafe { spread::stored(&mut call, keys) });
    let keys = [first?, second?];
    let tiling = tuning.merge;
    // An odd count keeps neighbouring threads in different banks of shared memory.
    let items = ((tiling.thread_bytes / bytes).clamp(1, tuning.most_merge_items) - 1) | 1;
    let (threads, tile) = (tiling.threads, tiling.threads * items);
    let tiles = (keys[0].len + keys[1].len).div_ceil(tile);
    // There is a cut for each edge of a tile, and one more word, `disordered`, which says whether
    // unsorted inputs made any cut invalid.
    let cuts = call.scratch((tiles + 2) * size_of::<u64>())?;
    let disordered = cuts + ((tiles + 1) * size_of::<u64>()) as u64;
    let tally = call.counters()?;
    let bind_keys = |launch: &mut Launch<'_, '_>| {
        launch
            .source("first_keys", &keys[0].plan)
            .source("second_keys", &keys[1].plan)
            .function("less", less)
            .number("first_len", keys[0].len)
            .number("second_len", keys[1].len)
            .pointer("cuts", cuts)
            .pointer("disordered", disordered);
    };

    let mut launch = call.kernel("merge_cuts");
    bind_keys(launch.sizes([("THREADS", threads), ("TILE", tile)]));
    let [tiles_per_block] = launch.pointer("tally", tally).query(["TILES_PER_BLOCK"])?;
    // SAFETY: the searches stay within the inputs, and there is a cut for each edge of a tile.
    unsafe { launch.run(tiles.div_ceil(tiles_per_block))? };

    let blocks = tuning.blocks_by_registers(tiling, call.limits());
    let mut launch = call.kernel("merge");
    bind_keys(launch.sizes([("THREADS", threads), ("ITEMS", items), ("BLOCKS", blocks)]));
    launch
        .source("first_values", &values[0].plan)
        .source("second_values", &values[1].plan)
        .sink("key_sink", key_output)
        .sink("value_sink", value_output);
    // SAFETY: the tiles cover the outputs exactly, and the cuts are used only if they divide the
    // inputs.
    unsafe { launch.run(tiles)? };
    call.finish().map(Some)
}
