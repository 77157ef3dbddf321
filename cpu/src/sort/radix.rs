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
use super::home::{Home, Storage};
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

/// Sorts the items. After an error they are all there, in some order.
///
/// `rank` is asked many times about each item, and no write relies on its giving the same answer.
pub(super) fn sort<S: Storage, R: Rank>(
    mut home: Home<S>,
    rank: impl Fn(&S::Item) -> R + Copy + Sync,
) -> Result<()> {
    with_places(home.len(), |scratch| {
        if home.len() <= ALONE {
            return finish(home.load(0, scratch), &mut home, rank);
        }
        let items = &mut Typed { home, scratch: Places::uninit(scratch), rank };
        sort_large(items, size_of::<S::Item>(), 8 * size_of::<R>() as u32)
    })
}

/// Sorts `items` on this thread and copies them home, which it does even if it fails.
#[inline(never)]
fn finish<S: Storage, R: Rank>(
    items: &mut [S::Item],
    home: &mut Home<S>,
    rank: impl Fn(&S::Item) -> R + Copy,
) -> Result<()> {
    let (len, mut is_sorted) = (items.len(), false);
    assert!(len <= leads::MOST);
    let room = with_places(len, |to| {
        with_places(2 * len, |words| {
            let (to, words) = (Places::uninit(to), Places::uninit(words));
            // SAFETY: both have the places that the sort needs, and it sets all those of `to`.
            home.store(unsafe {
                is_sorted = local::sort(items, to, words, u64::BITS, rank);
                to.view(0..len)
            });
            Ok(())
        })
    });
    room.inspect_err(|_| home.store_all(items))?;
    if is_sorted { Ok(()) } else { Err(contradiction()) }
}

/// A rank changed between two passes, which no `func!` can cause.
#[cold]
fn contradiction() -> Error {
    Error::Inconsistent
}

/// The places in scratch that one chunk has left in each bucket.
type Table = [Range<usize>];

/// Items at home, each with a place in scratch. This trait and the next are the loops that know the
/// types, so that the rest of the sort is compiled once.
trait AtHome: Sync {
    fn len(&self) -> usize;

    fn bounds(&self, range: Range<usize>) -> Bounds;

    /// Fills `leads` with those of the items from `start` on.
    fn leads(&self, start: usize, lead: Lead, leads: &mut [u32]);

    /// Copies the items from `start` on to the next places of their buckets. Fails if a bucket has
    /// no place left.
    ///
    /// # Safety
    ///
    /// The table has each bucket, and its places are in the scratch and in no other table.
    unsafe fn scatter(&self, start: usize, buckets: &[u32], table: &mut Table) -> Option<()>;

    /// Calls `work` with each bucket, on all threads.
    ///
    /// # Safety
    ///
    /// Every place in scratch is set, and `ends` never falls.
    unsafe fn for_each_bucket(&mut self, ends: &[usize], work: BucketWork) -> Result<()>;
}

type BucketWork<'a> = &'a (dyn Fn(usize, &mut dyn InScratch) -> Result<()> + Sync);

/// The items of a bucket, in scratch.
trait InScratch {
    /// As [`finish`].
    fn finish(&mut self) -> Result<()>;

    /// Copies them home as they are.
    fn store(&mut self) -> &mut dyn AtHome;
}

/// A home, and the sole use of as many places in scratch.
struct Typed<'a, S: Storage, F> {
    home: Home<'a, S>,
    scratch: Places<S::Item>,
    rank: F,
}

impl<S: Storage, R: Rank, F: Fn(&S::Item) -> R + Copy + Sync> AtHome for Typed<'_, S, F> {
    fn len(&self) -> usize {
        self.home.len()
    }

    fn bounds(&self, range: Range<usize>) -> Bounds {
        Bounds::of(self.home.items(range).map(|item| (self.rank)(&item)))
    }

    fn leads(&self, start: usize, lead: Lead, leads: &mut [u32]) {
        let items = self.home.items(start..start + leads.len());
        for (slot, item) in leads.iter_mut().zip(items) {
            *slot = lead.of((self.rank)(&item));
        }
    }

    unsafe fn scatter(&self, start: usize, buckets: &[u32], table: &mut Table) -> Option<()> {
        // The processor cannot follow so many streams, so each is told of its next line.
        let (scratch, line) = (self.scratch, 64usize.div_ceil(size_of::<S::Item>().max(1)));
        for (&bucket, item) in buckets.iter().zip(self.home.items(start..start + buckets.len())) {
            // SAFETY: the caller vouches for the bucket, and for each of its places.
            unsafe {
                let place = table.get_unchecked_mut(bucket as usize).next()?;
                scratch.set(place, &item);
                scratch.prefetch(place + line);
            }
        }
        Some(())
    }

    unsafe fn for_each_bucket(&mut self, ends: &[usize], work: BucketWork) -> Result<()> {
        threads::fork(ends.len(), &|bucket| {
            let range = bucket.checked_sub(1).map_or(0, |before| ends[before])..ends[bucket];
            // SAFETY: the ends never fall, so the buckets are disjoint.
            let home = unsafe { self.home.part(range.clone()) };
            let scratch = self.scratch.skip(range.start);
            work(range.len(), &mut Bucket(Typed { home, scratch, rank: self.rank }))
        })
    }
}

/// Its places in scratch are all set.
struct Bucket<'a, S: Storage, F>(Typed<'a, S, F>);

impl<'a, S: Storage, F> Bucket<'a, S, F> {
    fn items_and_home(&mut self) -> (&mut [S::Item], &mut Home<'a, S>) {
        // SAFETY: the places are set and are its own, and `self` is borrowed while they are used.
        (unsafe { self.0.scratch.slice(self.0.home.len()) }, &mut self.0.home)
    }
}

