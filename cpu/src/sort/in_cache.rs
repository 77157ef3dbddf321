//! The sort, by radix keys, of items that fit a core's cache.
//!
//! The items are first sorted by the top bits of their radix keys, using a few more bits than it
//! takes to tell that many items apart. Ties in those bits are then short and rare, whatever the
//! key's width. A short tie is finished by insertion sort, and a long one by recursion on the bits
//! that follow.

use std::mem::MaybeUninit;

use upsweep_spec::{Error, Result};

use super::radix_key::{Bounds, RadixKey};
use super::{enumeration, lsd};
use crate::scratch::{RawBuffer, initialise, with_scratch};
use crate::simd::vectorised;

/// The longest tie that is sorted by insertion.
const MAX_INSERTION: usize = 8;

/// The room that a sort takes, beside its items.
pub(super) struct Workspace<'a, T> {
    sorted: &'a mut [MaybeUninit<T>],
    words: &'a mut [MaybeUninit<u32>],
}

impl<T: Copy> Workspace<'_, T> {
    /// Calls `work` with room to sort up to `len` items.
    #[inline(always)]
    pub(super) fn with(len: usize, work: impl FnOnce(Workspace<T>) -> Result<()>) -> Result<()> {
        assert!(len <= lsd::MAX_ITEMS);
        with_scratch(len, |sorted| with_scratch(2 * len, |words| work(Workspace { sorted, words })))
    }

    /// Returns a stably sorted copy of `items`, which it overwrites. There must be at least one.
    ///
    /// `radix_key` is called several times for each item. If it is found to give different results,
    /// which no `func!` can, the copy has the items in some order and comes with an error.
    #[inline(always)]
    pub(super) fn sort<R: RadixKey>(
        &mut self,
        items: &mut [T],
        radix_key: impl Fn(&T) -> R + Copy,
    ) -> (&[T], Result<()>) {
        let to = RawBuffer::uninit(&mut self.sorted[..items.len()]);
        // SAFETY: both buffers have the slots that the sort needs, and it sets all those of `to`.
        unsafe {
            let is_sorted = sort(items, to, RawBuffer::uninit(self.words), u64::BITS, radix_key);
            (to.view(0..items.len()), if is_sorted { Ok(()) } else { Err(Error::Inconsistent) })
        }
    }
}

/// Sorts `items` stably into `to`. The range of their keys must fit in `max_bits`, which falls at
/// each level and so bounds the recursion. Returns false if it does not.
///
/// # Safety
///
/// There are at most [`lsd::MAX_ITEMS`] items. `to` has as many slots and `words` twice as many,
/// and nothing else is using those.
#[must_use]
unsafe fn sort<T: Copy, R: RadixKey>(
    items: &mut [T],
    to: RawBuffer<T>,
    words: RawBuffer<u32>,
    max_bits: u32,
    radix_key: impl Fn(&T) -> R + Copy,
) -> bool {
    let len = items.len();
    // SAFETY: `to` has room for the items.
    let copy = |items: &mut [T]| unsafe { to.copy_from(RawBuffer::of(items), len) };
    if len <= enumeration::MAX_ITEMS {
        match enumeration::ranks(items.iter().map(radix_key)) {
            // SAFETY: the ranks are a permutation of the slots.
            Some(ranks) => ranks.for_each(items, |rank, item| unsafe { to.set(rank, item) }),
            None => copy(items),
        }
        return true;
    }
    if first_descent(items, 1, radix_key).is_none() {
        copy(items);
        return true;
    }
    let bounds = vectorised(
        #[inline(always)]
        || Bounds::of(items.iter().map(radix_key)),
    );
    if !(1..=max_bits).contains(&bounds.bits()) {
        copy(items);
        return false;
    }
    let top = bounds.top_bits(lsd::bits_for(len));
    // SAFETY: each value fits in `top.bits`, and the sort sets every slot.
    let sorted = unsafe {
        let tops = words.as_uninit().slice(len);
        vectorised(
            #[inline(always)]
            || initialise(tops, items.iter().map(move |item| top.of(radix_key(item)))),
        );
        lsd::sort(items, words.view(0..len), top.bits, words.skip(len), to);
        to.slice(len)
    };
    if top.shift == 0 {
        return true;
    }
    let mut next = 1;
    while let Some(mut hole) = first_descent(sorted, next, radix_key) {
        let (item, key) = (sorted[hole], radix_key(&sorted[hole]));
        next = hole + 1;
        // Only items with equal top bits can be out of order. Try insertion first, since most ties
        // are short.
        while hole > 0 && next - hole <= MAX_INSERTION && key < radix_key(&sorted[hole - 1]) {
            sorted[hole] = sorted[hole - 1];
            hole -= 1;
        }
        sorted[hole] = item;
        if next - hole > MAX_INSERTION {
            let ties = |other: &&T| top.of(radix_key(other)) == top.of(key);
            let start = hole - sorted[..hole].iter().rev().take_while(ties).count();
            next += sorted[next..].iter().take_while(ties).count();
            let (tie, destination) = (&mut items[start..next], &mut sorted[start..next]);
            tie.copy_from_slice(destination);
            // SAFETY: the tie has no more items than this call, which has finished with `words`.
            if !unsafe { sort(tie, RawBuffer::of(destination), words, top.shift, radix_key) } {
                return false;
            }
        }
    }
    true
}

/// Finds the first item from `start` on that is less than its predecessor. `start` must not be
/// zero.
#[inline(always)]
fn first_descent<T, R: RadixKey>(
    items: &[T],
    start: usize,
    radix_key: impl Fn(&T) -> R,
) -> Option<usize> {
    let mut last = radix_key(&items[start - 1]);
    let mut descends = |item: &T| {
        let key = radix_key(item);
        key < std::mem::replace(&mut last, key)
    };
    // Unrolling by four makes the loop overhead small.
    let (fours, rest) = items[start..].as_chunks::<4>();
    for (group, four) in fours.iter().enumerate() {
        if let Some(offset) = four.iter().position(&mut descends) {
            return Some(start + 4 * group + offset);
        }
    }
    rest.iter().position(descends).map(|offset| items.len() - rest.len() + offset)
}
