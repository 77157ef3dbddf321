//! A stable, parallel MSD radix sort by a radix key of up to 64 bits.
//!
//! One pass counts the keys of each chunk, and then scatters the items from the primary buffer into
//! buckets in an alternate buffer. One thread sorts each bucket in its cache and writes it back to
//! the primary buffer. A bucket that is too large for that is copied back unsorted, and gets
//! another pass on its next digit.

use std::mem::{MaybeUninit, replace};
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use upsweep_spec::{Error, Result};

use super::buckets::Buckets;
use super::primary::{Primary, Storage};
use super::radix_key::{Bounds, RadixKey, TopBits};
use super::{in_cache, lsd, merge};
use crate::chunks::Chunks;
use crate::scratch::{RawBuffer, Scratch, with_scratch};
use crate::threads;

/// The most items that are sorted by insertion, which costs less than finding the keys' bounds.
const MAX_INSERTION: usize = 16;

/// The most items that are sorted without waking other threads.
pub(super) const MAX_SEQUENTIAL: usize = 1 << 15;

/// The size of bucket that a pass aims for, and the largest that one thread sorts.
const BUCKET_BYTES: usize = 32 << 10;
const LARGEST_BUCKET_BYTES: usize = 1 << 20;

const _: () = assert!(LARGEST_BUCKET_BYTES <= lsd::MAX_ITEMS && MAX_SEQUENTIAL <= lsd::MAX_ITEMS);

/// How many keys have their top bits extracted at a time, in a separate loop that vectorises.
const BATCH: usize = 64;

/// The width of the widest digit. With more buckets, the cache lines being written no longer fit
/// the cache.
const DIGIT_BITS: u32 = 11;

/// Sorts the items. After an error they are all there, in some order.
///
/// `radix_key` is called several times for each item. Memory safety does not rely on its returning
/// the same result each time.
pub(super) fn sort<S: Storage, R: RadixKey>(
    mut primary: Primary<S>,
    radix_key: impl Fn(&S::Item) -> R + Copy + Sync,
) -> Result<()> {
    if primary.len() <= MAX_INSERTION {
        let mut buffer = [const { MaybeUninit::uninit() }; MAX_INSERTION];
        let items = primary.load(0, &mut buffer[..primary.len()]);
        merge::insert(items, |a, b| radix_key(a) < radix_key(b));
        primary.store(&*items);
        return Ok(());
    }
    with_scratch(primary.len(), |alternate| {
        if primary.len() <= MAX_SEQUENTIAL {
            return finish(primary.load(0, alternate), &mut primary, radix_key);
        }
        let items = &mut Buffers { primary, alternate: RawBuffer::uninit(alternate), radix_key };
        sort_large(items, size_of::<S::Item>(), 8 * size_of::<R>() as u32)
    })
}

/// Sorts `items` on this thread into `primary`. If it fails, it still copies them there in some
/// order.
#[inline(never)]
fn finish<S: Storage, R: RadixKey>(
    items: &mut [S::Item],
    primary: &mut Primary<S>,
    radix_key: impl Fn(&S::Item) -> R + Copy,
) -> Result<()> {
    let (len, mut is_sorted) = (items.len(), false);
    assert!(len <= lsd::MAX_ITEMS);
    let allocated = with_scratch(len, |to| {
        with_scratch(2 * len, |words| {
            let (to, words) = (RawBuffer::uninit(to), RawBuffer::uninit(words));
            // SAFETY: both have the slots that the sort needs, and it sets all those of `to`.
            primary.store(unsafe {
                is_sorted = in_cache::sort(items, to, words, u64::BITS, radix_key);
                to.view(0..len)
            });
            Ok(())
        })
    });
    allocated.inspect_err(|_| primary.store_all(items))?;
    if is_sorted { Ok(()) } else { Err(inconsistent_keys()) }
}

/// The error for a radix key that changed between two passes, which no `func!` can cause.
#[cold]
fn inconsistent_keys() -> Error {
    Error::Inconsistent
}

/// For each bucket, the slots of the alternate buffer that one chunk has yet to fill.
type Table = [Range<usize>];

/// Items in the primary buffer, each with a slot in the alternate buffer. This trait and the next
/// hold the loops that depend on the item type, so that the rest of the sort is compiled once.
trait InPrimary: Sync {
    fn len(&self) -> usize;

    fn bounds(&self, range: Range<usize>) -> Bounds;

    /// Fills `tops` with the top bits of the keys from `start` on.
    fn top_bits(&self, start: usize, top: TopBits, tops: &mut [u32]);

    /// Copies the items from `start` on to the next slots of their buckets. Fails if a bucket has
    /// no slot left.
    ///
    /// # Safety
    ///
    /// The table has each bucket, and its slots are in the alternate buffer and in no other table.
    unsafe fn scatter(&self, start: usize, buckets: &[u32], table: &mut Table) -> Option<()>;

