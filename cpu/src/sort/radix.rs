//! A stable radix sort by a 64-bit rank, from the leading bits down.
//!
//! One pass through memory deals the items into buckets in scratch. A thread then sorts each bucket
//! in its cache and writes it home. A bucket too large for that goes home and is dealt again.

use std::mem::replace;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use upsweep_spec::{Error, Result};

use super::digit::{Buckets, Digit};
use super::home::Home;
use super::local::{self, Bounds};
use crate::chunks::Chunks;
use crate::scratch::{Places, Scratch, with_places};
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
/// `rank` is asked many times about each item, and no write relies on its giving the same answer.
///
/// # Safety
///
/// Nothing else is using the items.
pub(super) unsafe fn sort<H: Home>(
    home: H,
    range: Range<usize>,
    rank: impl Fn(&H::Item) -> u64 + Copy + Sync,
) -> Result<()> {
    // SAFETY: the scratch has a place for each item, and the caller promises the rest.
    with_places(range.len(), |scratch| unsafe {
        let loops = Typed { home, scratch, start: range.start, rank };
        if range.len() <= ALONE {
            home.load(range.clone(), scratch);
            return loops.finish(range);
        }
        let bytes = size_of::<H::Item>();
        let share = (range.len() / threads::count()).max(ALONE);
        let largest = share.min(LARGEST_BUCKET_BYTES / bytes.max(1));
        deal(&loops, range, u64::BITS, bytes, largest)
    })
}

/// The bits of a computed NaN can make a key function do this.
#[cold]
fn contradiction() -> Error {
    Error::Unsupported { what: "a key function that gives one key different answers".into() }
}

/// The places that one chunk has left in each bucket.
type Table = [Range<usize>];

/// The loops that know the types. Each needs its items to be set and to be this thread's alone.
trait Loops: Sync {
    /// Of items at home.
    unsafe fn bounds(&self, range: Range<usize>) -> Bounds;
    /// Adds a place to the bucket of each item at home. Fails if there is no such bucket.
    unsafe fn count(&self, range: Range<usize>, digit: Digit, table: &mut Table) -> Option<()>;
    /// Copies each item at home to its bucket's next place in scratch, which must be this thread's
    /// alone. Fails if there is none.
    unsafe fn scatter(&self, range: Range<usize>, digit: Digit, table: &mut Table) -> Option<()>;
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

    unsafe fn count(&self, range: Range<usize>, digit: Digit, table: &mut Table) -> Option<()> {
        for i in range {
            table.get_mut(digit.of((self.rank)(&unsafe { self.home.read(i) })))?.end += 1;
        }
        Some(())
    }

    unsafe fn scatter(&self, range: Range<usize>, digit: Digit, table: &mut Table) -> Option<()> {
        // The processor cannot follow so many streams, so each is told of its next line.
        let line = 64usize.div_ceil(size_of::<H::Item>().max(1));
        for i in range {
            let item = unsafe { self.home.read(i) };
            let place = table.get_mut(digit.of((self.rank)(&item)))?.next()? - self.start;
            unsafe { self.scratch.set(place, &item) };
            self.scratch.prefetch(place + line);
        }
        Some(())
    }

    #[inline(never)]
    unsafe fn store(&self, range: Range<usize>) {
        unsafe { self.home.store(range.clone(), self.scratch.skip(range.start - self.start)) }
    }

    #[inline(never)]
    unsafe fn finish(&self, range: Range<usize>) -> Result<()> {
        let items = unsafe { self.scratch.skip(range.start - self.start).slice(range.len()) };
        let sorted = with_places(range.len(), |spare| {
            let is_sorted = unsafe { local::sort(items, spare, u64::BITS, self.rank) };
            if is_sorted { Ok(()) } else { Err(contradiction()) }
        });
        unsafe { self.store(range) };
        sorted
    }
}

