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

/// Counts how many keys are less than each item's, unless the items are in order already.
#[inline(always)]
pub(super) fn counts<T, R: RadixKey>(items: &[T], radix_key: impl Fn(&T) -> R) -> Option<Counts> {
    assert!(items.len() <= MAX_ITEMS);
    let mut keys = [R::default(); MAX_ITEMS];
    let (mut last, mut is_sorted) = (R::default(), true);
    for index in 0..items.len() {
        let key = radix_key(&items[index]);
        is_sorted &= last <= key;
        (keys[index], last) = (key, key);
    }
    if is_sorted { None } else { Some(R::count_less(&keys, items.len())) }
}

/// Turns the counts of some keys, taken in order, into their ranks in the stable order. Those are a
/// permutation of their indices.
pub(super) struct Ranks {
    earlier_ties: [u8; MAX_ITEMS],
}

impl Ranks {
    #[inline]
    pub(super) fn new() -> Self {
        Self { earlier_ties: [0; MAX_ITEMS] }
    }

    /// The rank of the next key, which `less` keys are less than.
    #[inline]
    pub(super) fn next(&mut self, less: u8) -> usize {
        let ties = &mut self.earlier_ties[usize::from(less) % MAX_ITEMS];
        *ties += 1;
        usize::from(less + *ties - 1)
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
