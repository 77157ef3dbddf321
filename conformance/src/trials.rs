//! Suites as the tests of a test binary.

use std::cell::LazyCell;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};

use crate::case::Case;
use crate::suite::{Expectation, Suite, Verdict};

/// The `main` of a test target with `harness = false`. Each listed case of each suite becomes a
/// test named `backend/case`, under `cargo test` and `cargo nextest` alike.
///
/// A runner can only pass or fail a test that has started. So the tests of known failures and of
/// unsupported calls say so in their names, and pass while that stays true, and an `Unsupported`
/// that the port has not [declared](Suite::unsupported) fails.
pub fn test(suites: impl IntoIterator<Item = Suite>) -> ExitCode {
    let arguments = Arguments::from_args();
    let trials = suites.into_iter().flat_map(|suite| trials(&Arc::new(suite), &arguments));
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

fn trials(suite: &Arc<Suite>, arguments: &Arguments) -> Vec<Trial> {
    // Looking for hardware is slow, and nextest starts this binary once for each test.
    let available = LazyCell::new(&suite.available);
    let listed = suite.cases().iter().filter(|case| (suite.listed)(case));
    let mut trials: Vec<_> = listed
        .map(|case| {
            let trial = trial(suite, case).with_ignored_flag(true);
            let ignored = !arguments.is_filtered_out(&trial) && !*available;
            trial.with_ignored_flag(ignored)
        })
        .collect();
    for filter in suite.unmatched_expectations() {
        let name = format!("{}/expectation/{filter}", suite.name());
        trials.push(Trial::test(name, || Err("this matches no case".into())));
    }
    trials
}

fn trial(suite: &Arc<Suite>, case: &Case) -> Trial {
    let (suite, index, expectation) = (Arc::clone(suite), case.index, suite.expectation(case));
    let name = format!("{}/{}", suite.name(), case.name());
    let run = move || match suite.run(&suite.cases()[index]) {
        Verdict::Fail(report) => Err(Failed::from(report)),
        Verdict::Stale => Err("stale: the port's expectation of this case no longer holds".into()),
        Verdict::Unsupported(what) if expectation.is_none() => {
            Err(format!("unsupported, which the port has not declared: {what}").into())
        }
        Verdict::Pass | Verdict::KnownFailure(_) | Verdict::Unsupported(_) => Ok(()),
    };
    Trial::test(name, run).with_kind(match expectation {
        Some(Expectation::Failure) => "known failure",
        Some(Expectation::Unsupported) => "unsupported",
        None => "",
    })
}
