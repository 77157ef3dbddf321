//! The ways in which a case can go wrong.

use std::fmt::{self, Debug};

use upsweep_spec::{Element, Error, Result};

use crate::fixture::{Column, Nans};

/// The outcome of running a case.
pub type Check = Result<(), Failure>;

/// Why a case did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A call returned an error where it should have succeeded.
    Error(Error),
    /// Something differs from what the contract says. This describes the first difference.
    Wrong(String),
}

impl Failure {
    /// The same failure, told after `context`. What is unsupported stays so.
    pub(crate) fn after(self, context: &str) -> Self {
        match self {
            Self::Error(Error::Unsupported { .. }) => self,
            _ => Self::Wrong(format!("{context}{self}")),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error) => write!(f, "unexpected error: {error}"),
            Self::Wrong(difference) => f.write_str(difference),
        }
    }
}

pub(crate) fn wrong(difference: fmt::Arguments) -> Check {
    Err(Failure::Wrong(difference.to_string()))
}

pub(crate) fn equal<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Check {
    if found == expected {
        return Ok(());
    }
    wrong(format_args!("{what} is {found:?}, but should be {expected:?}"))
}

/// Compares bit for bit.
pub(crate) fn same<T: Element>(what: &str, found: &[T], expected: &[T]) -> Check {
    Column::of(found).compare(what, &Column::of(expected), Nans::Exact)
}

/// Passes if the call gave `expected`.
pub(crate) fn refused<T>(what: &str, outcome: Result<T>, expected: Error) -> Check {
    failed_with(what, outcome.err(), &expected)
}

pub(crate) fn failed_with(what: &str, error: Option<Error>, expected: &Error) -> Check {
    match error {
        Some(error) if error == *expected => Ok(()),
        Some(error @ Error::Unsupported { .. }) => Err(error.into()),
        Some(error) => wrong(format_args!("{what} gave {error:?}, but should give {expected:?}")),
        None => wrong(format_args!("{what} succeeded, but should give {expected:?}")),
    }
}
