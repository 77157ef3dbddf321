//! A radix sort for items that fit one core's cache.
//!
//! Two passes order the items by the leading bits of their ranks, a few more than it takes to tell
//! that many apart. The stretches that still tie are then short and rare, whatever the key's width.

use std::mem::MaybeUninit;

use crate::scratch::Places;

/// The most bits that one pass takes.
const DIGIT_BITS: u32 = 11;

/// How many bits the passes take beyond the logarithm of the length.
const EXTRA_BITS: u32 = 8;

/// The most items that are sorted by insertion.
const FEW: usize = 20;

/// The least and the greatest of some ranks.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) least: u64,
    pub(super) greatest: u64,
}

impl Bounds {
    pub(super) const NONE: Self = Self { least: u64::MAX, greatest: 0 };

    #[inline(always)]
    pub(super) fn of(ranks: impl Iterator<Item = u64>) -> Self {
        ranks.fold(Self::NONE, |all, rank| all.and(Self { least: rank, greatest: rank }))
    }

    #[inline]
    pub(super) fn and(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// The bits of a rank, once the least is taken from it.
    #[inline]
    pub(super) fn bits(self) -> u32 {
        u64::BITS - (self.greatest - self.least).leading_zeros()
    }
}

/// Sorts `items`, of which there is at least one, stably.
///
/// # Safety
///
/// `spare` has as many places, which nothing else is using. There are fewer than 2^32 items, and
/// `rank` gives the same answer each time.
pub(super) unsafe fn sort<T: Copy>(
    items: &mut [T],
    spare: Places<T>,
    rank: impl Fn(&T) -> u64 + Copy,
) {
    let bounds = Bounds::of(items.iter().map(rank));
    if bounds.bits() == 0 {
        return;
    }
    let most = (items.len().ilog2() + EXTRA_BITS).min(2 * DIGIT_BITS);
    let shift = bounds.bits().saturating_sub(most);
    let lead = move |item: &T| ((rank(item) - bounds.least) >> shift) as usize;
    if items.len() > FEW {
        // SAFETY: no lead has more bits than that, and the caller promises the rest.
        unsafe { sort_by_lead(items, spare, bounds.bits() - shift, lead) };
        if shift == 0 {
            return;
        }
    }
    let (mut next, mut greatest) = (1, rank(&items[0]));
    while let Some(&item) = items.get(next) {
        let (own, mut hole) = (rank(&item), next);
        next += 1;
        if own >= greatest {
            greatest = own;
            continue;
        }
        // Only a tie can be out of order. A short one is cheapest to mend an item at a time.
        while hole > 0 && next - hole <= FEW && own < rank(&items[hole - 1]) {
            items[hole] = items[hole - 1];
            hole -= 1;
        }
        items[hole] = item;
        if next - hole > FEW {
            let ties = |other: &&T| lead(other) == lead(&item);
            let start = hole - items[..hole].iter().rev().take_while(ties).count();
            next += items[next..].iter().take_while(ties).count();
            // SAFETY: these are fewer items.
            unsafe { sort(&mut items[start..next], spare, rank) };
            greatest = rank(&items[next - 1]);
        }
    }
}

/// Sorts by the low half of each lead and then by the high half, or by a short lead at once. Its
/// tables stay out of the frames of the recursion above.
///
/// # Safety
///
/// As for [`sort`], and a lead has at most `bits` bits, which two digits can hold.
#[inline(never)]
unsafe fn sort_by_lead<T: Copy>(
    items: &mut [T],
    spare: Places<T>,
    bits: u32,
    lead: impl Fn(&T) -> usize,
) {
    let low_bits = if bits <= DIGIT_BITS.min(items.len().ilog2()) { bits } else { bits / 2 };
    let mask = (1 << low_bits) - 1;
    let mut tables = [const { MaybeUninit::<u32>::uninit() }; 2 << DIGIT_BITS];
    let tables = &mut tables[..(1 << low_bits) + (1 << (bits - low_bits))];
    tables.fill(MaybeUninit::new(0));
    // SAFETY: each digit has an entry, and the entries share out the places exactly.
    unsafe {
        let (low, high) = tables.assume_init_mut().split_at_mut(1 << low_bits);
        for lead in items.iter().map(&lead) {
            *low.get_unchecked_mut(lead & mask) += 1;
            *high.get_unchecked_mut(lead >> low_bits) += 1;
        }
        counts_to_places(low);
        for item in &*items {
            spare.set(take(low.get_unchecked_mut(lead(item) & mask)), item);
        }
        let halfway = spare.slice(items.len());
        if low_bits == bits {
            return items.copy_from_slice(halfway);
        }
        counts_to_places(high);
        for item in &*halfway {
            *items.get_unchecked_mut(take(high.get_unchecked_mut(lead(item) >> low_bits))) = *item;
        }
    }
}

fn counts_to_places(table: &mut [u32]) {
    let mut before = 0;
    for entry in table {
        before += std::mem::replace(entry, before);
    }
}

#[inline]
fn take(next: &mut u32) -> usize {
    std::mem::replace(next, *next + 1) as usize
}
