//! The ways in which a case can fail.

use std::fmt;

use upsweep_spec::{Error, Result};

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
    /// Puts `context` in front of the message. An `Unsupported` error is left as it is, so that it
    /// is still recognised.
    pub(crate) fn after(self, context: &str) -> Self {
        match self {
            Self::Error(Error::Unsupported { .. }) => self,
            _ => Self::Wrong(format!("{context}{self}")),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        // A scope's `Unsupported` must be recognised too.
        match error.clone().without_call() {
            unsupported @ Error::Unsupported { .. } => Self::Error(unsupported),
            _ => Self::Error(error),
        }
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
