use super::sort::sort_slots;
use super::{CopyOps, Vecs, collected};
use crate::func::macros::func;
use crate::func::{Body, less_of};
use crate::limits::check_positions;
use crate::scratch::Scratch;
use crate::sink::{Writer, write_all};
use crate::source::{Reader, checked};
use crate::{
    Backend, Counting, DeviceVec, Discard, Func, Index, Item, Order, Result, Sink, Source, Target,
};

/// The start of a sort, for less than the whole.
pub trait TopKOps: Backend {
    /// The `k` keys that a stable [sort](super::SortOps) in `order` would put first, in that order,
    /// and their positions. A `k` over the length is an error.
    ///
    /// `Descending` gives the greatest, after any NaNs, as it does in a sort. To have the greatest
    /// numbers first and NaNs last, use `ByKey(func!(|x: f32| -x))`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (scores, positions) = dev.top_k(&dev.upload(&[3, 9, 1, 9, 4])?, 3, Descending)?;
    /// assert_eq!((scores.to_vec()?, positions.to_vec()?), (vec![9, 9, 4], vec![1, 3, 4]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceTopK", alias = "partial_sort_copy", alias = "topk")]
    fn top_k<K: Source>(
        &self,
        keys: K,
        k: usize,
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, DeviceVec<usize>)> {
        collected::<(K::Item, usize), _>(self.memory(), |(key_output, position_output)| {
            self.top_k_into(keys, k, order, key_output, position_output)
        })
    }

    /// [`top_k`](Self::top_k) into sinks. Returns `k`.
    fn top_k_into<K: Source, I: Index>(
        &self,
        keys: K,
        k: usize,
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        position_output: impl Sink<I>,
    ) -> Result<usize> {
        let keys = checked(keys, self.memory())?;
        order.check(self.memory())?;
        if k > keys.length() {
            return Err(crate::Error::TooFewKeys { k, len: keys.length() });
        }
        check_positions::<I>(keys.length())?;
        // SAFETY: the inputs are checked, and there are at least `k` candidates.
        unsafe {
            write_all((key_output, position_output), self.memory(), k, |output| {
                let mut positions = candidates(self, keys, k, order)?;
                let ranked = rank(self, keys, &mut positions, order)?;
                let positions = positions.map(func!(|at: usize| at as I));
                self.run_copy(ranked.reader().zip(positions).slice(..k), output)
            })?;
        }
        Ok(k)
    }
}

impl<B: Backend> TopKOps for B {}

/// Below this length, sorting everything costs no more than sampling.
const FEWEST_TO_SAMPLE: usize = 1 << 14;

/// Rising positions, among which are those of the first `k` keys.
///
/// A sorted sample gives a bar that a few more than `k` keys should reach. Positions break ties, so
/// repeated keys do no harm. A sample that misleads costs only time: every key is then a candidate.
///
/// # Safety
///
/// `keys` and `order` are checked for the backend's memory.
unsafe fn candidates<K: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    k: usize,
    order: impl Order<K>,
) -> Result<DeviceVec<usize>> {
    let len = keys.length();
    if len >= FEWEST_TO_SAMPLE && k <= len / 8 {
        let (mut picks, stride) = sample_positions(backend, len)?;
        let sample = rank(backend, keys, &mut picks, order)?;

        // This is four standard deviations past where the last of the `k` should fall.
        let place = k / stride + 4 * (k / stride).isqrt() + 8;
        let (bar, last, less) = (sample.get(place)?, picks.get(place)?, less_of(order));
        let reaches =
            func!(|key: K, at: usize| if at <= last { !less(bar, key) } else { less(key, bar) });

        let capacity = (2 * place + 32) * stride + picks.len();
        let mut found = DeviceVec::new_in(backend.memory());
        let mut sink = &mut found;
        // SAFETY: the inputs are checked, and a count within the capacity has all been written.
        unsafe {
            let count = backend.run_positions(keys, reaches, sink.open(capacity)?, capacity)?;
            if (k..=capacity).contains(&count) {
                sink.close(count);
                return Ok(found);
            }
        }
    }
    backend.collect(Counting::new(0, len))
}

/// One position in each stretch of the input, and the length of a stretch. There are as many as
/// balance the sort of the sample against that of the candidates.
fn sample_positions(backend: &impl Backend, len: usize) -> Result<(DeviceVec<usize>, usize)> {
    let samples = (16 * len).isqrt();
    let stride = len / samples;
    let pick = func!(|i: usize| i * stride + ((i * 0x9e37_79b9_7f4a_7c15) >> 32) % stride);
    Ok((backend.transform(Counting::new(0usize, samples), pick)?, stride))
}

/// Sorts `positions` by their keys, and returns those keys.
fn rank<K: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    positions: &mut DeviceVec<usize>,
    order: impl Order<K>,
) -> Result<Scratch<K>> {
    let mut ranked = Scratch::filled(backend, |sink| backend.copy(keys.gather(&*positions), sink))?;
    sort_slots(backend, ranked.slots(), positions.slots(), order)?;
    Ok(ranked)
}

/// Selects items with their positions, and discards the items.
///
/// # Safety
///
/// As for [`Backend::run_positions`].
pub unsafe fn positions<R: Reader>(
    backend: &impl Backend,
    input: R,
    keep: Func<(R::Output, usize), bool, impl Body<(R::Output, usize), bool>>,
    output: impl Writer<usize>,
    capacity: usize,
) -> Result<usize> {
    let numbered = input.zip(Counting::new(0usize, input.length()));
    let keep = func!(|pair: (R::Output, usize)| keep(pair.0, pair.1));
    // SAFETY: the caller's promises cover the selection.
    unsafe { backend.run_select(numbered, keep, (Discard::new(), output), capacity) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::primitives::VectorOps;
    use crate::{Ascending, Reference};

    const LEN: usize = 20_000;
    const K: usize = 100;

    /// Checks the top of keys that are 1, or `sampled` where the sample looks. Returns how many
    /// candidates it had.
    fn candidates_with(sampled: u8) -> usize {
        let (dev, mut keys) = (Reference::new(), vec![1; LEN]);
        let picks = sample_positions(&dev, LEN).unwrap().0.to_vec().unwrap();
        picks.into_iter().for_each(|at| keys[at] = sampled);
        let mut expected = Vec::from_iter(0..LEN);
        expected.sort_by_key(|&at| keys[at]);

        let keys = dev.upload(&keys).unwrap();
        assert_eq!(dev.top_k(&keys, K, Ascending).unwrap().1.to_vec().unwrap(), expected[..K]);
        // SAFETY: the keys are the device's.
        unsafe { candidates(&dev, keys.slice(..), K, Ascending) }.unwrap().len()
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
