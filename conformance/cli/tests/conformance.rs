//! The conformance suite on every backend. `upsweep-conformance` runs the tiers and the simulated
//! devices that would take too long here.

use std::process::ExitCode;

use upsweep_conformance::{Case, Clause, Tier};
use upsweep_conformance_cli::{Cuda, Simulation, cpu, reference};
use upsweep_gpu::cuda::CudaOptions;

/// An ordinary input fits in one chunk, so the CPU also gets the shortest ones that do not.
fn crosses_chunks(case: &Case) -> bool {
    let shortest = match case.clause() {
        Clause::SortOrder | Clause::SortStable => 262_145,
        Clause::SortFields | Clause::SortInvalid => 40_009,
        Clause::WideItems | Clause::Offsets => 301,
        _ => 131_073,
    };
    Tier::Ordinary.includes(case.tier()) || case.items() == shortest
}

fn main() -> ExitCode {
    upsweep_conformance::test([
        reference(),
        cpu().listing(crosses_chunks),
        Simulation::default().suite(),
        Cuda::new(0, true, CudaOptions::default()).suite(),
    ])
}
