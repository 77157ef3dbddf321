//! The calls that a scope has made, by which it names the one that failed.

use std::cell::RefCell;
use std::panic::Location;

use crate::backend::{Deferral, Failure, Report};
use crate::error::{Error, Result};

/// Makes the error of a check from the numbers that describe its failure.
pub(super) type Explain = Box<dyn Fn([u64; 3]) -> Error + Send>;

#[derive(Clone, Copy)]
struct Call {
    name: &'static str,
    number: usize,
    location: &'static Location<'static>,
}

impl Call {
    fn blame(self, error: Error) -> Error {
        let Self { name: call, number, location } = self;
        match error {
            // The work that loses a device can be any call's.
            Error::DeviceLost { .. } => error,
            _ => Error::InScope { call, number, location, error: Box::new(error) },
        }
    }
}

/// Some work of one call, with at most one check in it.
struct Step {
    call: Call,
    explain: Option<Explain>,
}

#[derive(Default)]
pub(super) struct Log {
    steps: RefCell<Vec<Step>>,
    /// The first error that a call has returned at once, and the step that it was in.
    returned: RefCell<Option<(usize, Error)>>,
}

impl Log {
    pub(super) fn begin_call(
        &self,
        name: &'static str,
        location: &'static Location<'static>,
        deferral: Option<&dyn Deferral>,
    ) {
        let number = self.steps.borrow().last().map_or(1, |step| step.call.number + 1);
        self.push(Step { call: Call { name, number, location }, explain: None }, deferral);
    }

    /// Starts another step of the current call, for a check.
    pub(super) fn begin_check(&self, explain: Explain, deferral: &dyn Deferral) {
        self.push(Step { call: self.current().1, explain: Some(explain) }, Some(deferral));
    }

    fn push(&self, step: Step, deferral: Option<&dyn Deferral>) {
        let mut steps = self.steps.borrow_mut();
        if let Some(deferral) = deferral {
            deferral.begin_step(steps.len());
        }
        steps.push(step);
    }

    fn current(&self) -> (usize, Call) {
        let steps = self.steps.borrow();
        (steps.len() - 1, steps[steps.len() - 1].call)
    }

    /// Notes that the current call has failed, and names it in the error.
    #[cold]
    pub(super) fn fail(&self, error: Error) -> Error {
        let (step, call) = self.current();
        let error = call.blame(error);
        self.returned.borrow_mut().get_or_insert_with(|| (step, error.clone()));
        error
    }

    /// Waits for any faults, and gives the error of the first call that failed.
    pub(super) fn finish(&self, deferral: Option<&dyn Deferral>) -> Result<()> {
        let report = deferral.map_or(Ok(None), Deferral::finish);
        match (report, self.returned.take()) {
            (Ok(Some(report)), None) => Err(self.error_of(report)),
            (Ok(Some(report)), Some((step, _))) if report.step <= step => {
                Err(self.error_of(report))
            }
            (_, Some((_, returned))) => Err(returned),
            (report, None) => report.map(drop),
        }
    }

    fn error_of(&self, report: Report) -> Error {
        let Step { call, explain } = &self.steps.borrow()[report.step];
        call.blame(match report.failure {
            Failure::Error(error) => error,
            Failure::Check(numbers) => explain.as_ref().expect("a check has its own step")(numbers),
        })
    }
}