    /// Calls `work` with each bucket's length and its items, on all threads.
    ///
    /// # Safety
    ///
    /// Every slot of the alternate buffer is initialised, and `ends` is in ascending order.
    unsafe fn for_each_bucket(&mut self, ends: &[usize], work: BucketWork) -> Result<()>;
}

type BucketWork<'a> = &'a (dyn Fn(usize, &mut dyn InAlternate) -> Result<()> + Sync);

/// The items of one bucket, in the alternate buffer.
trait InAlternate {
    /// As [`finish`].
    fn finish(&mut self) -> Result<()>;

    /// Copies the items back to the primary buffer, unsorted.
    fn store(&mut self) -> &mut dyn InPrimary;
}

/// Exclusive access to a range of the primary buffer, and to the same range of the alternate
/// buffer.
struct Buffers<'a, S: Storage, F> {
    primary: Primary<'a, S>,
    alternate: RawBuffer<S::Item>,
    radix_key: F,
}

impl<S: Storage, R: RadixKey, F: Fn(&S::Item) -> R + Copy + Sync> InPrimary for Buffers<'_, S, F> {
    fn len(&self) -> usize {
        self.primary.len()
    }

    fn bounds(&self, range: Range<usize>) -> Bounds {
        Bounds::of(self.primary.items(range).map(|item| (self.radix_key)(&item)))
    }

    fn top_bits(&self, start: usize, top: TopBits, tops: &mut [u32]) {
        let items = self.primary.items(start..start + tops.len());
        for (slot, item) in tops.iter_mut().zip(items) {
            *slot = top.of((self.radix_key)(&item));
        }
    }

    unsafe fn scatter(&self, start: usize, buckets: &[u32], table: &mut Table) -> Option<()> {
        // The hardware prefetcher cannot follow this many streams, so each write prefetches its
        // bucket's next cache line.
        let (alternate, line) = (self.alternate, 64usize.div_ceil(size_of::<S::Item>().max(1)));
        for (&bucket, item) in buckets.iter().zip(self.primary.items(start..start + buckets.len()))
        {
            // SAFETY: the caller vouches for the bucket, and for each of its slots.
            unsafe {
                let slot = table.get_unchecked_mut(bucket as usize).next()?;
                alternate.set(slot, &item);
                alternate.prefetch(slot + line);
            }
        }
        Some(())
    }

    unsafe fn for_each_bucket(&mut self, ends: &[usize], work: BucketWork) -> Result<()> {
        threads::fork(ends.len(), &|bucket| {
            let range = bucket.checked_sub(1).map_or(0, |before| ends[before])..ends[bucket];
            // SAFETY: the ends ascend, so the buckets are disjoint.
            let primary = unsafe { self.primary.part(range.clone()) };
            let alternate = self.alternate.skip(range.start);
            work(
                range.len(),
                &mut Bucket(Buffers { primary, alternate, radix_key: self.radix_key }),
            )
        })
    }
}

/// Buffers whose alternate slots are all initialised.
struct Bucket<'a, S: Storage, F>(Buffers<'a, S, F>);

impl<'a, S: Storage, F> Bucket<'a, S, F> {
    fn items_and_primary(&mut self) -> (&mut [S::Item], &mut Primary<'a, S>) {
        // SAFETY: the slots are set and are its own, and `self` is borrowed while they are used.
        (unsafe { self.0.alternate.slice(self.0.primary.len()) }, &mut self.0.primary)
    }
}

impl<S: Storage, R: RadixKey, F: Fn(&S::Item) -> R + Copy + Sync> InAlternate for Bucket<'_, S, F> {
    fn finish(&mut self) -> Result<()> {
        let radix_key = self.0.radix_key;
        let (items, primary) = self.items_and_primary();
        finish(items, primary, radix_key)
    }

    fn store(&mut self) -> &mut dyn InPrimary {
        let (items, primary) = self.items_and_primary();
        primary.store_all(items);
        &mut self.0
    }
}

/// Sorts more than [`MAX_SEQUENTIAL`] items. An item has `bytes` bytes, and its radix key has
/// `bits` bits.
fn sort_large(items: &mut dyn InPrimary, bytes: usize, bits: u32) -> Result<()> {
    let per_thread = (items.len() / threads::count()).max(MAX_SEQUENTIAL);
    let largest = per_thread.min(LARGEST_BUCKET_BYTES / bytes.max(1));
    // If the first few keys already span every bit, a pass to find the exact bounds would gain
    // nothing.
    let bounds = if items.bounds(0..BATCH).bits() == bits {
        Bounds { min: 0, max: u64::MAX >> (u64::BITS - bits) }
    } else {
        bounds_of(items)
    };
    sort_by_top_digit(items, bounds, bytes, largest)
}