impl<S: Storage, R: Rank, F: Fn(&S::Item) -> R + Copy + Sync> InScratch for Bucket<'_, S, F> {
    fn finish(&mut self) -> Result<()> {
        let rank = self.0.rank;
        let (items, home) = self.items_and_home();
        finish(items, home, rank)
    }

    fn store(&mut self) -> &mut dyn AtHome {
        let (items, home) = self.items_and_home();
        home.store_all(items);
        &mut self.0
    }
}

/// Sorts more than [`ALONE`] items of this many `bytes`, whose ranks have this many `bits`.
fn sort_large(items: &mut dyn AtHome, bytes: usize, bits: u32) -> Result<()> {
    let share = (items.len() / threads::count()).max(ALONE);
    let largest = share.min(LARGEST_BUCKET_BYTES / bytes.max(1));
    // If the first few ranks take every bit, the bounds of the rest are not worth a pass.
    let bounds = if items.bounds(0..BATCH).bits() == bits {
        Bounds { least: 0, greatest: u64::MAX >> (u64::BITS - bits) }
    } else {
        bounds_of(items)
    };
    deal(items, bounds, bytes, largest)
}

fn chunks_of(items: &dyn AtHome) -> Chunks {
    Chunks::new(0..items.len(), items.len().div_ceil(4 * threads::count()).max(ALONE / 2))
}

fn bounds_of(items: &dyn AtHome) -> Bounds {
    let (chunks, bounds) = (chunks_of(items), Mutex::new(Bounds::NONE));
    threads::in_order(chunks.count(), &|chunk| {
        let own = items.bounds(chunks.range(chunk));
        let mut all = bounds.lock().unwrap_or_else(PoisonError::into_inner);
        *all = all.and(own);
    });
    bounds.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Sorts items of this many `bytes`. A bucket of up to `largest` items is left to one thread.
fn deal(items: &mut dyn AtHome, bounds: Bounds, bytes: usize, largest: usize) -> Result<()> {
    if bounds.bits() == 0 {
        return Ok(());
    }
    let wanted = (items.len() * bytes / BUCKET_BYTES).max(64).ilog2().min(DIGIT_BITS);
    let buckets = Buckets::new(bounds, wanted, 0..items.len(), &|i| items.bounds(i..i + 1).least);
    let bits_left = buckets.cell.shift;
    scatter(items, &buckets, &|len, bucket| {
        let all_tie = bits_left == 0 || len < 2;
        if !all_tie && len <= largest {
            return bucket.finish();
        }
        let items = bucket.store();
        if all_tie {
            return Ok(());
        }
        // The bits fall at each level, which ends the recursion.
        let bounds = bounds_of(items);
        if bounds.bits() > bits_left {
            return Err(contradiction());
        }
        deal(items, bounds, bytes, largest)
    })
}

/// Copies the items to their buckets in scratch, and calls `work` with each bucket and its length.
fn scatter(items: &mut dyn AtHome, buckets: &Buckets, work: BucketWork) -> Result<()> {
    let chunks = chunks_of(items);
    // Calls `visit` with each batch of a chunk: where it starts, and the bucket of each item.
    let for_each_batch = |chunk: usize, visit: &mut dyn FnMut(usize, &[u32])| {
        let mut numbers = [0; BATCH];
        for batch in Chunks::new(chunks.range(chunk), BATCH).iter() {
            let numbers = &mut numbers[..batch.len()];
            items.leads(batch.start, buckets.lead, numbers);
            buckets.assign(numbers);
            visit(batch.start, numbers);
        }
    };

    // Tables are a cache line apart, since each is a different thread's.
    let stride = buckets.count.next_multiple_of(16);
    let mut scratch = Scratch::new(chunks.count() * stride)?;
    let (tables, failed) = (scratch.fill(|range| range.map(|_| 0..0)), AtomicBool::new(false));
    threads::for_each_mut(tables, stride, &|first, table| {
        for_each_batch(first / stride, &mut |_, numbers| {
            for &bucket in numbers {
                // SAFETY: `assign` gives only buckets below their count, and the table has those.
                unsafe { table.get_unchecked_mut(bucket as usize) }.end += 1;
            }
        });
    });
    share_out(tables, stride);
    threads::for_each_mut(tables, stride, &|first, table| {
        for_each_batch(first / stride, &mut |start, numbers| {
            // SAFETY: the table has every bucket, and the tables share out the scratch exactly.
            if unsafe { items.scatter(start, numbers, table) }.is_none() {
                failed.store(true, Relaxed);
            }
        });
    });
    if failed.into_inner() {
        return Err(contradiction());
    }
    let last = &tables[tables.len() - stride..][..buckets.count];
    let ends = Vec::from_iter(last.iter().map(|places| places.end));
    drop(scratch);
    // SAFETY: each item took a place of its own, so all are set. The buckets were laid out in order.
    unsafe { items.for_each_bucket(&ends, work) }
}

/// Moves the places of all tables so that they run from zero on, by bucket and then by table.
#[inline(never)]
fn share_out(tables: &mut Table, stride: usize) {
    let next = &mut vec![0; stride][..];
    for table in tables.chunks(stride) {
        next.iter_mut().zip(table).for_each(|(total, places)| *total += places.end);
    }
    next.iter_mut().fold(0, |start, total| start + replace(total, start));
    for table in tables.chunks_mut(stride) {
        for (next, places) in next.iter_mut().zip(table) {
            *places = *next..*next + places.end;
            *next = places.end;
        }
    }
}
