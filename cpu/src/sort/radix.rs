//! A radix sort by a rank of up to eight bytes, least significant byte first.

use upsweep_spec::Result;

use crate::chunks::{Chunks, in_parallel};
use crate::scratch::Scratch;

const DIGITS: usize = 256;

/// For one chunk, a number for each digit: first how many items have it, then where they go.
type Tally = [usize; DIGITS];

/// Whether `len` items outweigh the fixed cost of a pass for each of `bytes` bytes.
pub(super) fn pays(len: usize, bytes: usize) -> bool {
    len >= 64 * bytes
}

/// The items, stably sorted by the low `bytes` bytes of their ranks.
///
/// # Safety
///
/// `len` items are set, and `rank` gives the same answer each time.
pub(super) unsafe fn sorted<T: Copy + Send + Sync>(
    mut items: Scratch<T>,
    len: usize,
    bytes: usize,
    rank: impl Fn(&T) -> u64 + Sync,
) -> Result<Scratch<T>> {
    let chunks = Chunks::of::<T>(len).at_most(2);
    let (mut spare, tallies) = (Scratch::new(len)?, Scratch::<Tally>::new(chunks.count())?);
    for byte in 0..bytes {
        let digit = |item: &T| usize::from((rank(item) >> (8 * byte)) as u8);
        // SAFETY: each chunk has a tally of its own, and the tallies share out the places exactly.
        unsafe {
            in_parallel(0..chunks.count(), &|chunk| {
                let mut counts = [0; DIGITS];
                for i in chunks.range(chunk) {
                    counts[digit(items.get(i))] += 1;
                }
                tallies.set(chunk, &counts);
            });
            if !share_out(&tallies, chunks) {
                continue;
            }
            in_parallel(0..chunks.count(), &|chunk| {
                let mut places = *tallies.get(chunk);
                for i in chunks.range(chunk) {
                    let place = &mut places[digit(items.get(i))];
                    spare.set(*place, items.get(i));
                    *place += 1;
                }
            });
        }
        std::mem::swap(&mut items, &mut spare);
    }
    Ok(items)
}

/// Turns counts into places, by digit and then by chunk. Returns false instead if all items have
/// one digit, so that the pass would move nothing.
///
/// # Safety
///
/// Each chunk's tally is set, and no other thread is using them.
unsafe fn share_out(tallies: &Scratch<Tally>, chunks: Chunks) -> bool {
    // SAFETY: the caller set them, and this is a copy.
    let counts = |chunk| unsafe { *tallies.get(chunk) };
    let mut next = [0; DIGITS];
    for chunk in 0..chunks.count() {
        next.iter_mut().zip(counts(chunk)).for_each(|(total, count)| *total += count);
    }
    if next.contains(&chunks.len) {
        return false;
    }
    let mut before = 0;
    for place in &mut next {
        before += std::mem::replace(place, before);
    }
    for chunk in 0..chunks.count() {
        let counts = counts(chunk);
        // SAFETY: this thread has the tallies to itself.
        unsafe { tallies.set(chunk, &next) };
        next.iter_mut().zip(counts).for_each(|(place, count)| *place += count);
    }
    true
}
