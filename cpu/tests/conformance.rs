//! The conformance suite on the CPU backend alone, for `.ci/memcheck`, which cannot afford to
//! optimise the suite for every backend. `cargo test` runs it from `conformance/cli` instead.

use std::collections::HashMap;
use std::process::ExitCode;

use upsweep_conformance::{Case, Suite, Tier};
use upsweep_cpu::Cpu;

/// More items than this take several threads in every primitive.
const ONE_THREAD: usize = (1 << 18) + 1;

/// The suite's shortest length at which a sort takes several threads.
const THREADED_SORT: usize = 40_009;

/// The names of each primitive's shortest case that takes several threads.
fn shortest_threaded(suite: &Suite) -> Vec<String> {
    let is_threaded = |case: &&Case| case.tier() == Tier::Medium && case.items() > ONE_THREAD;
    let mut cases = Vec::from_iter(suite.cases().iter().filter(is_threaded));
    cases.sort_by_key(|case| case.items());
    let mut by_primitive = HashMap::new();
    for case in cases {
        by_primitive.entry(case.name().split('/').next()).or_insert(case.name().to_owned());
    }
    by_primitive.into_values().collect()
}

fn main() -> ExitCode {
    let suite = Suite::new("cpu", || Ok(Cpu::new()));
    let threaded = shortest_threaded(&suite);
    upsweep_conformance::test([suite.listing(move |case| {
        Tier::Ordinary.includes(case.tier())
            || case.items() == THREADED_SORT
            || threaded.iter().any(|name| name == case.name())
    })])
}
