//! An enumeration sort, for a few items. An item's rank is the number of keys that are less than
//! its own, plus the number of earlier items that tie with it.
//!
//! It makes quadratically many comparisons, but they run in SIMD registers and none is a branch. A
//! short insertion sort spends most of its time on a mispredicted branch for each item.

use std::ops::AddAssign;

use super::radix_key::RadixKey;
use crate::simd::vectorised;

/// The most items that can be sorted.
pub(super) const MAX_ITEMS: usize = 64;

/// This many keys and their counts stay in SIMD registers.
const LANES: usize = 16;

/// For each key, how many keys are less.
pub(super) type Counts = [u8; MAX_ITEMS];

/// Returns the rank of each key in their stable order, or `None` if they are in order already.
#[inline(always)]
pub(super) fn ranks<R: RadixKey>(radix_keys: impl ExactSizeIterator<Item = R>) -> Option<Ranks> {
    let (mut keys, len) = ([R::default(); MAX_ITEMS], radix_keys.len());
    let (mut last, mut is_sorted) = (R::default(), true);
    for (slot, key) in keys[..len].iter_mut().zip(radix_keys) {
        is_sorted &= last <= key;
        (*slot, last) = (key, key);
    }
    (!is_sorted).then(|| Ranks(R::count_less(&keys, len)))
}

/// The ranks of some keys, which are a permutation of their indices.
pub(super) struct Ranks(Counts);

impl Ranks {
    /// Calls `place` with each of the keys' items and its rank.
    #[inline(always)]
    pub(super) fn for_each<T>(&self, items: &[T], mut place: impl FnMut(usize, &T)) {
        let mut earlier_ties = [0u8; MAX_ITEMS];
        for (&less, item) in self.0.iter().zip(items) {
            let ties = &mut earlier_ties[usize::from(less) % MAX_ITEMS];
            place(usize::from(less + *ties), item);
            *ties += 1;
        }
    }
}

/// Counts, for each of the first `len` keys, how many of those are less.
#[inline(always)]
pub(super) fn count_less<R>(keys: &[R; MAX_ITEMS], len: usize) -> Counts
where
    R: RadixKey + From<bool> + AddAssign,
{
    vectorised(
        #[inline(always)]
        || count_in_lanes(keys, len),
    )
}

#[inline(always)]
fn count_in_lanes<R>(keys: &[R; MAX_ITEMS], len: usize) -> Counts
where
    R: RadixKey + From<bool> + AddAssign,
{
    let mut all = [0; MAX_ITEMS];
    let groups = keys.as_chunks::<LANES>().0.iter().zip(all.as_chunks_mut::<LANES>().0);
    for (lanes, group) in groups.take(len.div_ceil(LANES)) {
        let mut counts = [R::default(); LANES];
        for other in &keys[..len] {
            // Left to itself, the compiler would vectorise this loop and not the one inside.
            let other = std::hint::black_box(*other);
            counts.iter_mut().zip(lanes).for_each(|(count, &key)| *count += R::from(other < key));
        }
        group.iter_mut().zip(counts).for_each(|(to, count)| *to = count.into() as u8);
    }
    all
}
