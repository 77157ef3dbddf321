//! A radix sort for items that fit one core's cache.
//!
//! The leading bits of each rank are taken once and sorted, and the items follow them. The stretches
//! that still tie are then short and rare, whatever the key's width.

use super::leads;
use super::rank::{Bounds, Rank};
use crate::scratch::Places;

/// The longest tie that is sorted by insertion.
const FEW: usize = 20;

/// Sorts `items`, of which there is at least one, stably, into `to`. Their ranks span at most
/// `most_bits`, which falls at each level and so ends the recursion.
///
/// Returns false if `rank` was caught contradicting itself. `to` then has the items in some order.
///
/// # Safety
///
/// There are at most [`leads::MOST`] items. `to` has as many places and `words` twice as many, and
/// nothing else is using those.
#[must_use]
pub(super) unsafe fn sort<T: Copy, R: Rank>(
    items: &mut [T],
    to: Places<T>,
    words: Places<u32>,
    most_bits: u32,
    rank: impl Fn(&T) -> R + Copy,
) -> bool {
    let (len, bounds) = (items.len(), Bounds::of(items.iter().map(rank)));
    if bounds.bits() == 0 || bounds.bits() > most_bits {
        // SAFETY: `to` has room for them.
        unsafe { to.copy_from(Places::of(items), len) };
        return bounds.bits() == 0;
    }
    let lead = bounds.lead(leads::bits_for(len));
    // SAFETY: a lead has no more than its bits, and the sort sets every place.
    let sorted = unsafe {
        items.iter().enumerate().for_each(|(i, item)| words.set(i, &lead.of(rank(item))));
        leads::sort(items, words.view(0..len), lead.bits, words.skip(len), to);
        to.slice(len)
    };
    if lead.shift == 0 {
        return true;
    }
    let mut next = 1;
    while let Some(mut hole) = first_descent(sorted, next, rank) {
        let (item, own) = (sorted[hole], rank(&sorted[hole]));
        next = hole + 1;
        // Only a tie can be out of order. A short one is cheapest to mend an item at a time.
        while hole > 0 && next - hole <= FEW && own < rank(&sorted[hole - 1]) {
            sorted[hole] = sorted[hole - 1];
            hole -= 1;
        }
        sorted[hole] = item;
        if next - hole > FEW {
            let ties = |other: &&T| lead.of(rank(other)) == lead.of(own);
            let start = hole - sorted[..hole].iter().rev().take_while(ties).count();
            next += sorted[next..].iter().take_while(ties).count();
            let (tie, home) = (&mut items[start..next], &mut sorted[start..next]);
            tie.copy_from_slice(home);
            // SAFETY: these are fewer items, and the words have been used.
            if !unsafe { sort(tie, Places::of(home), words, lead.shift, rank) } {
                return false;
            }
        }
    }
    true
}

/// The first item from `start` on, which is not zero, that goes before the one in front of it.
#[inline(always)]
fn first_descent<T, R: Rank>(items: &[T], start: usize, rank: impl Fn(&T) -> R) -> Option<usize> {
    let mut last = rank(&items[start - 1]);
    let mut descends = |item: &T| {
        let own = rank(item);
        own < std::mem::replace(&mut last, own)
    };
    // With four to a turn, the loop itself costs little.
    let (fours, rest) = items[start..].as_chunks::<4>();
    for (turn, four) in fours.iter().enumerate() {
        if let Some(offset) = four.iter().position(&mut descends) {
            return Some(start + 4 * turn + offset);
        }
    }
    rest.iter().position(descends).map(|offset| items.len() - rest.len() + offset)
}
