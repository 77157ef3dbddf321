//! A stable radix sort by a 64-bit rank, from the leading bits down.
//!
//! One pass through memory deals the items into buckets in scratch. A thread then sorts each bucket
//! in its cache and writes it home. A bucket too large for that goes home and is dealt again.

use std::mem::replace;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use upsweep_spec::Result;

use super::home::Home;
use super::local::{self, Bounds};
use crate::chunks::Chunks;
use crate::scratch::{Places, Scratch};
use crate::threads;

/// The most items that are sorted without waking other threads.
pub(super) const ALONE: usize = 1 << 15;

/// The size of bucket that a pass aims for, and the largest that one thread sorts.
const BUCKET_BYTES: usize = 32 << 10;
const LARGEST_BUCKET_BYTES: usize = 1 << 20;

/// The most bits that a pass takes. With more buckets, their ends fall out of the cache.
const DIGIT_BITS: u32 = 11;

/// Sorts the items of `range`. After an error they are all there, in some order.
///
/// # Safety
///
/// Nothing else is using them, and `rank` gives the same answer each time.
pub(super) unsafe fn sort<H: Home>(
    home: H,
    range: Range<usize>,
    rank: impl Fn(&H::Item) -> u64 + Copy + Sync,
) -> Result<()> {
    let scratch = Scratch::new(range.len())?;
    let loops = Typed { home, scratch: scratch.places(), start: range.start, rank };
    // SAFETY: the scratch has a place for each item, and the caller promises the rest.
    unsafe {
        if range.len() <= ALONE {
            home.load(range.clone(), scratch.places());
            return loops.finish(range);
        }
        let share = (range.len() / threads::count()).max(ALONE);
        let largest = share.min(LARGEST_BUCKET_BYTES / size_of::<H::Item>().max(1));
        deal(&loops, range, size_of::<H::Item>(), largest)
    }
}

/// Which bucket a rank goes to.
#[derive(Clone, Copy)]
struct Digit {
    least: u64,
    shift: u32,
}

impl Digit {
    #[inline]
    fn of(self, rank: u64) -> usize {
        ((rank - self.least) >> self.shift) as usize
    }
}

/// The loops that know the types. Each needs its items to be set and to be this thread's alone, and
/// a table to have an entry for each of their digits.
trait Loops: Sync {
    /// Of items at home.
    unsafe fn bounds(&self, range: Range<usize>) -> Bounds;
    /// Adds up the digits of items at home.
    unsafe fn count(&self, range: Range<usize>, digit: Digit, counts: &mut [usize]);
    /// Copies each item at home to the next place of its digit in scratch.
    unsafe fn scatter(&self, range: Range<usize>, digit: Digit, places: &mut [usize]);
    /// Copies items home from scratch.
    unsafe fn store(&self, range: Range<usize>);
    /// Sorts items in scratch and copies them home, which it does even if it fails.
    unsafe fn finish(&self, range: Range<usize>) -> Result<()>;
}

#[derive(Clone, Copy)]
struct Typed<H: Home, R> {
    home: H,
    scratch: Places<H::Item>,
    /// The index at home of the first place in scratch.
    start: usize,
    rank: R,
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "the trait states what they all rely on")]
impl<H: Home, R: Fn(&H::Item) -> u64 + Copy + Sync> Loops for Typed<H, R> {
    unsafe fn bounds(&self, range: Range<usize>) -> Bounds {
        Bounds::of(range.map(|i| (self.rank)(&unsafe { self.home.read(i) })))
    }

    unsafe fn count(&self, range: Range<usize>, digit: Digit, counts: &mut [usize]) {
        for i in range {
            unsafe { *counts.get_unchecked_mut(digit.of((self.rank)(&self.home.read(i)))) += 1 };
        }
    }

    unsafe fn scatter(&self, range: Range<usize>, digit: Digit, places: &mut [usize]) {
        // The processor cannot follow so many streams, so each is told of its next line.
        let line = 64usize.div_ceil(size_of::<H::Item>().max(1));
        for i in range {
            unsafe {
                let item = self.home.read(i);
                let next = places.get_unchecked_mut(digit.of((self.rank)(&item)));
                let place = replace(next, *next + 1) - self.start;
                self.scratch.set(place, &item);
                self.scratch.prefetch(place + line);
            }
        }
    }

