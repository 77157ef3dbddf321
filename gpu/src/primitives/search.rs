//! Binary searches, in one launch.

use upsweep_spec::port::plan::{FuncPlan, SinkPlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::{Input, grid, shape, spread};
use crate::call::Call;

/// The output takes items of type `count`.
pub(crate) unsafe fn run(
    mut call: Call<'_>,
    [sorted, keys]: [&Input; 2],
    less: &FuncPlan,
    upper: bool,
    (output, count): (&SinkPlan, Type),
) -> Result<()> {
    // SAFETY: the caller has checked the input.
    let keys = &*unsafe { spread::stored(&mut call, keys)? };
    let tiling = call.tuning().toolbox.search;
    let items = (tiling.thread_bytes / shape::size(&keys.ty))
        .clamp(1, call.tuning().toolbox.most_search_items);
    let offset = if sorted.len < u32::MAX as usize { Scalar::U32 } else { Scalar::U64 };
    let mut launch = call.kernel("search");
    launch
        .sizes([("THREADS", tiling.threads), ("ITEMS", items)])
        .constant("UPPER", upper)
        .ty("Offset", Type::Scalar(offset))
        .ty("Count", count)
        .source("sorted", &sorted.plan)
        .source("keys", &keys.plan)
        .function("less", less)
        .sink("sink", output)
        .length("sorted_len", sorted)
        .length("len", keys);
    // SAFETY: the searches stay within the sorted items, and the output has a place for each key.
    unsafe { launch.run_with(grid(keys, keys.len.div_ceil(tiling.threads * items)))? };
    call.finish()
}
