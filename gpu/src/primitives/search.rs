//! Binary searches, in one launch.

use upsweep_spec::plan::{FuncPlan, SinkPlan};
use upsweep_spec::{Result, Scalar, Type};

use super::{Input, shape};
use crate::call::Call;

/// The most searches for a thread.
const MOST_ITEMS: usize = 4;

/// The output takes items of type `count`.
pub(crate) unsafe fn search(
    mut call: Call<'_>,
    [sorted, keys]: [&Input; 2],
    less: &FuncPlan,
    upper: bool,
    (output, count): (&SinkPlan, Type),
) -> Result<()> {
    let tiling = call.tuning().toolbox.search;
    let items = (tiling.thread_bytes / shape::size(&keys.ty)).clamp(1, MOST_ITEMS);
    let offset = if sorted.len < u32::MAX as usize { Scalar::U32 } else { Scalar::U64 };
    let mut launch = call.kernel("search");
    launch
        .sizes([("THREADS", tiling.threads), ("ITEMS", items)])
        .constant("UPPER", upper)
        .ty("Offset", Type::Scalar(offset))
        .ty("Count", count)
        .source("Sorted", &sorted.plan)
        .source("Keys", &keys.plan)
        .function("Less", less)
        .sink("Sink", output)
        .word(sorted.len as u64)
        .word(keys.len as u64);
    // SAFETY: the searches stay within the sorted items, and the output has a place for each key.
    unsafe { launch.run(keys.len.div_ceil(tiling.threads * items))? };
    call.finish()
}
