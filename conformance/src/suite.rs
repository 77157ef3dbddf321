//! The cases, bound to one backend and to what is known of it.

use std::fmt;
use std::sync::{Arc, LazyLock};

use upsweep_spec::port::Memory;
use upsweep_spec::{Backend, Error, Reference, Result};

use crate::case::{Case, Tier};
use crate::cases::register;
use crate::failure::{Check, Failure};
use crate::fixture::Context;
use crate::input::Input;
use crate::property::Backends;
use crate::registry::Registry;

/// The result of running a case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The backend kept the clause.
    Pass,
    /// It broke the clause, in this way.
    Fail(String),
    /// It answered that it does not support this.
    Unsupported(String),
    /// It broke the clause, in this way, as its port said it would.
    KnownFailure(String),
    /// Its port said that it would fail or be unsupported, and that is no longer so.
    Stale,
}

impl Verdict {
    /// Whether it should fail the run.
    #[must_use]
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Fail(_) | Self::Stale)
    }
}

/// What a port has declared about a case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expectation {
    Failure,
    Unsupported,
}

/// Every case, ready to run on one backend.
pub struct Suite {
    name: String,
    cases: Vec<Case>,
    backends: Backends,
    /// The expectation for each case, by index.
    expectations: Vec<Option<Expectation>>,
    unmatched: Vec<String>,
    pub(crate) listed: Box<dyn Fn(&Case) -> bool + Send + Sync>,
    pub(crate) available: Box<dyn Fn() -> bool + Send + Sync>,
}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suite").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Suite {
    /// The suite for the backend that `open` gives. Each case calls it once.
    pub fn new<B: Backend + 'static>(
        name: &str,
        open: impl Fn() -> Result<B> + Send + Sync + 'static,
    ) -> Self {
        Self::around(name, move |_, check| check(&open()?))
    }

    /// The suite for a backend that needs more care. `around` opens a device for the case, hands it
    /// to the check, and can then add checks of its own, such as for leaks.
    pub fn around<B: Backend + 'static>(
        name: &str,
        around: impl Fn(&Case, &dyn Fn(&B) -> Check) -> Check + Send + Sync + 'static,
    ) -> Self {
        let Registry { bodies, cases } = Registry::<B>::new(register);
        let plain = LazyLock::new(|| Registry::<Reference>::new(register).bodies);
        let reference = move |case: &Case| {
            let dev = Reference::new();
            at_each_len(case, dev.memory(), &|cx| plain[case.body](&dev, cx))
        };
        let tested = move |case: &Case| {
            around(case, &|dev| at_each_len(case, dev.memory(), &|cx| bodies[case.body](dev, cx)))
        };
        Self {
            name: name.into(),
            expectations: vec![None; cases.len()],
            cases,
            backends: Backends { tested: Box::new(tested), reference: Box::new(reference) },
            unmatched: Vec::new(),
            listed: Box::new(|case| Tier::Ordinary.includes(case.tier())),
            available: Box::new(|| true),
        }
    }

    /// Says that the cases that these [filters](Self::select) match fail. They still run: one that
    /// passes is an error, and so is a filter that matches nothing.
    #[must_use]
    pub fn known_failures<'a>(self, filters: impl IntoIterator<Item = &'a str>) -> Self {
        filters.into_iter().fold(self, |suite, filter| suite.expect(filter, Expectation::Failure))
    }

    /// Says that the backend answers `Unsupported` in the cases that these filters match. They are
    /// checked as [`known_failures`](Self::known_failures) are.
    #[must_use]
    pub fn unsupported<'a>(self, filters: impl IntoIterator<Item = &'a str>) -> Self {
        let expect = |suite: Self, filter| suite.expect(filter, Expectation::Unsupported);
        filters.into_iter().fold(self, expect)
    }

    /// Chooses the cases that [`test`](crate::test()) lists. By default they are the ordinary ones.
    #[must_use]
    pub fn listing(self, listed: impl Fn(&Case) -> bool + Send + Sync + 'static) -> Self {
        Self { listed: Box::new(listed), ..self }
    }

    /// Has [`test`](crate::test()) show every case as ignored where `available` is false, as on a
    /// machine without the hardware.
    #[must_use]
    pub fn only_if(self, available: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { available: Box::new(available), ..self }
    }

    /// The name of the backend.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The cases of all tiers.
    #[must_use]
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The case with this name. Failing that, the cases of the clause with this name, and those
    /// whose names have each of its parts, in order: `sort_pairs/len=4097`. A part that ends in `*`
    /// stands for any that starts that way.
    #[must_use]
    pub fn select(&self, filter: &str) -> Vec<&Case> {
        match self.cases.iter().find(|case| case.name == filter) {
            Some(case) => vec![case],
            None => self.cases.iter().filter(|case| case.matches(filter)).collect(),
        }
    }

    /// The filters among the port's expectations that match no case. Each is an error.
    #[must_use]
    pub fn unmatched_expectations(&self) -> &[String] {
        &self.unmatched
    }

    /// Runs one of its cases, and shrinks a failure that was not expected. A panic is a failure.
    #[must_use]
    pub fn run(&self, case: &Case) -> Verdict {
        let is_sibling = |other: &&Case| other.body == case.body && other.is_model_in(case.tier);
        let outcome = match case.params.tries {
            Some(tries) => {
                let siblings = self.cases.iter().filter(is_sibling).cloned().collect();
                self.backends.check_random(case, siblings, tries)
            }
            None if self.expectation(case).is_some() => self.backends.check(case),
            None => self.backends.check(case).map_err(|why| self.backends.shrink(case, why)),
        };
        let broken = |failure: Failure| {
            format!("clause {}: {}\n{failure}", case.clause, case.clause.statement())
        };
        match (outcome, self.expectation(case)) {
            (Ok(()), None) => Verdict::Pass,
            (Ok(()), Some(_)) => Verdict::Stale,
            (Err(Failure::Error(Error::Unsupported { what })), expected) => match expected {
                Some(Expectation::Failure) => Verdict::Stale,
                _ => Verdict::Unsupported(what),
            },
            (Err(Failure::Error(error @ Error::OverDeviceLimit { .. })), None) => {
                Verdict::Unsupported(error.to_string())
            }
            (Err(failure), Some(Expectation::Failure)) => Verdict::KnownFailure(broken(failure)),
            (Err(failure), _) => Verdict::Fail(broken(failure)),
        }
    }

    /// Runs a case that [takes an input](Case::takes_input) on the start of `input`: no more items
    /// than `most`, or than the case has. This is how a fuzzer uses the suite's checks.
    ///
    /// Gives nothing if the input makes no sense to the case, so that it fails on the reference
    /// too.
    #[must_use]
    pub fn run_on(&self, case: &Case, input: &Input, most: usize) -> Option<Check> {
        case.takes_input().then(|| self.backends.compare(&case.given(input, most)))?
    }

    pub(crate) fn expectation(&self, case: &Case) -> Option<Expectation> {
        self.expectations[case.index]
    }

    fn expect(mut self, filter: &str, expectation: Expectation) -> Self {
        let matched: Vec<_> = self.select(filter).iter().map(|case| case.index).collect();
        if matched.is_empty() {
            self.unmatched.push(filter.into());
        }
        matched.into_iter().for_each(|index| self.expectations[index] = Some(expectation));
        self
    }
}

fn at_each_len(case: &Case, memory: &Arc<dyn Memory>, body: &dyn Fn(&Context) -> Check) -> Check {
    for len in case.params.lens() {
        let cx = Context::new(case, len, memory);
        match body(&cx).map_err(|failure| cx.with_inputs(failure)) {
            Err(failure) if case.params.tile_step.is_some() => {
                return Err(failure.after(&format!("with {len} items, ")));
            }
            outcome => outcome?,
        }
    }
    // Queued work that fails belongs to this case, and not to the next.
    Ok(memory.wait()?)
}