    #[inline(never)]
    unsafe fn store(&self, range: Range<usize>) {
        unsafe { self.home.store(range.clone(), self.scratch.skip(range.start - self.start)) }
    }

    #[inline(never)]
    unsafe fn finish(&self, range: Range<usize>) -> Result<()> {
        let items = unsafe { self.scratch.skip(range.start - self.start).slice(range.len()) };
        let sorted = Scratch::new(range.len())
            .map(|spare| unsafe { local::sort(items, spare.places(), self.rank) });
        unsafe { self.store(range) };
        sorted
    }
}

/// Sorts items that are at home, leaving buckets of up to `largest` items to single threads.
///
/// # Safety
///
/// Nothing else is using the range, at home or in scratch.
unsafe fn deal(loops: &dyn Loops, range: Range<usize>, bytes: usize, largest: usize) -> Result<()> {
    let size = range.len().div_ceil(4 * threads::count()).max(ALONE / 2);
    let chunks = Chunks::new(range.clone(), size);
    let each_chunk = |work: &(dyn Fn(usize) + Sync)| threads::in_order(chunks.count(), work);

    let bounds = Mutex::new(Bounds::NONE);
    each_chunk(&|chunk| {
        // SAFETY: the chunk is within the range.
        let own = unsafe { loops.bounds(chunks.range(chunk)) };
        let mut all = bounds.lock().unwrap_or_else(PoisonError::into_inner);
        *all = all.and(own);
    });
    let bounds = bounds.into_inner().unwrap_or_else(PoisonError::into_inner);
    if bounds.bits() == 0 {
        return Ok(());
    }
    let wanted = (range.len() * bytes / BUCKET_BYTES).max(64).ilog2().min(DIGIT_BITS);
    let digit = Digit { least: bounds.least, shift: bounds.bits().saturating_sub(wanted) };
    let buckets = digit.of(bounds.greatest) + 1;

    // Tables are a cache line apart, since each is a different thread's.
    let stride = buckets.next_multiple_of(16);
    let scratch = Scratch::<usize>::new(chunks.count() * stride)?;
    let tables = scratch.places();
    // SAFETY: each chunk has a table of its own, the tables share out the range exactly, and so the
    // buckets are disjoint and set.
    unsafe {
        let table = |chunk: usize| tables.skip(chunk * stride).slice(buckets);
        each_chunk(&|chunk| {
            (0..stride).for_each(|bucket| tables.set(chunk * stride + bucket, &0));
            loops.count(chunks.range(chunk), digit, table(chunk));
        });
        share_out(tables.slice(chunks.count() * stride), stride, range.start);
        each_chunk(&|chunk| loops.scatter(chunks.range(chunk), digit, table(chunk)));

        let ends = &*table(chunks.count() - 1);
        threads::fork(buckets, &|bucket| {
            let items = if bucket == 0 { range.start } else { ends[bucket - 1] }..ends[bucket];
            let all_tie = digit.shift == 0 || items.len() < 2;
            if !all_tie && items.len() <= largest {
                return loops.finish(items);
            }
            Chunks::new(items.clone(), ALONE).for_each(&|range| loops.store(range));
            if all_tie { Ok(()) } else { deal(loops, items, bytes, largest) }
        })
    }
}

/// Turns tables of counts into places from `start` on, by bucket and then by table.
#[inline(never)]
fn share_out(tables: &mut [usize], stride: usize, start: usize) {
    let next = &mut [0; 1 << DIGIT_BITS][..stride];
    for table in tables.chunks(stride) {
        next.iter_mut().zip(table).for_each(|(total, count)| *total += count);
    }
    next.iter_mut().fold(start, |start, total| start + replace(total, start));
    for table in tables.chunks_mut(stride) {
        next.iter_mut().zip(table).for_each(|(next, own)| *next += replace(own, *next));
    }
}
