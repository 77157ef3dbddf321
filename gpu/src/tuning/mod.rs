//! The tuning table: every number that was chosen by timing. Those that the hardware fixes are in
//! [`Limits`].

use upsweep_spec::port::driver::Limits;

mod sort;
mod streaming;
mod tiling;
mod toolbox;
mod top_k;

pub use sort::SortTuning;
pub use streaming::Streaming;
pub use tiling::Tiling;
pub use toolbox::Toolbox;
pub use top_k::TopKTuning;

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
    /// For `top_k` and `segmented_top_k`.
    pub top_k: TopKTuning,
}

impl Tuning {
    /// The table for a device with these limits.
    #[must_use]
    pub fn for_limits(limits: &Limits) -> Self {
        Self {
            streaming: Streaming::for_limits(limits),
            sort: SortTuning::for_limits(limits),
            toolbox: Toolbox::for_limits(limits),
            top_k: TopKTuning::for_limits(limits),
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
            top_k: TopKTuning::small_tiles(limits),
        }
    }
}
