//! A stable, parallel sample sort by normalized keys (Sanders and Winkel, "Super Scalar Sample
//! Sort").
//!
//! One `level` divides the items into buckets, and one thread sorts each bucket in its cache. A
//! bucket that is too large for that, as those of a very long input are, gets a level of its own.
//!
//! This file has the loops that depend on the item type, so that the rest is compiled once.

use std::ops::Range;

use upsweep_spec::{Error, Result};

use super::level::{self, Items, Rest, Shape};
use super::lsd;
use super::primary::{Primary, Storage};
use crate::scratch::{LocalScratch, RawBuffer, Scratch};
use crate::threads;

/// How many fragments ahead a gather prefetches.
const PREFETCH_DISTANCE: usize = 4;

/// How many levels in a row may leave most of their items in one bucket.
const MAX_POOR_LEVELS: u32 = 2;

/// What the sample sort needs to know of a kind of key.
///
/// A key may be computed more than once. Memory safety does not rely on its being the same each
/// time.
pub(super) trait Keys<T>: Copy + Sync {
    /// The most items that are sorted without waking other threads.
    const MAX_SEQUENTIAL: usize;

    /// The most items that [`finish`](Self::finish) takes.
    const MAX_BUCKET: usize;

    /// The number of 64-bit words that are written for a normalized key.
    fn words(self) -> usize;

    /// Writes the normalized key of each item, with its most significant word first.
    fn write(self, items: &Primary<impl Storage<Item = T>>, keys: &mut [u64]);

    /// Sorts one or more `items` into `primary`, on this thread. If it fails, it still copies them
    /// there in some order.
    fn finish(self, items: &mut [T], primary: &mut Primary<impl Storage<Item = T>>) -> Result<()>;

    /// Whether all of an item's key is written, and so all of any key that ties with it.
    fn is_whole(self, _item: &T) -> bool {
        true
    }

    /// Sorts two or more items whose keys tie in the words that are written, but are not whole.
    fn sort_tie(self, _tie: Primary<impl Storage<Item = T>>) -> Result<()> {
        Ok(())
    }

    /// Sorts a bucket that several levels have hardly shortened. A level looks at only a few words
    /// of each key, so long, sparse keys could take very many more.
    fn sort_sparse(self, bucket: Primary<impl Storage<Item = T>>) -> Result<()> {
        sort(bucket, self)
    }
}

/// Sorts the items. After an error they are all there, in some order.
pub(super) fn sort<S: Storage, K: Keys<S::Item>>(primary: Primary<S>, keys: K) -> Result<()> {
    sort_after(primary, keys, 0)
}

/// `poor_levels` in a row have left most of their items in this bucket.
fn sort_after<S: Storage, K: Keys<S::Item>>(
    mut primary: Primary<S>,
    keys: K,
    poor_levels: u32,
) -> Result<()> {
    let len = primary.len();
    let shape = Shape::new(len, size_of::<S::Item>(), keys.words(), K::MAX_BUCKET);
    if is_short(len, K::MAX_SEQUENTIAL) && len <= shape.max_bucket {
        let mut items = LocalScratch::new();
        return keys.finish(primary.load(0, items.slots(len)?), &mut primary);
    }
    let rest = {
        let mut alternate = Scratch::new(len)?;
        let alternate = RawBuffer::uninit(alternate.slots());
        level::run(&Buffers { primary: &primary, alternate, keys }, shape)
    };
    let is_whole = |place| keys.is_whole(&primary.get(place));
    sort_rest(rest, len, poor_levels, &is_whole, &|places, next| {
        // SAFETY: the buckets are disjoint.
        let bucket = unsafe { primary.part(places) };
        match next {
            Next::Level { poor_levels } => sort_after(bucket, keys, poor_levels),
            Next::Tie => keys.sort_tie(bucket),
            Next::Sparse => keys.sort_sparse(bucket),
        }
    })
}

/// A level doubles the work, so with two threads or fewer it pays only beyond the cache.
#[inline]
fn is_short(len: usize, max_sequential: usize) -> bool {
    len <= max_sequential || len <= 4 * max_sequential && threads::count() <= 2
}

/// How a bucket that a level has left unsorted is finished.
enum Next {
    Level { poor_levels: u32 },
    Tie,
    Sparse,
}

