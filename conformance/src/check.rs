//! The assertions that cases make. Each returns a [`Check`] instead of panicking.

use std::fmt::Debug;

use upsweep_spec::{Element, Error, Result};

use crate::column::{Column, Nans};
use crate::failure::{Check, wrong};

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

/// Passes if the call failed with the error `expected`.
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
