//! The sort, by radix keys, of items that fit a core's cache.
//!
//! The items are first sorted by the top bits of their radix keys, using a few more bits than it
//! takes to tell that many items apart. Ties in those bits are then short and rare, whatever the
//! key's width. A short tie is finished by insertion sort, and a long one by recursion on the bits
//! that follow.

use std::mem::{MaybeUninit, replace};

use upsweep_spec::{Error, Result};

use super::radix_key::{Bounds, RadixKey};
use super::{enumeration, lsd};
use crate::scratch::{LocalScratch, RawBuffer};
use crate::simd::vectorised;

/// The longest tie that is sorted by insertion.
const MAX_INSERTION: usize = 8;

/// The room that a sort takes, beside its items.
pub(super) struct Workspace<'a, T> {
    sorted: &'a mut [MaybeUninit<T>],
    words: &'a mut [MaybeUninit<u32>],
}

impl<'a, T: Copy> Workspace<'a, T> {
    /// Takes room to sort up to `len` items.
    #[inline]
    pub(super) fn new([sorted, words]: &'a mut [LocalScratch; 2], len: usize) -> Result<Self> {
        assert!(len <= lsd::MAX_ITEMS);
        Ok(Self { sorted: sorted.slots(len)?, words: words.slots(2 * len)? })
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
        match enumeration::counts(items, radix_key) {
            Some(counts) => {
                let mut ranks = enumeration::Ranks::new();
                for index in 0..len {
                    // SAFETY: the ranks are a permutation of the slots.
                    unsafe { to.set(ranks.next(counts[index]), &items[index]) };
                }
            }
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
        || Bounds::of(items, radix_key),
    );
    if !(1..=max_bits).contains(&bounds.bits()) {
        copy(items);
        return false;
    }
    let top = bounds.top_bits(lsd::bits_for(len));
    // SAFETY: each value fits in `top.bits`, and the sort sets every slot.
    let sorted = unsafe {
        let (items, tops) = (&*items, words.as_uninit().slice(len));
        vectorised(
            #[inline(always)]
            move || {
                for index in 0..items.len().min(tops.len()) {
                    tops[index].write(top.of(radix_key(&items[index])));
                }
            },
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
            let (mut start, bits) = (hole, top.of(key));
            while start > 0 && top.of(radix_key(&sorted[start - 1])) == bits {
                start -= 1;
            }
            while next < len && top.of(radix_key(&sorted[next])) == bits {
                next += 1;
            }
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
    let (mut last, mut index) = (radix_key(&items[start - 1]), start);
    // Unrolling by four makes the loop overhead small.
    let (fours, rest) = items[start..].as_chunks::<4>();
    for four in fours {
        for offset in 0..4 {
            let key = radix_key(&four[offset]);
            if key < replace(&mut last, key) {
                return Some(index + offset);
            }
        }
        index += 4;
    }
    for offset in 0..rest.len() {
        let key = radix_key(&rest[offset]);
        if key < replace(&mut last, key) {
            return Some(index + offset);
        }
    }
    None
}
