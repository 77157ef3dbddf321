//! Reduction of runs, in one launch.

use upsweep_spec::port::plan::{FuncPlan, OperatorPlan, SinkPlan, SourcePlan};
use upsweep_spec::{Element, Result};

use super::tiled::{self, ItemCost};
use super::{Input, spread};
use crate::bind::Destination;
use crate::call::Call;

/// Counts the runs, and writes the first `capacity` of them. With no `equality`, keys are
/// compared by the built-in one.
pub(crate) unsafe fn run(
    call: &mut Call<'_>,
    [keys, values]: [&Input; 2],
    equality: Option<&FuncPlan>,
    operator: &OperatorPlan,
    [key_output, value_output]: [&SinkPlan; 2],
    capacity: usize,
    count: Destination<'_>,
) -> Result<()> {
    let tuning = &call.tuning().streaming;
    let (key, value) = (ItemCost::in_tile_input(keys), ItemCost::in_tile(values));
    let both = key.beside(value).with_deferral();
    let (tiling, cost) = match values.plan {
        // Constant values are never loaded, and their totals reuse the memory of the keys.
        SourcePlan::Constant(_) => {
            let shared = key.shared.max(value.shared);
            (tuning.run_lengths, ItemCost { shared, prefetched: key.prefetched, ..both })
        }
        _ => (tuning.reduce_by_key, both),
    };

    let tiling = spread::resident_tiling(call, &[keys, values], tiling);
    // SAFETY: the caller has checked the inputs.
    let (keys, values) = &unsafe { (spread::stored(call, keys)?, spread::stored(call, values)?) };
    let tiling = tiled::tiling_for(call, values, tiling);
    let mut launch = tiled::kernel(call, "reduce_by_key", tiling, cost);
    launch
        .source("keys", &keys.plan)
        .source("values", &values.plan)
        .equality("equality", equality)
        .operator("op", operator)
        .sink("key_sink", key_output)
        .sink("value_sink", value_output)
        // The kernel adds one to the capacity, which must not overflow.
        .number("capacity", capacity.min(keys.len))
        .result(u64::TYPE, count)?;
    let tiles = tiled::bind_tiles(&mut launch, keys)?;
    // SAFETY: the tiles cover the inputs exactly, and nothing is written past the capacity.
    unsafe { launch.run_with(|resident| tiles.clamp(1, resident)) }
}
