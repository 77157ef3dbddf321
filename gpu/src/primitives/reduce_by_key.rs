//! Reduction of runs, in one launch.

use upsweep_spec::plan::{FuncPlan, OperatorPlan, SinkPlan, SourcePlan};
use upsweep_spec::{Element, Result};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

pub(crate) unsafe fn reduce_by_key(
    mut call: Call<'_>,
    [keys, values]: [&Input; 2],
    equality: Option<&FuncPlan>,
    operator: &OperatorPlan,
    [key_output, value_output]: [&SinkPlan; 2],
    capacity: usize,
) -> Result<usize> {
    let tuning = &call.tuning().streaming;
    let (key, value) = (Load::sieved(keys), Load::tiled(values));
    let (tiling, shared, read) = match values.plan {
        SourcePlan::Constant(_) => (tuning.run_lengths, key.shared.max(value.shared), key.read),
        _ => (tuning.reduce_by_key, key.shared + value.shared, key.read + value.read),
    };
    let stashed = key.shared + value.shared;
    let load = Load { shared, stashed, read, weight: key.weight.max(value.weight) };
    // The kernel's `Stretch<u64>`.
    let total_bytes = size_of::<u64>() + value.shared.next_multiple_of(8);

    let team = shape::team(&call, keys);
    let (mut launch, tiles) =
        shape::tiled(&mut call, "reduce_by_key", tiling, load, total_bytes, keys.len)?;
    launch
        .sizes([("TEAM", team)])
        .source("Keys", &keys.plan)
        .source("Values", &values.plan)
        .equality("Equality", equality)
        .operator("Operator", operator)
        .sink("KeySink", key_output)
        .sink("ValueSink", value_output)
        // The kernel adds one to it.
        .word(capacity.min(keys.len) as u64)
        .result(u64::TYPE)?;
    // SAFETY: the tiles cover the inputs exactly, and nothing is written past the capacity.
    unsafe { launch.run_with(|resident| resident.min(tiles))? };
    call.finish_with_count()
}
