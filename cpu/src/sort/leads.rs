//! Putting items in the order of their leads, within one core's cache.
//!
//! Only the last pass moves the items, and only it is generic. It follows a list of entries, each
//! of which is the position of an item under a digit, and a table of each digit's next place.

use std::mem::{MaybeUninit, replace};

use crate::scratch::Places;

/// The most bits that one pass takes.
const DIGIT_BITS: u32 = 11;

/// How many bits the passes take beyond the logarithm of the length.
const EXTRA_BITS: u32 = 8;

/// A position shares a word with a digit.
const POSITION_BITS: u32 = u32::BITS - DIGIT_BITS;

pub(super) const MOST: usize = 1 << POSITION_BITS;

/// The most leads that are each compared with all the others.
const SHORT: usize = 64;

/// How many bits to give `len` leads: a few more than it takes to tell that many apart.
#[inline]
pub(super) fn bits_for(len: usize) -> u32 {
    if len <= SHORT {
        i32::BITS - 1 - SHORT.ilog2()
    } else {
        (len.ilog2() + EXTRA_BITS).min(2 * DIGIT_BITS)
    }
}

/// Copies `items` to `to`, in the stable order of their leads.
///
/// # Safety
///
/// There are at most [`MOST`], each with a lead. `spare` and `to` have as many places, which nothing
/// else is using. No lead has more than `bits` bits, which are at most [`bits_for`] their number.
#[inline(always)]
pub(super) unsafe fn sort<T>(
    items: &[T],
    leads: &[u32],
    bits: u32,
    spare: Places<u32>,
    to: Places<T>,
) {
    let mut tables = [const { MaybeUninit::uninit() }; 2 << DIGIT_BITS];
    // SAFETY: either call sets an entry for each item, and gives a table that has all their digits
    // and shares out the places exactly.
    unsafe {
        let table = match leads.len() {
            ..=SHORT => compare_all(leads, spare, &mut tables),
            _ => by_low_digit(leads, bits, spare, &mut tables),
        };
        for &entry in spare.view(0..leads.len()) {
            let place = take(table.get_unchecked_mut((entry >> POSITION_BITS) as usize));
            to.set(place, items.get_unchecked(entry as usize % MOST));
        }
    }
}

type Tables = [MaybeUninit<u32>; 2 << DIGIT_BITS];

/// An item's digit is how many go before it, and counting those takes no branch on a lead.
///
/// # Safety
///
/// `entries` has a place for each lead, which nothing else is using.
unsafe fn compare_all<'a>(
    leads: &[u32],
    entries: Places<u32>,
    tables: &'a mut Tables,
) -> &'a mut [u32] {
    /// This many keys and their counts stay in vector registers.
    const LANES: usize = 16;

    // Positions break ties, so no two keys have one count.
    let (mut keys, len) = ([0; SHORT], leads.len());
    for (i, (key, lead)) in keys.iter_mut().zip(leads).enumerate() {
        *key = (lead << SHORT.ilog2() | i as u32) as i32;
    }
    for (start, lanes) in (0..len).step_by(LANES).zip(keys.as_chunks::<LANES>().0) {
        let mut counts = [0u32; LANES];
        for other in &keys[..len] {
            // Left to itself, the compiler would vectorise this loop and not the one inside.
            let other = std::hint::black_box(*other);
            counts.iter_mut().zip(lanes).for_each(|(count, &key)| *count += u32::from(other < key));
        }
        for (i, count) in (start..len).zip(counts) {
            // SAFETY: there is a place for each lead.
            unsafe { entries.set(i, &(count << POSITION_BITS | i as u32)) };
        }
    }
    tables[..SHORT].write_copy_of_slice(&std::array::from_fn::<_, SHORT, _>(|place| place as u32))
}

/// Sorts the entries by the low half of each lead, and leaves the high half as the digit. A lead of
/// few bits is all digit.
///
/// # Safety
///
/// As for [`sort`].
#[inline(never)]
unsafe fn by_low_digit<'a>(
    leads: &[u32],
    bits: u32,
    entries: Places<u32>,
    tables: &'a mut Tables,
) -> &'a mut [u32] {
    let low_bits = if bits <= DIGIT_BITS.min(leads.len().ilog2()) { 0 } else { bits / 2 };
    let mask = (1 << low_bits) - 1;
    let tables = &mut tables[..(1 << low_bits) + (1 << (bits - low_bits))];
    tables.fill(MaybeUninit::new(0));
    // SAFETY: each digit has a count, and the counts share out the places exactly.
    unsafe {
        let (low, high) = tables.assume_init_mut().split_at_mut(1 << low_bits);
        if low_bits == 0 {
            for (position, &lead) in leads.iter().enumerate() {
                *high.get_unchecked_mut(lead as usize) += 1;
                entries.set(position, &(lead << POSITION_BITS | position as u32));
            }
        } else {
            for &lead in leads {
                *low.get_unchecked_mut((lead & mask) as usize) += 1;
                *high.get_unchecked_mut((lead >> low_bits) as usize) += 1;
            }
            counts_to_places(low);
            for (position, &lead) in leads.iter().enumerate() {
                let entry = lead >> low_bits << POSITION_BITS | position as u32;
                entries.set(take(low.get_unchecked_mut((lead & mask) as usize)), &entry);
            }
        }
        counts_to_places(high);
        high
    }
}

fn counts_to_places(table: &mut [u32]) {
    let mut before = 0;
    for entry in table {
        before += replace(entry, before);
    }
}

#[inline]
fn take(next: &mut u32) -> usize {
    replace(next, *next + 1) as usize
}
