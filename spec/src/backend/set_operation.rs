//! Which keys a set operation keeps.

/// An operation on two sorted inputs. The `n`th copy of a key in one is paired with its `n`th copy
/// in the other, if there is one, and is otherwise alone.
///
/// ```
/// # use upsweep_spec::port::SetOperation;
/// assert!(SetOperation::Difference.keeps_first() && !SetOperation::Difference.keeps_paired());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperation {
    /// The first key of each pair, and all keys that are alone.
    Union,
    /// The first key of each pair.
    Intersection,
    /// The keys that are alone in the first input.
    Difference,
    /// All keys that are alone.
    SymmetricDifference,
}

impl SetOperation {
    /// Whether it keeps the keys that are alone in the first input.
    #[must_use]
    pub fn keeps_first(self) -> bool {
        self != Self::Intersection
    }

    /// Whether it keeps the keys that are alone in the second input.
    #[must_use]
    pub fn keeps_second(self) -> bool {
        matches!(self, Self::Union | Self::SymmetricDifference)
    }

    /// Whether it keeps the first key of each pair.
    #[must_use]
    pub fn keeps_paired(self) -> bool {
        matches!(self, Self::Union | Self::Intersection)
    }

    /// The most keys that it may give for inputs of these lengths, even if they are not sorted.
    #[must_use]
    pub fn most(self, first_len: usize, second_len: usize) -> usize {
        first_len + if self.keeps_second() { second_len } else { 0 }
    }
}
