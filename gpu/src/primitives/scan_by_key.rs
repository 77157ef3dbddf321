//! Scans of runs, in one launch.

use upsweep_spec::Result;
use upsweep_spec::plan::{FuncPlan, OperatorPlan, SinkPlan, SourcePlan, Symbols, Value};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;
use crate::tuning::Tiling;

pub(crate) unsafe fn scan_by_key(
    mut call: Call<'_>,
    [keys, values]: [&Input; 2],
    equality: Option<&FuncPlan>,
    init: Option<&Value>,
    operator: &OperatorPlan,
    output: &SinkPlan,
) -> Result<()> {
    let (tuning, key, value) = (&call.tuning().streaming, Load::sieved(keys), Load::tiled(values));
    let weight = key.weight.max(value.weight);
    let (tiling, load) = match keys.plan {
        // A thread's keys and the one before them must fit in a word.
        SourcePlan::Packed(Symbols { bits: 1, .. }) => {
            let thread_bytes = tuning.scan.thread_bytes.min(31 * weight);
            (Tiling { thread_bytes, ..tuning.scan }, Load { weight, ..value })
        }
        _ => {
            let (shared, read) = (key.shared + value.shared, key.read + value.read);
            (tuning.scan_by_key, Load { shared, stashed: 0, read, weight })
        }
    };
    // The kernel's `Stretch`.
    let total_bytes = values.ty.alignment().max(4) + value.shared.next_multiple_of(4);

    let (mut launch, tiles) =
        shape::tiled(&mut call, "scan_by_key", tiling, load, total_bytes, keys.len)?;
    launch
        .sizes([("TEAM", 1)])
        .source("Keys", &keys.plan)
        .source("Values", &values.plan)
        .equality("Equality", equality)
        .operator("Operator", operator)
        .optional("Init", init);
    // SAFETY: the tiles cover the inputs and the output exactly.
    unsafe { launch.sink("Sink", output).run(tiles)? };
    call.finish()
}