/// Sorts items that are at home, leaving buckets of up to `largest` items to single threads. Their
/// ranks span at most `most_bits`, which falls at each level and so ends the recursion.
///
/// # Safety
///
/// Nothing else is using the range, at home or in scratch.
unsafe fn deal(
    loops: &dyn Loops,
    range: Range<usize>,
    most_bits: u32,
    bytes: usize,
    largest: usize,
) -> Result<()> {
    let size = range.len().div_ceil(4 * threads::count()).max(ALONE / 2);
    let chunks = Chunks::new(range.clone(), size);
    let each_chunk = |work: &(dyn Fn(usize) -> Option<()> + Sync)| {
        let failed = AtomicBool::new(false);
        threads::in_order(chunks.count(), &|chunk| {
            failed.fetch_or(work(chunk).is_none(), Relaxed);
        });
        if failed.into_inner() { Err(contradiction()) } else { Ok(()) }
    };

    let bounds = Mutex::new(Bounds::NONE);
    each_chunk(&|chunk| {
        // SAFETY: the chunk is within the range.
        let own = unsafe { loops.bounds(chunks.range(chunk)) };
        let mut all = bounds.lock().unwrap_or_else(PoisonError::into_inner);
        *all = all.and(own);
        (all.bits() <= most_bits).then_some(())
    })?;
    let bounds = bounds.into_inner().unwrap_or_else(PoisonError::into_inner);
    if bounds.bits() == 0 {
        return Ok(());
    }
    let wanted = (range.len() * bytes / BUCKET_BYTES).max(64).ilog2().min(DIGIT_BITS);
    // SAFETY: only indices of the range are sampled.
    let rank = |i| unsafe { loops.bounds(i..i + 1) }.least;
    let buckets = Buckets::new(bounds, wanted, range.clone(), &rank);
    let digit = buckets.digit();

    // Tables are a cache line apart, since each is a different thread's.
    let stride = buckets.count.next_multiple_of(16);
    let scratch = Scratch::<Range<usize>>::new(chunks.count() * stride)?;
    let tables = scratch.places();
    // SAFETY: each chunk has a table of its own, and the tables share out the range exactly. Each
    // item that is scattered takes a place of its own, so once all are, the buckets are set.
    unsafe {
        let table = |chunk: usize| tables.skip(chunk * stride).slice(buckets.count);
        each_chunk(&|chunk| {
            (0..stride).for_each(|bucket| tables.set(chunk * stride + bucket, &(0..0)));
            loops.count(chunks.range(chunk), digit, table(chunk))
        })?;
        share_out(tables.slice(chunks.count() * stride), stride, range.start);
        each_chunk(&|chunk| loops.scatter(chunks.range(chunk), digit, table(chunk)))?;

        let last = &*table(chunks.count() - 1);
        threads::fork(buckets.count, &|bucket| {
            let start = if bucket == 0 { range.start } else { last[bucket - 1].end };
            let items = start..last[bucket].end;
            let all_tie = digit.shift == 0 || items.len() < 2;
            if !all_tie && items.len() <= largest {
                return loops.finish(items);
            }
            Chunks::new(items.clone(), ALONE).for_each(&|range| loops.store(range));
            if all_tie { Ok(()) } else { deal(loops, items, digit.shift, bytes, largest) }
        })
    }
}

/// Moves the places of all tables so that they run from `start` on, by bucket and then by table.
#[inline(never)]
fn share_out(tables: &mut Table, stride: usize, start: usize) {
    let next = &mut vec![0; stride][..];
    for table in tables.chunks(stride) {
        next.iter_mut().zip(table).for_each(|(total, places)| *total += places.end);
    }
    next.iter_mut().fold(start, |start, total| start + replace(total, start));
    for table in tables.chunks_mut(stride) {
        for (next, places) in next.iter_mut().zip(table) {
            *places = *next..*next + places.end;
            *next = places.end;
        }
    }
}
