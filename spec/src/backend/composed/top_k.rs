//! The first keys of a sort, by sampling a threshold (Floyd and Rivest, "Expected time bounds for
//! selection") and sorting only the keys that reach it.
//!
//! Positions break ties, so repeated keys do no harm. The sample is drawn afresh at each call, so
//! no input can be arranged to mislead it. One that misleads by chance costs only time, because all
//! the keys are then sorted.

use std::hash::{BuildHasher, RandomState};

use crate::argument::sink::Writer;
use crate::argument::source::{Reader, Zip};
use crate::argument::target::Slots;
use crate::argument::{Counting, Item, Order, Random, Source, less_of};
use crate::backend::{Backend, CountedSinks, Deferral, Input, Scratch, Segments};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::plan::Length;
use crate::function::{Body, Func};
use crate::item::Index;
use crate::memory::DeviceVec;

/// Below this length, sorting everything costs no more than sampling.
const FEWEST_TO_SAMPLE: usize = 1 << 14;

/// If at most one key in this many is a candidate, it is quicker to find their positions and gather
/// them than to select them.
const SPARSE_RATIO: usize = 32;

/// Sorts the candidates, and keeps the first `k`. On the handle of a scope, it does not wait.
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
    // SAFETY: the caller's promises are the same.
    unsafe {
        by_sampling(backend, keys, k, order, output, |sample| match backend.deferral() {
            Some(deferral) => sample.queue_candidates(backend, deferral, keys, k, order),
            None if k <= keys.length() / SPARSE_RATIO => {
                sample.gather_candidates(backend, keys, order)
            }
            None => sample.select_candidates(backend, keys, order),
        })
    }
}

/// As [`top_k`], with less code for a backend that has no [`Deferral`], and no quicker way to find
/// positions than a selection.
///
/// # Safety
///
/// As for [`Backend::run_top_k`].
pub unsafe fn top_k_by_selecting<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    k: usize,
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<I>),
) -> Result<()> {
    // SAFETY: the caller's promises are the same.
    unsafe {
        by_sampling(backend, keys, k, order, output, |sample| {
            sample.select_candidates(backend, keys, order)
        })
    }
}

/// Keeps the first `k` of the sorted candidates that `candidates` finds. If it finds too few, or if
/// sampling would not pay, this sorts all the keys.
unsafe fn by_sampling<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    k: usize,
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<I>),
    candidates: impl Fn(&Sample<K, I>) -> Result<Scratch<(K, I)>> + Copy,
) -> Result<()> {
    // SAFETY: the arguments are checked, and the first `k` of any sorted candidates are written.
    unsafe {
        if keys.length() >= FEWEST_TO_SAMPLE && k <= keys.length() / 4 * 3 {
            let candidates = candidates(&Sample::new(backend, keys, k, order, fresh_seed())?)?;
            if candidates.len() >= k {
                return backend.run_copy(candidates.reader().slice(..k), output);
            }
        }
        top_k_by_sorting(backend, keys, k, order, output)
    }
}

fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0)
}

/// Sorts all the keys, and keeps the first `k`.
///
/// # Safety
///
/// As for [`Backend::run_top_k`].
pub unsafe fn top_k_by_sorting<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    k: usize,
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<I>),
) -> Result<()> {
    // SAFETY: the arguments are checked, and there are at least `k` keys.
    unsafe {
        let sorted = sorted(backend, Scratch::of(backend, numbered::<K, I>(keys))?, order)?;
        backend.run_copy(sorted.reader().slice(..k), output)
    }
}

/// Sorts the positions of each segment, and gathers the keys of the first `k`.
///
/// # Safety
///
/// As for [`Backend::run_segmented_top_k`].
pub unsafe fn segmented_top_k<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    segments: Segments<impl Reader<Output: Index>>,
    k: usize,
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<I>),
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and there is a position for each key.
    let sorted = unsafe {
        Scratch::<I>::written(backend, keys.length(), |positions| {
            backend.run_segmented_argsort(keys, segments, order, positions)
        })?
    };
    let (sorted, offsets, padding) = (sorted.reader(), segments.offsets(), padding::<K, I>());
    let pick = func!(|place: usize| {
        let at = offsets[place / k] as usize + place % k;
        if at < offsets[place / k + 1] as usize {
            (keys[sorted[at] as usize], sorted[at])
        } else {
            padding
        }
    });
    // SAFETY: the function captures only what is checked, and each segment has `k` places.
    unsafe { backend.run_copy(Counting::new(0, segments.count() * k).map(pick), output) }
}

