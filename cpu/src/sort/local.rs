//! A radix sort for items that fit one core's cache.
//!
//! Two passes order the items by the leading bits of their ranks, a few more than it takes to tell
//! that many apart. The stretches that still tie are then short and rare, whatever the key's width.

use std::mem::MaybeUninit;

use super::short;
use crate::scratch::Places;

/// The most bits that one pass takes.
const DIGIT_BITS: u32 = 11;

/// How many bits the passes take beyond the logarithm of the length.
const EXTRA_BITS: u32 = 8;

/// The longest tie that is sorted by insertion.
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

/// Sorts `items`, of which there is at least one, stably. Their ranks span at most `most_bits`.
///
/// Returns false if `rank` was caught contradicting itself. The items are then in some order.
///
/// # Safety
///
/// `spare` has as many places, which nothing else is using. There are fewer than 2^32 items.
#[must_use]
pub(super) unsafe fn sort<T: Copy>(
    items: &mut [T],
    spare: Places<T>,
    most_bits: u32,
    rank: impl Fn(&T) -> u64 + Copy,
) -> bool {
    let bounds = Bounds::of(items.iter().map(rank));
    if bounds.bits() == 0 || bounds.bits() > most_bits {
        return bounds.bits() == 0;
    }
    let is_short = items.len() <= short::MOST;
    let most = (items.len().ilog2() + EXTRA_BITS).min(2 * DIGIT_BITS);
    let shift = bounds.bits().saturating_sub(if is_short { short::LEAD_BITS } else { most });
    let lead = move |item: &T| (rank(item).wrapping_sub(bounds.least) >> shift) as usize;
    // SAFETY: two digits hold those bits, and the caller promises the rest.
    unsafe {
        if is_short {
            short::sort(items, spare, lead);
        } else if !sort_by_lead(items, spare, bounds.bits() - shift, lead) {
            return false;
        }
    }
    if shift == 0 {
        return true;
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
            if !unsafe { sort(&mut items[start..next], spare, shift, rank) } {
                return false;
            }
            greatest = rank(&items[next - 1]);
        }
    }
    true
}

/// Sorts by the low half of each lead and then by the high half, or by a short lead at once. Its
/// tables stay out of the frames of the recursion above.
///
/// # Safety
///
/// As for [`sort`], and two digits can hold `bits` bits.
#[inline(never)]
unsafe fn sort_by_lead<T: Copy>(
    items: &mut [T],
    spare: Places<T>,
    bits: u32,
    lead: impl Fn(&T) -> usize,
) -> bool {
    let low_bits = if bits <= DIGIT_BITS.min(items.len().ilog2()) { bits } else { bits / 2 };
    let (low_len, high_len) = (1 << low_bits, 1 << (bits - low_bits));
    let low_digit = move |lead: usize| lead & (low_len - 1);
    let high_digit = move |lead: usize| lead >> low_bits & (high_len - 1);
    let mut tables = [const { MaybeUninit::<u32>::uninit() }; 2 << DIGIT_BITS];
    let tables = &mut tables[..low_len + high_len];
    tables.fill(MaybeUninit::new(0));
    // SAFETY: the masks give each digit an entry, and a pass that succeeds has set every place.
    unsafe {
        let (low, high) = tables.assume_init_mut().split_at_mut(low_len);
        for lead in items.iter().map(&lead) {
            *low.get_unchecked_mut(low_digit(lead)) += 1;
            *high.get_unchecked_mut(high_digit(lead)) += 1;
        }
        if !pass(items, spare, low, |item| low_digit(lead(item))) {
            return false;
        }
        let (halfway, is_done) = (spare.view(0..items.len()), low_bits == bits);
        if !is_done && pass(halfway, Places::of(items), high, |item| high_digit(lead(item))) {
            return true;
        }
        items.copy_from_slice(halfway);
        is_done
    }
}

/// Copies the items to `to` in the order of their digits. Returns whether those were as counted,
/// and so whether each place was set once.
///
/// # Safety
///
/// `to` has as many places, which nothing else is using, and each digit has an entry in `counts`.
#[inline(always)]
unsafe fn pass<T>(
    items: &[T],
    to: Places<T>,
    counts: &mut [u32],
    digit: impl Fn(&T) -> usize,
) -> bool {
    let mut ends = [const { MaybeUninit::uninit() }; 1 << DIGIT_BITS];
    let ends = counts_to_places(counts, &mut ends);
    for item in items {
        // SAFETY: the caller vouches for the digit.
        let next = unsafe { counts.get_unchecked_mut(digit(item)) };
        let place = std::mem::replace(next, next.wrapping_add(1)) as usize;
        if place >= items.len() {
            return false;
        }
        // SAFETY: the place exists, and is this thread's.
        unsafe { to.set(place, item) };
    }
    counts == ends
}

/// Turns each count into the place where its items start, and returns the places where they end.
fn counts_to_places<'a>(table: &mut [u32], ends: &'a mut [MaybeUninit<u32>]) -> &'a [u32] {
    let (ends, mut before) = (&mut ends[..table.len()], 0);
    for (entry, end) in table.iter_mut().zip(&mut *ends) {
        before += std::mem::replace(entry, before);
        end.write(before);
    }
    // SAFETY: the loop has set them all.
    unsafe { ends.assume_init_ref() }
}