/// Calls `sort` in parallel with each bucket that a level of `len` items has left out of order.
fn sort_rest(
    rest: Result<Vec<Rest>>,
    len: usize,
    poor_levels: u32,
    is_whole: &dyn Fn(usize) -> bool,
    sort: &(dyn Fn(Range<usize>, Next) -> Result<()> + Sync),
) -> Result<()> {
    let mut rest = rest?;
    rest.retain(|bucket| !(bucket.is_tie && is_whole(bucket.places.start)));
    threads::try_in_order(rest.len(), &|i| {
        let Rest { places, is_tie } = rest[i].clone();
        let next = if is_tie {
            Next::Tie
        } else if places.len() == len {
            // Splitters separate the keys of their own sample, unless those have changed since.
            return Err(Error::Inconsistent);
        } else if places.len() <= len / 2 {
            Next::Level { poor_levels: 0 }
        } else if poor_levels + 1 < MAX_POOR_LEVELS {
            Next::Level { poor_levels: poor_levels + 1 }
        } else {
            Next::Sparse
        };
        sort(places, next)
    })
}

/// The primary buffer, which nothing else is using, and an alternate buffer of the same length.
struct Buffers<'a, S: Storage, K> {
    primary: &'a Primary<'a, S>,
    alternate: RawBuffer<S::Item>,
    keys: K,
}

impl<S: Storage, K: Keys<S::Item>> Items for Buffers<'_, S, K> {
    fn sample_keys(&self, positions: &[usize], keys: &mut [u64]) {
        let words = self.keys.words();
        for (i, &position) in positions.iter().enumerate() {
            let item = self.primary.window(position..position + 1);
            self.keys.write(&item, &mut keys[i * words..][..words]);
        }
    }

    fn write_keys(&self, range: Range<usize>, keys: &mut [u64]) {
        // The scatter that follows writes these slots in an order that the hardware cannot foresee.
        self.alternate.prefetch(range.clone());
        self.keys.write(&self.primary.window(range), keys);
    }

    unsafe fn scatter(&self, start: usize, buckets: &[u16], next_slots: &mut [u32]) {
        let alternate = self.alternate.skip(start);
        let items = self.primary.window(start..start + buckets.len());
        for index in 0..buckets.len() {
            let (bucket, item) = (buckets[index], items.get(index));
            // SAFETY: the caller vouches for the bucket, and for each of its slots.
            unsafe {
                let slot = lsd::next_slot(next_slots.get_unchecked_mut(usize::from(bucket)));
                alternate.set(slot, &item);
            }
        }
    }

    unsafe fn copy_back(&self, fragments: &[Range<usize>], mut start: usize) {
        for (i, fragment) in fragments.iter().enumerate() {
            self.prefetch(fragments, i);
            // SAFETY: the caller vouches for the fragments, and for the places that they fill.
            unsafe {
                let mut places = self.primary.part(start..start + fragment.len());
                places.store(self.alternate.view(fragment.clone()));
            }
            start += fragment.len();
        }
    }

    unsafe fn finish(&self, fragments: &[Range<usize>], places: Range<usize>) -> Result<()> {
        let mut bucket = match Scratch::new(places.len()) {
            Ok(bucket) => bucket,
            Err(error) => {
                // SAFETY: the caller's promises are the same.
                unsafe { self.copy_back(fragments, places.start) };
                return Err(error);
            }
        };
        let (bucket, mut len) = (RawBuffer::uninit(bucket.slots()), 0);
        // SAFETY: the caller vouches for the fragments and the places, and that they are as many.
        unsafe {
            for (i, fragment) in fragments.iter().enumerate() {
                self.prefetch(fragments, i);
                bucket.skip(len).copy_from(self.alternate.skip(fragment.start), fragment.len());
                len += fragment.len();
            }
            self.keys.finish(bucket.slice(len), &mut self.primary.part(places))
        }
    }
}

impl<S: Storage, K> Buffers<'_, S, K> {
    /// Prefetches a fragment that comes soon after the one at `index`.
    #[inline]
    fn prefetch(&self, fragments: &[Range<usize>], index: usize) {
        if let Some(ahead) = fragments.get(index + PREFETCH_DISTANCE) {
            self.alternate.prefetch(ahead.clone());
        }
    }
}
