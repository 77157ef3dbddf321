//! Data that a property test or a fuzzer chooses, in place of what a case's name would give it.

use proptest::prelude::*;

use crate::hash::scramble;

/// An input for any case that takes a length. It is a list of [`Stretch`]es, so a small mutation
/// can add a long run, a ramp or noise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// Stands in for [`Case::seed`](crate::Case::seed).
    pub seed: u64,
    /// Concatenated, they give one number for each item.
    pub stretches: Vec<Stretch>,
}

/// An arithmetic sequence, with random noise in some bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stretch {
    /// How many numbers there are.
    pub len: usize,
    /// The first number.
    pub start: u64,
    /// The difference between neighbours. The addition wraps.
    pub step: i64,
    /// A mask of the bits that are random.
    pub noise: u64,
}

impl Input {
    /// Its first `most` numbers.
    #[must_use]
    pub fn numbers(&self, most: usize) -> Vec<u64> {
        let each = |&Stretch { len, start, step, noise }| {
            let even = move |i: u64| start.wrapping_add(i.wrapping_mul(step.cast_unsigned()));
            (0..len as u64).map(move |i| even(i) ^ scramble(scramble(start) ^ i) & noise)
        };
        self.stretches.iter().flat_map(each).take(most).collect()
    }

    /// Inputs of up to about `most` numbers, which shrink to few and small ones.
    pub(crate) fn strategy(seed: u64, most: usize) -> impl Strategy<Value = Self> {
        let len = prop_oneof![1..=3usize, 1..=most.div_ceil(2)];
        let start = prop_oneof![0..4u64, any::<u64>()];
        let step = prop_oneof![Just(0), -2..=2i64, any::<i64>()];
        let low_bits = (1..=64).prop_map(|bits| u64::MAX >> (64 - bits));
        let noise = prop_oneof![Just(0), low_bits, any::<u64>()];
        let stretch = |(len, start, step, noise)| Stretch { len, start, step, noise };
        prop::collection::vec((len, start, step, noise).prop_map(stretch), 1..6)
            .prop_map(move |stretches| Self { seed, stretches })
    }
}
