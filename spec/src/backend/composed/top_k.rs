//! The first keys of a sort, by sampling a threshold (Floyd and Rivest, "Expected time bounds for
//! selection") and sorting only the keys that reach it.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Counting, Item, Order, Source, less_of};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;

/// Below this length, sorting everything costs no more than sampling.
const FEWEST_TO_SAMPLE: usize = 1 << 14;

/// Sorts the candidates, and keeps the first `k`.
///
/// # Safety
///
/// As for [`Backend::run_top_k`].
pub unsafe fn top_k<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    k: usize,
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<I>),
) -> Result<()> {
    // SAFETY: the arguments are checked, and there are at least `k` candidates.
    unsafe {
        let mut positions = candidates(backend, keys, k, order)?;
        let sorted = sorted_keys(backend, keys, &mut positions, order)?;
        let positions = positions.reader().map(func!(|at: usize| at as I));
        backend.run_copy(sorted.reader().zip(positions).slice(..k), output)
    }
}

/// Rising positions, among which are those of the first `k` keys.
///
/// A sorted sample gives a threshold that a few more than `k` keys should reach. Positions break
/// ties, so repeated keys do no harm. A sample that misleads costs only time, because every key is
/// then a candidate.
///
/// # Safety
///
/// `keys` and `order` are checked for the backend's memory.
unsafe fn candidates<K: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    k: usize,
    order: impl Order<K>,
) -> Result<Scratch<usize>> {
    let len = keys.length();
    if len >= FEWEST_TO_SAMPLE && k <= len / 8 {
        let (mut sampled, stride) = sample_positions(backend, len)?;
        // SAFETY: the caller has checked both.
        let sample = unsafe { sorted_keys(backend, keys, &mut sampled, order)? };

        // This is four standard deviations past where the last of the `k` should fall.
        let place = k / stride + 4 * (k / stride).isqrt() + 8;
        let (threshold, last, less) = (sample.get(place)?, sampled.get(place)?, less_of(order));
        let reaches = func!(|key: K, at: usize| {
            if at <= last { !less(threshold, key) } else { less(key, threshold) }
        });

        let most = (2 * place + 32) * stride + sampled.len();
        // SAFETY: the inputs are checked, and a count within the capacity has all been written.
        let found = unsafe {
            Scratch::<usize>::counted(backend, most, |output, capacity| {
                let count = backend.run_positions(keys, reaches, output, capacity)?;
                Ok(if count <= most { count } else { 0 })
            })?
        };
        if found.len() >= k {
            return Ok(found);
        }
    }
    // SAFETY: a counting source has nothing to check but its length, which is that of the keys.
    unsafe { Scratch::of(backend, Counting::new(0, len)) }
}

/// One position in each of some equal parts of the input, and the length of a part. There are as
/// many as balance the sort of the sample against that of the candidates.
fn sample_positions(backend: &impl Backend, len: usize) -> Result<(Scratch<usize>, usize)> {
    let samples = (16 * len).isqrt();
    let stride = len / samples;
    let pick = func!(|i: usize| i * stride + ((i * 0x9e37_79b9_7f4a_7c15) >> 32) % stride);
    // SAFETY: the source reads no memory.
    Ok((unsafe { Scratch::of(backend, Counting::new(0usize, samples).map(pick))? }, stride))
}

/// Sorts `positions` by their keys, and returns those keys.
///
/// # Safety
///
/// `keys` and `order` are checked for the backend's memory.
unsafe fn sorted_keys<K: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    positions: &mut Scratch<usize>,
    order: impl Order<K>,
) -> Result<Scratch<K>> {
    // SAFETY: the positions are the backend's, and there is one for each gathered key.
    unsafe {
        let mut gathered = Scratch::of(backend, keys.gather(positions.reader()))?;
        gathered.sort_pairs(backend, positions.slots(), order)?;
        Ok(gathered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reference;
    use crate::prelude::*;

    const LEN: usize = 20_000;
    const K: usize = 100;

    /// Checks the top of keys that are 1, or `sampled` where the sample looks. Returns how many
    /// candidates it had.
    fn candidates_with(sampled: u8) -> usize {
        let (dev, mut keys) = (Reference::new(), vec![1; LEN]);
        let picks = sample_positions(&dev, LEN).unwrap().0.reader().to_vec().unwrap();
        picks.into_iter().for_each(|at| keys[at] = sampled);
        let mut expected = Vec::from_iter(0..LEN);
        expected.sort_by_key(|&at| keys[at]);

        let keys = dev.upload(&keys).unwrap();
        // SAFETY: the keys are the device's, and the output has `K` places.
        unsafe {
            let top = Scratch::<usize>::written(&dev, K, |positions| {
                top_k(&dev, keys.slice(..), K, Ascending, (Discard::new(), positions))
            });
            assert_eq!(top.unwrap().reader().to_vec().unwrap(), expected[..K]);
            candidates(&dev, keys.slice(..), K, Ascending).unwrap().len()
        }
    }

    #[test]
    fn equal_keys_leave_few_candidates() {
        assert!(candidates_with(1) < 10 * K);
    }

    #[test]
    fn a_sample_that_sets_the_bar_too_high_or_too_low_is_set_aside() {
        assert_eq!([candidates_with(0), candidates_with(2)], [LEN; 2]);
    }
}
