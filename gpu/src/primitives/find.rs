//! The position of the first flag that is set, in one launch.

use upsweep_spec::{Element, Result};

use super::grid_stride::GridStride;
use super::{Input, shape};
use crate::bind::Destination;
use crate::call::Call;

/// The position is `usize::MAX` if no flag is set.
pub(crate) unsafe fn run(
    call: &mut Call<'_>,
    flags: &Input,
    position: Destination<'_>,
) -> Result<()> {
    let item_bytes = shape::source_register_bytes(&flags.plan);
    let grid = GridStride::new(call, call.tuning().toolbox.find, item_bytes, 0, flags.len);
    let progress = call.counters()?;
    let mut launch = call.kernel("find");
    launch
        .sizes(grid.sizes())
        .length("len", flags)
        .source("source", &flags.plan)
        .pointer("progress", progress)
        .result(u64::TYPE, position)?;
    // SAFETY: the kernel reads only flags below the length, and leaves the counters zeroed.
    unsafe { launch.run(grid.blocks.max(1)) }
}
