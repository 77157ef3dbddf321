//! `HostDeviceVec` on simulated devices, whose traces show every byte that moves.

mod machine;
mod model;
mod scenarios;

use upsweep::driver::Driver;
use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Sim};

/// A simulated device and a backend on it. It has no pool, so the trace shows each allocation.
fn simulated(capacity: usize) -> (Sim, Gpu) {
    let sim = Sim::new(Config { capacity, ..Config::default() }).unwrap();
    let options = Options { pool_bytes: 0, ..Options::for_limits(&sim.limits()) };
    (sim.clone(), Gpu::with_options(sim, options))
}