fn chunks_of(items: &dyn InPrimary) -> Chunks {
    Chunks::new(0..items.len(), items.len().div_ceil(4 * threads::count()).max(MAX_SEQUENTIAL / 2))
}

fn bounds_of(items: &dyn InPrimary) -> Bounds {
    let (chunks, bounds) = (chunks_of(items), Mutex::new(Bounds::NONE));
    threads::in_order(chunks.count(), &|chunk| {
        let own = items.bounds(chunks.range(chunk));
        let mut all = bounds.lock().unwrap_or_else(PoisonError::into_inner);
        *all = all.and(own);
    });
    bounds.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Sorts items of `bytes` bytes each: one MSD pass, and then the sort of each bucket. A bucket of
/// up to `largest` items is left to one thread.
fn sort_by_top_digit(
    items: &mut dyn InPrimary,
    bounds: Bounds,
    bytes: usize,
    largest: usize,
) -> Result<()> {
    if bounds.bits() == 0 {
        return Ok(());
    }
    let wanted = (items.len() * bytes / BUCKET_BYTES).max(64).ilog2().min(DIGIT_BITS);
    let buckets = Buckets::new(bounds, wanted, 0..items.len(), &|i| items.bounds(i..i + 1).min);
    let bits_left = buckets.digit.shift;
    scatter(items, &buckets, &|len, bucket| {
        let all_equal = bits_left == 0 || len < 2;
        if !all_equal && len <= largest {
            return bucket.finish();
        }
        let items = bucket.store();
        if all_equal {
            return Ok(());
        }
        // Fewer bits remain at each level, which bounds the recursion.
        let bounds = bounds_of(items);
        if bounds.bits() > bits_left {
            return Err(inconsistent_keys());
        }
        sort_by_top_digit(items, bounds, bytes, largest)
    })
}

/// Copies the items to their buckets in the alternate buffer, and calls `work` with each bucket and
/// its length.
fn scatter(items: &mut dyn InPrimary, buckets: &Buckets, work: BucketWork) -> Result<()> {
    let chunks = chunks_of(items);
    // Calls `visit` with each batch of a chunk: where it starts, and the bucket of each item.
    let for_each_batch = |chunk: usize, visit: &mut dyn FnMut(usize, &[u32])| {
        let mut numbers = [0; BATCH];
        for batch in Chunks::new(chunks.range(chunk), BATCH).iter() {
            let numbers = &mut numbers[..batch.len()];
            items.top_bits(batch.start, buckets.top, numbers);
            buckets.assign(numbers);
            visit(batch.start, numbers);
        }
    };

    // Each chunk's table is padded to whole cache lines, since different threads write them.
    let stride = buckets.count.next_multiple_of(16);
    let mut table_memory = Scratch::new(chunks.count() * stride)?;
    let (tables, failed) = (table_memory.fill(|range| range.map(|_| 0..0)), AtomicBool::new(false));
    threads::for_each_mut(tables, stride, &|first, table| {
        for_each_batch(first / stride, &mut |_, numbers| {
            for &bucket in numbers {
                // SAFETY: `assign` gives only buckets below their count, and the table has those.
                unsafe { table.get_unchecked_mut(bucket as usize) }.end += 1;
            }
        });
    });
    counts_to_ranges(tables, stride);
    threads::for_each_mut(tables, stride, &|first, table| {
        for_each_batch(first / stride, &mut |start, numbers| {
            // SAFETY: the table has every bucket, and the tables' ranges partition the alternate
            // buffer.
            if unsafe { items.scatter(start, numbers, table) }.is_none() {
                failed.store(true, Relaxed);
            }
        });
    });
    if failed.into_inner() {
        return Err(inconsistent_keys());
    }
    let last = &tables[tables.len() - stride..][..buckets.count];
    let ends = Vec::from_iter(last.iter().map(|slots| slots.end));
    drop(table_memory);
    // SAFETY: each item took a slot of its own, so all are set. The buckets were laid out in order.
    unsafe { items.for_each_bucket(&ends, work) }
}

/// Turns each table's counts into ranges of slots, by an exclusive sum in order of bucket and then
/// of chunk. That order makes the pass stable.
#[inline(never)]
fn counts_to_ranges(tables: &mut Table, stride: usize) {
    let next = &mut vec![0; stride][..];
    for table in tables.chunks(stride) {
        next.iter_mut().zip(table).for_each(|(total, slots)| *total += slots.end);
    }
    next.iter_mut().fold(0, |start, total| start + replace(total, start));
    for table in tables.chunks_mut(stride) {
        for (next, slots) in next.iter_mut().zip(table) {
            *slots = *next..*next + slots.end;
            *next = slots.end;
        }
    }
}
