//! A stable sort by the top bits of each radix key, for items that fit one core's cache.
//!
//! It is an LSD radix sort of at most two passes. The first pass moves only 32-bit entries, each of
//! which packs an item's high digit above its index. The second pass follows the entries and moves
//! the items, so it is the only one that is generic.

use std::mem::{MaybeUninit, replace};

use crate::scratch::RawBuffer;

/// The width of the widest digit.
const DIGIT_BITS: u32 = 11;

/// How many bits are sorted beyond the logarithm of the length. Each halves the number of ties.
const EXTRA_BITS: u32 = 8;

/// The bits of an entry that hold the index. The digit has the rest.
const INDEX_BITS: u32 = u32::BITS - DIGIT_BITS;

/// The most items that can be sorted.
pub(super) const MAX_ITEMS: usize = 1 << INDEX_BITS;

/// How many top bits to sort `len` items by: a few more than it takes to tell that many apart.
#[inline]
pub(super) fn bits_for(len: usize) -> u32 {
    (len.ilog2() + EXTRA_BITS).min(2 * DIGIT_BITS)
}

/// Copies `items` to `to`, sorted stably by `tops`, which holds the top bits of each.
///
/// # Safety
///
/// There are at most [`MAX_ITEMS`] items, and as many `tops`. `entries` and `to` have as many
/// slots, which nothing else is using. Each of `tops` fits in `bits` bits, and `bits` is at most
/// [`bits_for`] the number of items.
#[inline(always)]
pub(super) unsafe fn sort<T>(
    items: &[T],
    tops: &[u32],
    bits: u32,
    entries: RawBuffer<u32>,
    to: RawBuffer<T>,
) {
    let mut tables = [const { MaybeUninit::uninit() }; 2 << DIGIT_BITS];
    // SAFETY: the first pass writes an entry for each item. It returns a table with an offset for
    // every digit, and those offsets give each item a slot of its own in `to`.
    unsafe {
        let table = sort_by_low_digit(tops, bits, entries, &mut tables);
        for &entry in entries.view(0..tops.len()) {
            let slot = next_slot(table.get_unchecked_mut((entry >> INDEX_BITS) as usize));
            to.set(slot, items.get_unchecked(entry as usize % MAX_ITEMS));
        }
    }
}

/// Room for the bins of both digits.
type Tables = [MaybeUninit<u32>; 2 << DIGIT_BITS];

/// The first pass: a counting sort of the entries by the low digit. Returns the offset of each high
/// digit. If there are few enough bits for one pass, the low digit is empty.
///
/// # Safety
///
/// As for [`sort`].
#[inline(never)]
unsafe fn sort_by_low_digit<'a>(
    tops: &[u32],
    bits: u32,
    entries: RawBuffer<u32>,
    tables: &'a mut Tables,
) -> &'a mut [u32] {
    let low_bits = if bits <= DIGIT_BITS.min(tops.len().ilog2()) { 0 } else { bits / 2 };
    let mask = (1 << low_bits) - 1;
    let tables = &mut tables[..(1 << low_bits) + (1 << (bits - low_bits))];
    tables.fill(MaybeUninit::new(0));
    // SAFETY: each digit has a count, and the counts add up to the number of entries.
    unsafe {
        let (low, high) = tables.assume_init_mut().split_at_mut(1 << low_bits);
        if low_bits == 0 {
            for (index, &top) in tops.iter().enumerate() {
                *high.get_unchecked_mut(top as usize) += 1;
                entries.set(index, &(top << INDEX_BITS | index as u32));
            }
        } else {
            for &top in tops {
                *low.get_unchecked_mut((top & mask) as usize) += 1;
                *high.get_unchecked_mut((top >> low_bits) as usize) += 1;
            }
            exclusive_sum(low);
            for (index, &top) in tops.iter().enumerate() {
                let entry = top >> low_bits << INDEX_BITS | index as u32;
                entries.set(next_slot(low.get_unchecked_mut((top & mask) as usize)), &entry);
            }
        }
        exclusive_sum(high);
        high
    }
}

pub(super) fn exclusive_sum(table: &mut [u32]) {
    let mut before = 0;
    for entry in table {
        before += replace(entry, before);
    }
}

/// Returns a bin's next slot, and advances it.
#[inline]
pub(super) fn next_slot(next: &mut u32) -> usize {
    replace(next, *next + 1) as usize
}
