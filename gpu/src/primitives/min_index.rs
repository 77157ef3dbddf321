//! The position of the least key, in one launch.

use upsweep_spec::port::plan::FuncPlan;
use upsweep_spec::{Element, Result};

use super::grid_stride::GridStride;
use super::input::Input;
use super::tiled::ItemCost;
use super::{look_back, shape};
use crate::call::Call;

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    keys: &Input,
    less: &FuncPlan,
) -> Result<Option<usize>> {
    if shape::is_wide(&keys.ty) {
        return Ok(None);
    }
    let item_bytes = ItemCost::in_tile(keys).registers;
    let tiling = call.tuning().toolbox.min_index;
    let grid = GridStride::new(&call, tiling, item_bytes, 0, keys.len);
    let recent_groups = look_back::recent_groups(&call, tiling.threads);
    let mut launch = call.kernel("min_index");
    launch
        .sizes(grid.sizes())
        .sizes([("RECENT_GROUPS", recent_groups)])
        .number("len", keys.len)
        .source("source", &keys.plan)
        .function("less", less)
        .result(u64::TYPE)?;
    // To the look-back, each block is one tile.
    look_back::bind_status(&mut launch, grid.blocks, "1")?;
    // SAFETY: the kernel reads only keys below the length, and the status has room for each block.
    unsafe { launch.run(grid.blocks)? };
    call.finish_with_count().map(Some)
}
