//! Binary searches, in one launch.

use upsweep_spec::port::plan::{FuncPlan, SinkPlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::{Input, shape, spread};
use crate::call::Call;

/// Which bounds of each key are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bounds {
    Lower,
    Upper,
    Both,
}

impl Bounds {
    pub(crate) fn one(upper: bool) -> Self {
        if upper { Self::Upper } else { Self::Lower }
    }
}

/// The output takes items of type `count`, or pairs of them.
pub(crate) unsafe fn run(
    mut call: Call<'_>,
    [sorted, keys]: [&Input; 2],
    less: &FuncPlan,
    bounds: Bounds,
    (output, count): (&SinkPlan, Type),
) -> Result<()> {
    // SAFETY: the caller has checked the input.
    let keys = &*unsafe { spread::stored(&mut call, keys)? };
    let tiling = call.tuning().toolbox.search;
    let items = (tiling.thread_bytes / shape::size(&keys.ty))
        .clamp(1, call.tuning().toolbox.most_search_items);
    // The leaves of the tree can reach a little past the items.
    let offset = if sorted.len < i32::MAX as usize { Scalar::U32 } else { Scalar::U64 };
    let nodes = call.tuning().toolbox.search_tree_bytes / shape::size(&keys.ty);
    let tree_levels = if shape::is_wide(&keys.ty) { 0 } else { nodes.max(1).ilog2() };
    let mut launch = call.kernel("search");
    launch
        .sizes([("THREADS", tiling.threads), ("ITEMS", items)])
        .constant("TREE_LEVELS", tree_levels)
        .constant("UPPER", bounds == Bounds::Upper)
        .constant("RANGES", bounds == Bounds::Both)
        .ty("Offset", Type::Scalar(offset))
        .ty("Count", count)
        .source("sorted", &sorted.plan)
        .source("keys", &keys.plan)
        .function("less", less)
        .sink("sink", output)
        .length("sorted_len", sorted)
        .length("len", keys);
    let tiles = keys.len.div_ceil(tiling.threads * items);
    // SAFETY: the searches stay within the sorted items, and the output has a place for each key.
    unsafe { launch.run_with(|resident| tiles.clamp(1, resident))? };
    call.finish()
}
