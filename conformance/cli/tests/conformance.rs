//! The conformance suite on every backend. `upsweep-conformance` runs the tiers and the simulated
//! devices that would take too long here.

use std::process::ExitCode;

use upsweep_conformance::{Case, Clause, Tier};
use upsweep_conformance_cli::{Cuda, cpu, reference, simulated_suites};
use upsweep_gpu::cuda::CudaOptions;
use upsweep_sim::Sim;

/// An ordinary input fits in one chunk, so the CPU also gets the shortest ones that do not.
fn crosses_chunks(case: &Case) -> bool {
    let shortest = match case.clause() {
        Clause::SortOrder | Clause::SortStable => 262_145,
        Clause::SortFields | Clause::SortInvalid | Clause::ArgsortStrings => 40_009,
        Clause::WideItems | Clause::Offsets => 301,
        _ => 131_073,
    };
    Tier::Ordinary.includes(case.tier()) || case.items() == shortest
}

fn main() -> ExitCode {
    let mut suites = vec![reference(), cpu().listing(crosses_chunks)];
    for (suite, names) in simulated_suites(|config, run| run(&Sim::new(config)?)) {
        suites.push(suite.listing(move |case| names.contains(case.name())));
    }
    suites.push(Cuda::new(0, true, CudaOptions::default()).suite());
    upsweep_conformance::test(suites)
}
