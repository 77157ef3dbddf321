//! The tests that every upsweep backend must pass.
//!
//! In a port's own crate, a test target with `harness = false` needs only this:
//!
//! ```no_run
//! use upsweep_conformance::Suite;
//! # use upsweep_spec::Reference as Port;
//!
//! fn main() -> std::process::ExitCode {
//!     upsweep_conformance::test([Suite::new("port", || Ok(Port::new()))])
//! }
//! ```
//!
//! Each [`Case`] checks one [`Clause`] of the contract against plain Rust. Its name, such as
//! `sort_pairs/stable/key=u64/len=4097`, also selects it, and seeds its data, so a failure comes
//! back by name. A port lists what it still gets wrong with [`Suite::known_failures`].

mod case;
mod cases;
mod check;
mod column;
mod distribution;
mod failure;
mod fixture;
mod hash;
mod input;
mod params;
mod property;
mod registry;
mod segmentation;
mod suite;
mod trials;

pub use case::{Case, Tier};
pub use failure::{Check, Failure};
pub use input::{Input, Stretch};
pub use suite::{Suite, Verdict};
pub use trials::test;
pub use upsweep_spec::port::Clause;