/// What [`Backend::run_segmented_top_k`] writes in the places for which a segment has no key.
///
/// ```
/// assert_eq!(upsweep_spec::port::composed::padding(), (0.0f32, u16::MAX));
/// ```
#[must_use]
pub fn padding<K: Item, I: Index>() -> (K, I) {
    (K::zeroed(), I::from_u64(u64::MAX))
}

/// Some keys with their positions, in order, of which one is the threshold.
struct Sample<K: Item, I: Index> {
    sorted: Scratch<(K, I)>,
    /// Where the threshold is. A few more than `k` of all the keys should reach it.
    threshold: usize,
    /// How many keys are very unlikely to reach it.
    most_candidates: usize,
}

/// A method is `unsafe` because the keys and the order must be checked for the backend's memory.
impl<K: Item, I: Index> Sample<K, I> {
    /// Takes one key from each of some equal parts of the input. There are as many as balance the
    /// sort of the sample against that of the surplus candidates.
    unsafe fn new(
        backend: &impl Backend,
        keys: impl Reader<Output = K>,
        k: usize,
        order: impl Order<K>,
        seed: u64,
    ) -> Result<Self> {
        let parts = (16 * keys.length()).isqrt();
        let stride = keys.length() / parts;
        let pick = func!(|(part, draw): (usize, usize)| part * stride + draw % stride);
        let picks = numbered(keys).gather(Random::new(seed, parts).enumerate().map(pick));
        // SAFETY: the picks read only the keys.
        let sorted = unsafe { sorted(backend, Scratch::of(backend, picks)?, order)? };

        // This is four standard deviations past the expected rank.
        let with_margin = |rank: usize| rank + 4 * rank.isqrt() + 8;
        let threshold = with_margin(k / stride);
        Ok(Self {
            sorted,
            threshold,
            most_candidates: (with_margin(threshold) + 8) * stride + parts,
        })
    }

    /// The keys that reach the threshold, in order, or none if they are too many.
    unsafe fn select_candidates(
        &self,
        backend: &impl Backend,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
    ) -> Result<Scratch<(K, I)>> {
        let (threshold, reaches) = (self.sorted.get(self.threshold)?, reaches(order));
        let keep = func!(|pair: (K, I)| reaches(pair.0, pair.1, threshold));
        // SAFETY: the function captures only the order, and a count within the capacity has all
        // been written.
        unsafe {
            let candidates =
                Scratch::<(K, I)>::counted(backend, self.most_candidates, |output, capacity| {
                    Ok(self.unless_too_many(backend.run_select(
                        numbered(keys),
                        keep,
                        output,
                        capacity,
                    )?))
                })?;
            sorted(backend, candidates, order)
        }
    }

    /// The same, by way of their positions.
    unsafe fn gather_candidates(
        &self,
        backend: &impl Backend,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
    ) -> Result<Scratch<(K, I)>> {
        let (threshold, reaches) = (self.sorted.get(self.threshold)?, reaches(order));
        let keep = func!(|key: K, at: usize| reaches(key, at as I, threshold));
        // SAFETY: as in `select_candidates`.
        unsafe {
            let positions =
                Scratch::<usize>::counted(backend, self.most_candidates, |output, capacity| {
                    Ok(self.unless_too_many(backend.run_positions(keys, keep, output, capacity)?))
                })?;
            sorted(backend, Scratch::of(backend, numbered(keys).gather(positions.reader()))?, order)
        }
    }

    fn unless_too_many(&self, count: usize) -> usize {
        if count > self.most_candidates { 0 } else { count }
    }

