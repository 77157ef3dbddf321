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

use super::buckets::Buckets;
use super::home::Home;
use super::rank::{Bounds, Lead, Rank};
use super::{leads, local};
use crate::chunks::Chunks;
use crate::scratch::{Places, Scratch, with_places};
use crate::threads;

/// The most items that are sorted without waking other threads.
pub(super) const ALONE: usize = 1 << 15;

/// The size of bucket that a pass aims for, and the largest that one thread sorts.
const BUCKET_BYTES: usize = 32 << 10;
const LARGEST_BUCKET_BYTES: usize = 1 << 20;

const _: () = assert!(LARGEST_BUCKET_BYTES <= leads::MOST && ALONE <= leads::MOST);

/// How many leads are taken at a time, in a loop of their own that vectorises.
const BATCH: usize = 64;

/// The most bits that a pass takes. With more buckets, their ends fall out of the cache.
const DIGIT_BITS: u32 = 11;

/// Sorts the items of `range`. After an error they are all there, in some order.
///
/// `rank` is asked many times about each item, and no write relies on its giving the same answer.
///
/// # Safety
///
/// Nothing else is using the items.
pub(super) unsafe fn sort<H: Home, R: Rank>(
    home: H,
    range: Range<usize>,
    rank: impl Fn(&H::Item) -> R + Copy + Sync,
) -> Result<()> {
    // SAFETY: the scratch has a place for each item, and the caller promises the rest.
    with_places(range.len(), |scratch| unsafe {
        let loops = Typed { home, scratch, start: range.start, rank };
        if range.len() <= ALONE {
            home.load(range.clone(), scratch);
            return loops.finish(range);
        }
        sort_large(&loops, range, size_of::<H::Item>(), 8 * size_of::<R>() as u32)
    })
}

/// The bits of a computed NaN can make a key function do this.
#[cold]
fn contradiction() -> Error {
    Error::Inconsistent
}

/// The places in scratch that one chunk has left in each bucket.
type Table = [Range<usize>];

/// The loops that know the types. Each needs its items to be set and to be this thread's alone.
trait Loops: Sync {
    /// Of items at home.
    unsafe fn bounds(&self, range: Range<usize>) -> Bounds;
    /// Of items at home, from `start` on.
    unsafe fn leads(&self, start: usize, lead: Lead, leads: &mut [u32]);
    /// Copies items at home, from `start` on, to the next places of their buckets, which must be in
    /// the table. Fails if a bucket has no place left.
    unsafe fn scatter(&self, start: usize, buckets: &[u32], table: &mut Table) -> Option<()>;
    /// Copies items home from scratch.
    unsafe fn store(&self, range: Range<usize>);
    /// Sorts items in scratch and copies them home, which it does even if it fails.
    unsafe fn finish(&self, range: Range<usize>) -> Result<()>;
}

#[derive(Clone, Copy)]
struct Typed<H: Home, F> {
    home: H,
    scratch: Places<H::Item>,
    /// The index at home of the first place in scratch.
    start: usize,
    rank: F,
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "the trait states what they all rely on")]
impl<H: Home, R: Rank, F: Fn(&H::Item) -> R + Copy + Sync> Loops for Typed<H, F> {
    unsafe fn bounds(&self, range: Range<usize>) -> Bounds {
        Bounds::of(range.map(|i| (self.rank)(&unsafe { self.home.read(i) })))
    }

    unsafe fn leads(&self, start: usize, lead: Lead, leads: &mut [u32]) {
        for (offset, slot) in leads.iter_mut().enumerate() {
            *slot = lead.of((self.rank)(&unsafe { self.home.read(start + offset) }));
        }
    }

    unsafe fn scatter(&self, start: usize, buckets: &[u32], table: &mut Table) -> Option<()> {
        // The processor cannot follow so many streams, so each is told of its next line.
        let line = 64usize.div_ceil(size_of::<H::Item>().max(1));
        let Self { home, scratch, .. } = *self;
        for (offset, &bucket) in buckets.iter().enumerate() {
            let place = unsafe { table.get_unchecked_mut(bucket as usize) }.next()?;
            unsafe { scratch.set(place, &home.read(start + offset)) };
            scratch.prefetch(place + line);
        }
        Some(())
    }

    #[inline(never)]
    unsafe fn store(&self, range: Range<usize>) {
        unsafe { self.put_home(range.clone(), self.scratch.skip(range.start - self.start)) }
    }

    #[inline(never)]
    unsafe fn finish(&self, range: Range<usize>) -> Result<()> {
        let items = unsafe { self.scratch.skip(range.start - self.start).slice(range.len()) };
        let mut is_sorted = false;
        let room = with_places(range.len(), |sorted| {
            with_places(2 * range.len(), |words| unsafe {
                is_sorted = local::sort(items, sorted, words, u64::BITS, self.rank);
                self.put_home(range.clone(), sorted);
                Ok(())
            })
        });
        room.inspect_err(|_| unsafe { self.store(range) })?;
        if is_sorted { Ok(()) } else { Err(contradiction()) }
    }
}

impl<H: Home, F> Typed<H, F> {
    /// One copy of [`Home::store`] for all its uses.
    #[inline(never)]
    unsafe fn put_home(&self, range: Range<usize>, from: Places<H::Item>) {
        // SAFETY: the caller's promises are the same.
        unsafe { self.home.store(range, from) }
    }
}

