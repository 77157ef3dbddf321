//! The cases, bound to one backend and to what is known of it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use upsweep_spec::{Backend, Error, Memory, Result};

use crate::fixture::Context;
use crate::registry::Registry;
use crate::{Case, Check, Failure, Tier, cases};

/// What came of a case.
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

/// What a port says of some cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expectation {
    Failure,
    Unsupported,
}

type PerCase<T> = Box<dyn Fn(&Case) -> T + Send + Sync>;

/// Every case, ready to run on one backend.
pub struct Suite {
    name: String,
    cases: Vec<Case>,
    run: PerCase<Check>,
    /// One for each case.
    expectations: Vec<Option<Expectation>>,
    unmatched: Vec<String>,
    pub(crate) listed: PerCase<bool>,
    pub(crate) available: Box<dyn Fn() -> bool + Send + Sync>,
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
        let mut registry = Registry::<B> { bodies: Vec::new(), cases: Vec::new() };
        cases::register(&mut registry);
        let Registry { bodies, cases } = registry;
        let run = move |case: &Case| {
            around(case, &|dev| at_each_len(case, dev.memory(), &|cx| bodies[case.body](dev, cx)))
        };
        Self {
            name: name.into(),
            expectations: vec![None; cases.len()],
            cases,
            run: Box::new(run),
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

    /// Runs one of its cases. A panic is a failure like any other.
    #[must_use]
    pub fn run(&self, case: &Case) -> Verdict {
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.run)(case))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Failure::Wrong(format!("panicked: {text}")))
        });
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
            (Err(failure), Some(Expectation::Failure)) => Verdict::KnownFailure(broken(failure)),
            (Err(failure), _) => Verdict::Fail(broken(failure)),
        }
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
    for len in case.point.lens() {
        match body(&Context::new(case, len, memory)) {
            Err(failure @ Failure::Error(Error::Unsupported { .. })) => return Err(failure),
            Err(failure) if case.point.grain.is_some() => {
                return Err(Failure::Wrong(format!("with {len} items, {failure}")));
            }
            outcome => outcome?,
        }
    }
    // Queued work that fails belongs to this case, and not to the next.
    Ok(memory.wait()?)
}
