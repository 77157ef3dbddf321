//! The one table of tile shapes. No kernel has a tuned number of its own.

use upsweep_spec::driver::Limits;

mod sort;
mod streaming;
mod toolbox;

pub use sort::SortTuning;
pub use streaming::{Streaming, Tiling};
pub use toolbox::Toolbox;

/// The shapes of tiles and the sizes at which strategies change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// For the primitives that pass over their input once.
    pub streaming: Streaming,
    /// For the sort.
    pub sort: SortTuning,
    /// For the primitives beyond the core.
    pub toolbox: Toolbox,
}

impl Tuning {
    /// The table for a device with these limits.
    #[must_use]
    pub fn for_limits(limits: &Limits) -> Self {
        Self {
            streaming: Streaming::for_limits(limits),
            sort: SortTuning::for_limits(limits),
            toolbox: Toolbox::for_limits(limits),
        }
    }

    /// The table behind [`Options::with_small_tiles`](crate::Options::with_small_tiles), for a test
    /// that needs to read its numbers or to change one.
    #[must_use]
    pub fn small_tiles(limits: &Limits) -> Self {
        Self {
            streaming: Streaming::small_tiles(limits),
            sort: SortTuning::small_tiles(limits),
            toolbox: Toolbox::small_tiles(limits),
        }
    }
}

/// The largest block of whole warps that has at most `wanted` threads and that the device can run.
fn block_threads(wanted: u32, limits: &Limits) -> u32 {
    (wanted.min(limits.threads_per_block) / limits.warp).max(1) * limits.warp
}

/// The threads of a block with small tiles. Two warps are the fewest that need a block's barriers.
fn small_block_threads(limits: &Limits) -> u32 {
    block_threads(2 * limits.warp, limits)
}
