//! What the self-checking examples share.

use std::time::Instant;

use upsweep::Result;
use upsweep::prelude::*;

/// Runs `work` three times, and prints the device and the last time. With an empty cache, the first
/// two runs wait for the compiler.
pub(crate) fn timed<T>(dev: &Device, what: &str, mut work: impl FnMut() -> Result<T>) -> Result<T> {
    work()?;
    work()?;
    dev.synchronize()?;
    let start = Instant::now();
    let result = work()?;
    dev.synchronize()?;
    println!("{what} on {dev}: {:.2?}", start.elapsed());
    Ok(result)
}

#[cfg(test)]
pub(crate) fn test_devices() -> [Device; 2] {
    let sim = upsweep_sim::Sim::new(upsweep_sim::Config::default()).unwrap();
    [Device::cpu(), upsweep::gpu::Gpu::new(sim).into()]
}
