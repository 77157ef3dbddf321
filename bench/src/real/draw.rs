//! The random numbers from which one key is made.

use std::f64::consts::TAU;

use fastrand::Rng;

/// Random bits that depend only on `value`.
pub(crate) fn hash(value: u64) -> u64 {
    Rng::with_seed(value.wrapping_mul(0x9e37_79b9_7f4a_7c15)).u64(..)
}

/// A key's place in its input, and a random sequence of its own.
pub(super) struct Draw {
    pub(super) index: u64,
    pub(super) len: u64,
    rng: Rng,
}

impl Draw {
    pub(super) fn new(index: u64, len: u64) -> Self {
        Self { index, len, rng: Rng::with_seed(hash(index)) }
    }

    /// The sequence of something that many keys share, such as a cluster or a host name.
    pub(super) fn of(id: u64) -> Self {
        Self::new(!id, 0)
    }

    pub(super) fn word(&mut self) -> u64 {
        self.rng.u64(..)
    }

    pub(super) fn below(&mut self, end: u64) -> u64 {
        self.rng.u64(..end)
    }

    pub(super) fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    /// A number strictly between 0 and 1.
    pub(super) fn unit(&mut self) -> f64 {
        (self.word() >> 11 | 1) as f64 / (1u64 << 53) as f64
    }

    /// A standard normal number, by the Box-Muller transform.
    pub(super) fn normal(&mut self) -> f64 {
        (-2.0 * self.unit().ln()).sqrt() * (TAU * self.unit()).cos()
    }

    /// A number below `end`, where `k` has a frequency of about `1 / (k + 1)`.
    pub(super) fn zipf(&mut self, end: u64) -> u64 {
        ((self.unit() * ((end + 1) as f64).log2()).exp2() as u64).min(end) - 1
    }

    /// The index under a fixed permutation of the input. Each step can be undone modulo a power of
    /// two, so no two indices give the same result.
    pub(super) fn shuffled_index(&self) -> u64 {
        let round = |x: u64, odd: u64| {
            let x = x.wrapping_mul(odd).wrapping_add(odd >> 32) & (self.len - 1);
            x ^ x >> (self.len.ilog2() / 2 + 1)
        };
        let odd = [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb, 0x9e37_79b9_7f4a_7c15];
        odd.into_iter().fold(self.index, round)
    }
}
