//! The one table of tile shapes. No kernel has a tuned number of its own.

use upsweep_spec::driver::Limits;

mod sort;
mod streaming;

pub use sort::SortTuning;
pub use streaming::{Streaming, Tiling};

/// The shapes of tiles and the sizes at which strategies change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// For the primitives that pass over their input once.
    pub streaming: Streaming,
    /// For the sort.
    pub sort: SortTuning,
}

impl Tuning {
    /// The table for a device with these limits.
    #[must_use]
    pub fn for_limits(limits: &Limits) -> Self {
        Self { streaming: Streaming::for_limits(limits), sort: SortTuning::for_limits(limits) }
    }
}