    /// The same with no wait. There is room for all the keys, which take the place of the
    /// candidates if those prove too few. Only the first `k` of the result are sure to be
    /// initialised, and it is empty if the backend cannot sort these keys by a length on the
    /// device.
    unsafe fn queue_candidates(
        &self,
        backend: &impl Backend,
        deferral: &dyn Deferral,
        keys: impl Reader<Output = K>,
        k: usize,
        order: impl Order<K>,
    ) -> Result<Scratch<(K, I)>> {
        let (sample, threshold, reaches) = (self.sorted.reader(), self.threshold, reaches(order));
        let keep = func!(|pair: (K, I)| reaches(pair.0, pair.1, sample[threshold]));
        let (all, len) = (Input::of(numbered::<K, I>(keys)), keys.length());

        let count = DeviceVec::<usize>::zeros_in(backend.memory(), 1)?;
        // The length of all the keys if the candidates are too few, and otherwise at most `most`.
        let length = |most: usize| {
            let length =
                count.map(func!(|count: usize| if count < k { len } else { count.min(most) }));
            Length::Stored(Box::new(length.plan()), len)
        };
        // SAFETY: there is room for every key, and only those that are written are sorted.
        unsafe {
            let mut candidates = Scratch::<(K, I)>::uninitialised(backend, len)?;
            let sink = Writer::<(K, I)>::plan(&candidates.slots().writer);
            let output = CountedSinks { sinks: [&sink], capacity: len, count: count.address() };
            deferral.queue_select(&all, &keep.body().plan(), output)?;
            deferral.queue_copy(&all.with_length(&length(0)), &sink)?;

            let queued = {
                let (keys, positions) = unzip(candidates.slots());
                let keys = Input::of(keys.reader).with_length(&length(len));
                deferral.queue_sort(&keys, &positions.columns(), &order.plan())?
            };
            Ok(if queued.is_some() { candidates } else { Scratch::empty(backend, 0) })
        }
    }
}

/// Each key with its position.
fn numbered<K: Item, I: Index>(keys: impl Reader<Output = K>) -> impl Reader<Output = (K, I)> {
    keys.zip(Counting::new(I::from_u64(0), keys.length()))
}

/// Whether a key at some position goes no later in the stable sort than a threshold does.
#[allow(clippy::type_complexity, reason = "a function names its signature twice")]
fn reaches<K: Item, I: Index>(
    order: impl Order<K>,
) -> Func<(K, I, (K, I)), bool, impl Body<(K, I, (K, I)), bool>> {
    let less = less_of(order);
    func!(|key: K, at: I, threshold: (K, I)| {
        if at <= threshold.1 { !less(threshold.0, key) } else { less(key, threshold.0) }
    })
}

fn unzip<R, S, V, W>(slots: Slots<Zip<(R, S)>, (V, W)>) -> (Slots<R, V>, Slots<S, W>) {
    let Slots { reader: Zip(readers), writer: writers } = slots;
    (Slots { reader: readers.0, writer: writers.0 }, Slots { reader: readers.1, writer: writers.1 })
}

/// Sorts pairs of a key and a position by their keys.
///
/// # Safety
///
/// The pairs are the backend's, and `order` is checked for its memory.
unsafe fn sorted<K: Item, I: Index>(
    backend: &impl Backend,
    mut pairs: Scratch<(K, I)>,
    order: impl Order<K>,
) -> Result<Scratch<(K, I)>> {
    if pairs.len() > 1 {
        let (keys, positions) = unzip(pairs.slots());
        // SAFETY: the two columns are separate, and have one length.
        unsafe { backend.run_sort(keys, positions, order)? };
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reference;
    use crate::prelude::*;

    const LEN: usize = 20_000;

    /// How many candidates there are among keys that are 1, or `sampled` where the sample looks.
    fn candidates_with(sampled: u8, k: usize) -> Option<usize> {
        let (dev, mut keys) = (Reference::new(), vec![1; LEN]);
        // SAFETY: the keys are the device's, and the order has nothing to check.
        unsafe {
            let sample_of = |keys: &DeviceVec<u8>| {
                Sample::<u8, u32>::new(&dev, keys.slice(..), k, Ascending, 5).unwrap()
            };
            let picks =
                sample_of(&dev.upload(&keys).unwrap()).sorted.reader().0.1.to_vec().unwrap();
            picks.into_iter().for_each(|at| keys[at as usize] = sampled);

            let keys = dev.upload(&keys).unwrap();
            let sample = sample_of(&keys);
            let selected = sample.select_candidates(&dev, keys.slice(..), Ascending).unwrap().len();
            let gathered = sample.gather_candidates(&dev, keys.slice(..), Ascending).unwrap().len();
            assert_eq!(selected, gathered);
            Some(selected).filter(|&count| count >= k)
        }
    }

    #[test]
    fn equal_keys_leave_few_candidates() {
        for k in [100, LEN / 2] {
            assert!(candidates_with(1, k).is_some_and(|count| count < k + LEN / 6));
        }
    }

    #[test]
    fn a_sample_that_sets_the_bar_too_high_or_too_low_is_set_aside() {
        for k in [100, LEN / 2] {
            assert_eq!([candidates_with(0, k), candidates_with(2, k)], [None; 2]);
        }
    }
}
