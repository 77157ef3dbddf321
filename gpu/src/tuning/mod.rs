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
}
