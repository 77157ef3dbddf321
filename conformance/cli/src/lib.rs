//! The conformance suite on each backend that upsweep ships. The command and the workspace's tests
//! both start here, so that the suite is compiled for each backend only once.

mod cuda;
mod options;
mod selection;
mod simulation;

pub use cuda::Cuda;
pub use selection::{across_real_tiles, simulated_suites};
pub use simulation::{Simulation, Tiles};
use upsweep_conformance::Suite;
use upsweep_cpu::Cpu;
use upsweep_spec::Reference;

/// The suite on the reference backend.
#[must_use]
pub fn reference() -> Suite {
    Suite::new("reference", || Ok(Reference::new()))
}

/// The suite on the CPU backend.
#[must_use]
pub fn cpu() -> Suite {
    Suite::new("cpu", || Ok(Cpu::new()))
}
