//! Options that the suites on real and on simulated GPUs share.

use upsweep_gpu::Options;
use upsweep_spec::port::driver::Driver;

/// The settings that make each buffer an allocation of its own, where a checker sees the most.
pub(crate) fn unpooled(driver: &impl Driver) -> Options {
    Options { pool_bytes: 0, ..Options::for_limits(&driver.limits()) }
}
