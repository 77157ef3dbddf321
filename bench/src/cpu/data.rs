//! Inputs for the CPU rows. Each item is a function of its index.

use rayon::prelude::*;

pub(super) use crate::real::draw::hash as uniform;

pub(super) fn items<T: Send>(len: usize, item: fn(u64) -> T) -> Vec<T> {
    (0..len).into_par_iter().map(|i| item(i as u64)).collect()
}

/// A float between -1 and 1. It is never zero, because some peers order the two zeros by sign.
pub(super) fn float(i: u64) -> f64 {
    (uniform(i) as i64 | 1) as f64 / i64::MAX as f64
}

/// A number below a million, where `k` has a frequency of about `1 / k`.
pub(super) fn zipf(i: u64) -> u64 {
    1e6f64.powf(float(i).abs()) as u64
}

/// A zero-padded word of 2 to 19 letters, with Zipf frequencies.
pub(super) fn word(i: u64) -> [u8; 32] {
    let (mut letters, mut word) = (fastrand::Rng::with_seed(uniform(zipf(i))), [0; 32]);
    word[..letters.usize(2..20)].fill_with(|| letters.lowercase() as u8);
    word
}

/// Keys that differ only in their last eight bytes.
pub(super) fn prefixed(i: u64) -> [u64; 8] {
    [1, 2, 3, 4, 5, 6, 7, uniform(i)]
}
