//! The one table of tile shapes. No kernel has a tuned number of its own.

use upsweep_spec::driver::Limits;

/// The shapes of tiles and the sizes at which strategies change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {}

impl Tuning {
    /// The table for a device with these limits.
    #[must_use]
    pub fn for_limits(_limits: &Limits) -> Self {
        Self {}
    }
}
