//! A simulated device that runs and checks GPU kernels on the CPU.
//!
//! [`Sim`] is a [`Driver`](upsweep_spec::driver::Driver). It builds a kernel with the host's C++
//! compiler, runs each GPU thread as a coroutine under a seeded scheduler, and checks every access
//! to shared and global memory. The first mistake becomes a [`Finding`], and the device is lost.
//!
//! The example `find_a_race` runs a kernel of its own from start to finish.

mod check;
mod compiler;
mod config;
mod coverage;
mod device;
mod finding;
mod heap;
mod idle;
mod mapped;
mod module;
mod object;
mod origin;
mod position;
mod queue;
mod run;
mod span;
mod trace;

pub use config::{Config, Policy, Profile};
pub use coverage::Coverage;
pub use device::Sim;
pub use finding::{Finding, Kind, Line, Place};
pub use position::Position;
pub use trace::{Event, Operation};
