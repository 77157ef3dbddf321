//! The form in which a kernel tells the host of a fault: a kind, and three numbers.

use super::Failure;
use crate::error::Error;
use crate::function::Fault;

/// What a kernel found wrong. No kind has the number zero, which can therefore mean no fault.
///
/// ```
/// use upsweep_spec::port::{Error, Failure, FaultKind};
///
/// let failure = FaultKind::numbered(2).map(|kind| kind.failure([7, 3, 0]));
/// assert!(matches!(failure, Some(Failure::Error(Error::IndexOutOfRange { index: 7, len: 3 }))));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// It has no numbers.
    DivisionByZero = 1,
    /// Its numbers are an index and a length.
    Index,
    /// Its numbers are a symbol and an alphabet.
    Symbol,
    /// Its numbers are those of a [`Length::Prefix`](crate::plan::Length::Prefix): the count, and
    /// the whole length.
    Count,
    /// Its numbers are the two lengths.
    LengthMismatch,
    /// Its numbers are how many results there are, and the capacity.
    SinkTooSmall,
    /// Its numbers are those of a [`Failure::Check`].
    Check,
    /// Its number is the bits of an `i64`.
    NegativeIndex,
}

impl FaultKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::DivisionByZero,
        Self::Index,
        Self::Symbol,
        Self::Count,
        Self::LengthMismatch,
        Self::SinkTooSmall,
        Self::Check,
        Self::NegativeIndex,
    ];

    /// The kind that has this number, if there is one.
    #[must_use]
    pub fn numbered(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|&kind| kind as u64 == number)
    }

    /// What a fault of this kind means, given its numbers.
    #[must_use]
    pub fn failure(self, numbers: [u64; 3]) -> Failure {
        let [number, limit, _] = numbers;
        let (len, most) = (number as usize, limit as usize);
        Failure::Error(match self {
            Self::DivisionByZero => Fault::DivisionByZero.into(),
            Self::Index => Fault::Index { index: number, len: limit }.into(),
            Self::NegativeIndex => Fault::NegativeIndex { index: number.cast_signed() }.into(),
            Self::Symbol => Fault::Symbol { symbol: number, alphabet: limit }.into(),
            Self::Count => Error::BadRange { start: 0, end: number.into(), len: most },
            Self::LengthMismatch => Error::LengthMismatch { left: len, right: most },
            Self::SinkTooSmall => Error::SinkTooSmall { capacity: most, needed: len },
            Self::Check => return Failure::Check(numbers),
        })
    }
}
