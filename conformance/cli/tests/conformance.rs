//! The conformance suite on every backend. `upsweep-conformance` runs the tiers and the simulated
//! devices that would take too long here.

use std::process::ExitCode;

use upsweep_conformance::{Case, Clause, Tier};
use upsweep_conformance_cli::{Adapter, Card, cpu, is_in_share, reference, simulated_suites};
use upsweep_gpu::cuda::CudaOptions;
use upsweep_sim::Sim;
use upsweep_spec::port::Mode;
use upsweep_wgpu::wgpu::Features;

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
    let mut suites = vec![reference(Mode::Plain), cpu(Mode::Plain).listing(crosses_chunks)];
    // With this setting, `.ci/run` leaves these cases to the coverage test.
    if std::env::var_os("UPSWEEP_TEST_SIM").is_none_or(|setting| setting != "coverage") {
        for (suite, names) in simulated_suites(|config, run| run(&Sim::new(config)?)) {
            suites.push(suite.listing(move |case| names.contains(case.name())));
        }
    }
    let cuda = Card::cuda(0, true, CudaOptions::default());
    suites.push(cuda.clone().suite(Mode::Plain));
    // lavapipe is slow to compile shaders, so the whole tier is left to `.ci/wgpu`.
    let wgpu = Adapter::new(0, Features::empty());
    for mode in Mode::ALL {
        suites.push(wgpu.clone().suite(mode).listing(move |case| is_in_share(case, mode, 256)));
    }
    for mode in [Mode::Deferred, Mode::Replayed] {
        for suite in [reference(mode), cpu(mode), cuda.clone().suite(mode)] {
            suites.push(suite.listing(move |case| is_in_share(case, mode, 16)));
        }
    }
    upsweep_conformance::test(suites)
}
