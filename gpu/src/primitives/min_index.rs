//! The position of the least key, in one launch.

use upsweep_spec::plan::FuncPlan;
use upsweep_spec::{Element, Result};

use super::grid_stride::GridStride;
use super::{Input, shape};
use crate::call::Call;

pub(crate) unsafe fn min_index(
    mut call: Call<'_>,
    keys: &Input,
    less: &FuncPlan,
) -> Result<Option<usize>> {
    if shape::is_wide(&keys.ty) {
        return Ok(None);
    }
    let weight = shape::Load::tiled(keys).weight;
    let grid = GridStride::new(&call, call.tuning().toolbox.min_index, weight, 0, keys.len);
    // The kernel's `Best`.
    let total_bytes = size_of::<u64>() + shape::size(&keys.ty).next_multiple_of(8);
    let status = call.tile_status((grid.blocks * 2) * total_bytes.div_ceil(4) * 8)?;
    let board =
        [status.counters(), status.words(), u64::from(status.epoch()) << 32 | grid.blocks as u64];
    let mut launch = call.kernel("min_index");
    launch
        .sizes(grid.sizes())
        .bytes(bytemuck::bytes_of(&board))
        .word(keys.len as u64)
        .source("Source", &keys.plan)
        .function("Less", less)
        .result(u64::TYPE)?;
    // SAFETY: the kernel reads only keys below the length, and the board has room for each block.
    unsafe { launch.run(grid.blocks)? };
    call.finish_with_count().map(Some)
}
