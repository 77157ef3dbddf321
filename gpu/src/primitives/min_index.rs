//! The position of the least key, in one launch.

use upsweep_spec::Result;
use upsweep_spec::plan::FuncPlan;

use super::sweep::Sweep;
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
    let sweep = Sweep::new(&call, call.tuning().toolbox.min_index, weight, 0, keys.len);
    // The kernel's `Best`.
    let total_bytes = size_of::<u64>() + shape::size(&keys.ty).next_multiple_of(8);
    let board = call.board(sweep.blocks, total_bytes)?;
    let mut launch = call.kernel("min_index");
    launch
        .sizes(sweep.sizes())
        .bytes(bytemuck::bytes_of(&board))
        .word(keys.len as u64)
        .source("Source", &keys.plan)
        .function("Less", less)
        .answer(size_of::<u64>())?;
    // SAFETY: the kernel reads only keys below the length, and the board has room for each block.
    unsafe { launch.run(sweep.blocks)? };
    call.finish_with_count().map(Some)
}
