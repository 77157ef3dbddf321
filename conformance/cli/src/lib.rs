//! The conformance suite on each backend that upsweep ships. The command and the workspace's tests
//! both start here, so that the suite is compiled for each backend only once.

mod adapter;
mod card;
mod options;
mod selection;
mod shipped;
mod simulation;
mod translate;

pub use adapter::Adapter;
pub use card::Card;
pub use selection::{across_real_tiles, is_in_share, simulated_suites};
use shipped::Shipped;
pub use simulation::{Simulation, Tiles};
pub use translate::translate;
use upsweep_conformance::Suite;
use upsweep_cpu::Cpu;
use upsweep_spec::Reference;
use upsweep_spec::port::Mode;

/// The suite on the reference backend.
#[must_use]
pub fn reference(mode: Mode) -> Suite {
    let open = move || Ok(Shipped::Reference(Reference::new()).in_mode(mode));
    Suite::new(&suite_name("reference", mode), open)
}

/// The suite on the CPU backend.
#[must_use]
pub fn cpu(mode: Mode) -> Suite {
    Suite::new(&suite_name("cpu", mode), move || Ok(Shipped::Cpu(Cpu::new()).in_mode(mode)))
}

/// A name such as `cpu` or `cpu-replayed`.
fn suite_name(backend: &str, mode: Mode) -> String {
    match mode {
        Mode::Plain => backend.into(),
        _ => format!("{backend}-{}", mode.name()),
    }
}
