//! Property testing: runs cases on random inputs, and shrinks the input of a failure.
//!
//! A family need not be valid for every input. For example, it cannot inject a fault into an empty
//! one. So a failure on a changed input counts only if the reference backend passes on that input.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::{Duration, Instant};

use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use upsweep_spec::Error;

use crate::case::Case;
use crate::failure::{Check, Failure};
use crate::input::Input;

/// The most time that is spent on shrinking a failure.
const SHRINK_TIME: Duration = Duration::from_secs(5);

/// The bodies of the cases, on the backend under test and on the reference.
pub(crate) struct Backends {
    pub(crate) tested: Box<dyn Fn(&Case) -> Check + Send + Sync>,
    pub(crate) reference: Box<dyn Fn(&Case) -> Check + Send + Sync>,
}

impl Backends {
    /// Runs a case on its own input.
    pub(crate) fn check(&self, case: &Case) -> Check {
        caught(|| (self.tested)(case))
    }

    /// Runs a case whose input was changed. Returns `None` if the reference fails too, which means
    /// that the input is not valid for the case.
    pub(crate) fn compare(&self, case: &Case) -> Option<Check> {
        quietly(|| {
            let outcome = self.check(case);
            (outcome.is_ok() || caught(|| (self.reference)(case)).is_ok()).then_some(outcome)
        })
    }

    /// Runs `tries` random inputs, each on one of `siblings`, and shrinks the first that fails.
    pub(crate) fn check_random(&self, case: &Case, siblings: Vec<Case>, tries: u32) -> Check {
        let mut runner = TestRunner::new(Config {
            cases: tries,
            rng_seed: RngSeed::Fixed(case.seed()),
            max_shrink_iters: 1000,
            max_shrink_time: SHRINK_TIME.as_millis() as u32,
            failure_persistence: None,
            ..Config::default()
        });
        let inputs =
            (select(Vec::from_iter(0..siblings.len())), Input::strategy(case.seed(), case.items()));
        let last = RefCell::new(None);
        let outcome = runner.run(&inputs, |(sibling, input)| {
            let given = siblings[sibling].given(&input, case.items());
            let failure = match self.compare(&given) {
                None => return Err(TestCaseError::reject("the reference fails too")),
                Some(Ok(())) => return Ok(()),
                Some(Err(failure)) => failure,
            };
            let context = format!("as {}, on {input:?}\n", given.name());
            last.replace(Some((given, failure.after(&context))));
            Err(TestCaseError::fail(""))
        });
        match (last.into_inner(), outcome) {
            (Some((given, failure)), _) => Err(self.shrink(&given, failure)),
            (None, outcome) => outcome.map_err(|error| Failure::Wrong(error.to_string())),
        }
    }

    /// Adds to `failure` what goes wrong at the least length that is found to fail too.
    pub(crate) fn shrink(&self, case: &Case, failure: Failure) -> Failure {
        let is_final =
            |error| matches!(error, &Error::DeviceLost { .. } | &Error::Unsupported { .. });
        // A case of many lengths stops at the shortest that fails.
        if case.params.tile_step.is_some()
            || matches!(&failure, Failure::Error(error) if is_final(error))
        {
            return failure;
        }
        let (started, mut shrunk) = (Instant::now(), None);
        let (mut passes, mut fails) = (0, case.items());
        while fails - passes > 1 && started.elapsed() < SHRINK_TIME {
            // Doubling from below keeps each run as cheap as it can be.
            let len = passes.midpoint(fails).min(2 * passes + 1);
            match self.compare(&case.cut_to(len)) {
                Some(Err(failure)) => (fails, shrunk) = (len, Some(failure)),
                _ => passes = len,
            }
        }
        let Some(shrunk) = shrunk else { return failure };
        Failure::Wrong(format!("{failure}\nshrunk to a length of {fails}, {shrunk}"))
    }
}

/// Runs a check, and turns a panic into a failure.
fn caught(check: impl FnOnce() -> Check) -> Check {
    panic::catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::Wrong(format!("panicked: {text}")))
    })
}

/// Runs `work` without calling the panic hook, because a fuzzer's hook aborts. `work` must catch
/// its own panics.
fn quietly<T>(work: impl FnOnce() -> T) -> T {
    thread_local!(static QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();

    HOOK.call_once(|| {
        let loud = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !QUIET.get() {
                loud(panic);
            }
        }));
    });
    QUIET.set(true);
    let outcome = work();
    QUIET.set(false);
    outcome
}
