//! The position of the least key, in one launch.

use upsweep_spec::port::plan::FuncPlan;
use upsweep_spec::{Element, Result};

use super::Input;
use super::grid_stride::GridStride;
use super::tiled::ItemCost;
use super::{look_back, shape, spread};
use crate::bind::Destination;
use crate::call::Call;

pub(crate) unsafe fn run(
    call: &mut Call<'_>,
    keys: &Input,
    less: &FuncPlan,
    position: Destination<'_>,
) -> Result<Option<()>> {
    if shape::is_wide(&keys.ty) {
        return Ok(None);
    }
    // SAFETY: the caller has checked the input.
    let keys = &*unsafe { spread::stored(call, keys)? };
    let item_bytes = ItemCost::in_tile(keys).registers;
    let tiling = call.tuning().toolbox.min_index;
    let grid = GridStride::new(call, tiling, item_bytes, 0, keys.len);
    let recent_groups = look_back::recent_groups(call, tiling.threads);
    let mut launch = call.kernel("min_index");
    launch
        .sizes(grid.sizes())
        .sizes([("RECENT_GROUPS", recent_groups)])
        .number("len", keys.len)
        .source("source", &keys.plan)
        .function("less", less)
        .result(u64::TYPE, position)?;
    // To the look-back, each block is one tile.
    look_back::bind_status(&mut launch, grid.blocks, "1")?;
    // SAFETY: the kernel reads only keys below the length, and the status has room for each block.
    unsafe { launch.run(grid.blocks).map(Some) }
}
