//! Errors that depend on the data, and so arise in the middle of a primitive.

use std::sync::OnceLock;

use crate::error::{Error, Result};

/// Something wrong with the data, met by a function, a source or a sink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants mirror those of Error")]
pub enum Fault {
    DivisionByZero,
    Index { index: u64, len: u64 },
    NegativeIndex { index: i64 },
    Symbol { symbol: u64, alphabet: u64 },
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::DivisionByZero => Self::DivisionByZero,
            Fault::Index { index, len } => Self::IndexOutOfRange { index, len },
            Fault::NegativeIndex { index } => Self::NegativeIndex { index },
            Fault::Symbol { symbol, alphabet } => Self::SymbolOutOfRange { symbol, alphabet },
        }
    }
}

/// Keeps the first fault of one call on the host.
///
/// Whatever raises a fault goes on with a zero in place of the missing value, or skips its write,
/// so no loop needs a way out. The backend asks for the outcome at the end.
#[derive(Debug, Default)]
pub struct Faults(OnceLock<Fault>);

impl Faults {
    /// A record with no fault in it.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Records `fault`, unless one came before it.
    #[cold]
    pub fn raise(&self, fault: Fault) {
        self.0.get_or_init(|| fault);
    }

    /// The first fault so far, as an error.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |&fault| Err(fault.into()))
    }
}