/// Sorts items of this many `bytes`, whose ranks have this many `bits`.
///
/// # Safety
///
/// Nothing else is using them, at home or in scratch.
unsafe fn sort_large(
    loops: &dyn Loops,
    range: Range<usize>,
    bytes: usize,
    bits: u32,
) -> Result<()> {
    let share = (range.len() / threads::count()).max(ALONE);
    let largest = share.min(LARGEST_BUCKET_BYTES / bytes.max(1));
    let dealer = Dealer { loops, start: range.start, bytes, largest };
    // SAFETY: the caller's promise is the same, and there are more items than a batch.
    unsafe {
        // If the first few ranks take every bit, the bounds of the rest are not worth a pass.
        let bounds = if loops.bounds(range.start..range.start + BATCH).bits() == bits {
            Bounds { least: 0, greatest: u64::MAX >> (u64::BITS - bits) }
        } else {
            dealer.bounds(range.clone())
        };
        dealer.deal(range, bounds)
    }
}

/// Each method needs nothing else to be using its range, at home or in scratch.
struct Dealer<'a> {
    loops: &'a dyn Loops,
    /// The index at home of the first place in scratch.
    start: usize,
    bytes: usize,
    /// The most items in a bucket that is left to one thread.
    largest: usize,
}

impl Dealer<'_> {
    fn chunks(range: Range<usize>) -> Chunks {
        let size = range.len().div_ceil(4 * threads::count()).max(ALONE / 2);
        Chunks::new(range, size)
    }

    /// Of items at home.
    unsafe fn bounds(&self, range: Range<usize>) -> Bounds {
        let (chunks, bounds) = (Self::chunks(range), Mutex::new(Bounds::NONE));
        threads::in_order(chunks.count(), &|chunk| {
            // SAFETY: the chunk is within the range.
            let own = unsafe { self.loops.bounds(chunks.range(chunk)) };
            let mut all = bounds.lock().unwrap_or_else(PoisonError::into_inner);
            *all = all.and(own);
        });
        bounds.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sorts items that are at home.
    unsafe fn deal(&self, range: Range<usize>, bounds: Bounds) -> Result<()> {
        if bounds.bits() == 0 {
            return Ok(());
        }
        let Self { loops, start, bytes, largest } = *self;
        let wanted = (range.len() * bytes / BUCKET_BYTES).max(64).ilog2().min(DIGIT_BITS);
        // SAFETY: only indices of the range are sampled.
        let rank = |i| unsafe { loops.bounds(i..i + 1) }.least;
        let buckets = Buckets::new(bounds, wanted, range.clone(), &rank);
        let bits_left = buckets.cell.shift;
        // SAFETY: the buckets are disjoint parts of the range, and are set once it is scattered.
        unsafe {
            let ends = self.scatter(range.clone(), &buckets)?;
            threads::fork(buckets.count, &|bucket| {
                let first = if bucket == 0 { range.start } else { start + ends[bucket - 1] };
                let items = first..start + ends[bucket];
                let all_tie = bits_left == 0 || items.len() < 2;
                if !all_tie && items.len() <= largest {
                    return loops.finish(items);
                }
                Chunks::new(items.clone(), ALONE).for_each(&|range| loops.store(range));
                if all_tie {
                    return Ok(());
                }
                // The bits fall at each level, which ends the recursion.
                let bounds = self.bounds(items.clone());
                if bounds.bits() > bits_left {
                    Err(contradiction())
                } else {
                    self.deal(items, bounds)
                }
            })
        }
    }

    /// Copies items at home to their buckets, and returns the place in scratch where each ends.
    unsafe fn scatter(&self, range: Range<usize>, buckets: &Buckets) -> Result<Vec<usize>> {
        let chunks = Self::chunks(range.clone());
        let batches = |chunk: usize| {
            let Range { start, end } = chunks.range(chunk);
            (start..end).step_by(BATCH).map(move |start| (start, BATCH.min(end - start)))
        };
        let assign = |start: usize, batch: &mut [u32]| {
            // SAFETY: the batch is within the range.
            unsafe { self.loops.leads(start, buckets.lead, batch) };
            buckets.assign(batch);
        };

        // Tables are a cache line apart, since each is a different thread's.
        let stride = buckets.count.next_multiple_of(16);
        let scratch = Scratch::<Range<usize>>::new(chunks.count() * stride)?;
        let (tables, failed) = (scratch.places(), AtomicBool::new(false));
        // SAFETY: each chunk has a table of its own, with every bucket, and the tables share out the
        // range exactly. Each item takes a place of its own, so if none fails, all places are set.
        unsafe {
            let table = |chunk: usize| tables.skip(chunk * stride).slice(buckets.count);
            threads::in_order(chunks.count(), &|chunk| {
                (0..stride).for_each(|bucket| tables.set(chunk * stride + bucket, &(0..0)));
                let (table, mut batch) = (table(chunk), [0; BATCH]);
                for (start, len) in batches(chunk) {
                    assign(start, &mut batch[..len]);
                    batch[..len]
                        .iter()
                        .for_each(|&at| table.get_unchecked_mut(at as usize).end += 1);
                }
            });
            share_out(tables.slice(chunks.count() * stride), stride, range.start - self.start);
            threads::in_order(chunks.count(), &|chunk| {
                let (table, mut batch) = (table(chunk), [0; BATCH]);
                for (start, len) in batches(chunk) {
                    assign(start, &mut batch[..len]);
                    if self.loops.scatter(start, &batch[..len], table).is_none() {
                        return failed.store(true, Relaxed);
                    }
                }
            });
            let ends = table(chunks.count() - 1).iter().map(|places| places.end);
            if failed.into_inner() { Err(contradiction()) } else { Ok(ends.collect()) }
        }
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
