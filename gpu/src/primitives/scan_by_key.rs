//! Scans of runs, in one launch.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{FuncPlan, OperatorPlan, SinkPlan, SourcePlan, Symbols};

use super::tiled::{self, ItemCost};
use super::{Input, grid, spread};
use crate::bind::Start;
use crate::call::Call;
use crate::constants::MOST_BIT_KEYS_PER_THREAD;
use crate::tuning::Tiling;

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    [keys, values]: [&Input; 2],
    equality: Option<&FuncPlan>,
    init: Option<Start<'_>>,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let (tuning, value) = (&call.tuning().streaming, ItemCost::in_tile(values));
    let both = ItemCost::in_tile_input(keys).beside(value);
    let (tiling, cost) = match keys.plan {
        // Keys of one bit need no shared memory, since a thread holds all of its own in one word.
        SourcePlan::Packed(Symbols { bits: 1, .. }) => {
            let registers = both.registers;
            let thread_bytes = tuning.scan.thread_bytes.min(MOST_BIT_KEYS_PER_THREAD * registers);
            (Tiling { thread_bytes, ..tuning.scan }, ItemCost { registers, ..value })
        }
        _ => (tuning.scan_by_key, both),
    };

    // SAFETY: the caller has checked the inputs.
    let (keys, values) =
        &unsafe { (spread::stored(&mut call, keys)?, spread::stored(&mut call, values)?) };
    let tiling = tiled::tiling_for(&call, values, tiling);
    let mut launch = tiled::kernel(&mut call, "scan_by_key", tiling, cost);
    launch
        .source("keys", &keys.plan)
        .source("values", &values.plan)
        .equality("equality", equality)
        .operator("op", operator)
        .optional("init", init)
        .sink("sink", output);
    let tiles = tiled::bind_tiles(&mut launch, keys)?;
    // SAFETY: the tiles cover the inputs and the output exactly.
    unsafe { launch.run_with(grid(keys, tiles))? };
    call.finish()
}
