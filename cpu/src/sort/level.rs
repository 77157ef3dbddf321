//! One level of the sample sort, which reads and writes each item twice. Nothing here is generic.
//!
//! In the first phase each chunk is sorted by bucket, into its own range of the alternate buffer.
//! In the second, each bucket gathers its fragment from every chunk, is sorted in the cache, and is
//! written to the primary buffer. The fragments come in the order of their chunks, which makes the
//! level stable.
//!
//! Scattering straight to the buckets would take a pass to count them first. It would also have
//! every thread write all over the buffer, so that they fault on the same pages, and buckets of
//! equal size would compete for the same sets of the cache.

use std::hash::{BuildHasher, RandomState};
use std::iter::repeat_n;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use upsweep_spec::Result;

use super::lsd::exclusive_sum;
use super::prefix;
use super::splitters::{self, Splitters};
use crate::chunks::Chunks;
use crate::scratch::{Scratch, try_vec};
use crate::threads;

/// The size of bucket that a level aims for, and the largest that one thread sorts.
const BUCKET_BYTES: usize = 128 << 10;
const MAX_BUCKET_BYTES: usize = 2 << 20;

/// One thread sorts this many items however wide they are, as fewer make too small a sample.
const FEW_ITEMS: usize = MIN_QUANTILES * OVERSAMPLING;

/// A short input still has this many buckets, unless they would be smaller than `MIN_BUCKET_BYTES`,
/// so that the threads get even shares.
const BALANCED_BUCKETS: usize = 128;
const MIN_BUCKET_BYTES: usize = 8 << 10;

/// With more quantiles the fragments get too short, and with fewer a level may separate nothing.
const MAX_QUANTILES: usize = 2048;
const MIN_QUANTILES: usize = 8;

/// The keys that are sampled for each quantile.
const OVERSAMPLING: usize = 6;

/// A chunk has this size, unless its fragments would be shorter than `FRAGMENT_BYTES` on average.
const CHUNK_BYTES: usize = 384 << 10;
const FRAGMENT_BYTES: usize = 512;

/// A short input has smaller chunks, down to this size, so that each thread gets several.
const MIN_CHUNK_BYTES: usize = 16 << 10;
const TASKS_PER_THREAD: usize = 4;

/// The thread that first touches a huge page clears it, and so does any other that touches it
/// meanwhile. A thread therefore takes neighbouring chunks of about this size together.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// How many words of keys are classified at a time.
const BATCH_WORDS: usize = 512;

/// The sizes of an input.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    len: usize,
    item_bytes: usize,
    key_words: usize,
    /// The room that an item or its key takes in a bucket, whichever is more.
    bucket_bytes: usize,
    /// The most items that one thread sorts.
    pub(super) max_bucket: usize,
}

impl Shape {
    #[inline]
    pub(super) fn new(len: usize, item_bytes: usize, key_words: usize, max_bucket: usize) -> Self {
        let (item_bytes, bucket_bytes) = (item_bytes.max(1), item_bytes.max(8 * key_words));
        let max_bucket = (MAX_BUCKET_BYTES / bucket_bytes).clamp(FEW_ITEMS, max_bucket);
        Self { len, item_bytes, key_words, bucket_bytes, max_bucket }
    }

    fn quantiles(self) -> usize {
        let bytes = self.len * self.bucket_bytes;
        let balanced = BALANCED_BUCKETS.min(bytes / MIN_BUCKET_BYTES);
        // The sample is a small share even of a few very wide items, since one thread sorts it.
        let affordable = self.len / (4 * OVERSAMPLING);
        (bytes / BUCKET_BYTES).max(balanced).min(affordable).clamp(MIN_QUANTILES, MAX_QUANTILES)
    }
}

/// A bucket of two or more items that is back in the primary buffer, but that was not sorted.
#[derive(Clone)]
pub(super) struct Rest {
    pub(super) places: Range<usize>,
    /// Whether its keys are all equal, as far as they are written.
    pub(super) is_tie: bool,
}

/// The items in the primary buffer, each with a slot in the alternate buffer.
pub(super) trait Items: Sync {
    /// Writes the normalized keys of the items at `positions` of the primary buffer.
    fn sample_keys(&self, positions: &[usize], keys: &mut [u64]);

    /// Writes the normalized keys of a range of the primary buffer.
    fn write_keys(&self, range: Range<usize>, keys: &mut [u64]);

    /// Copies the items from `start` on to the next slots of their buckets, which count from
    /// `start` too.
    ///
    /// # Safety
    ///
    /// `next_slots` has each bucket, and gives each item a slot that nothing else is using.
    unsafe fn scatter(&self, start: usize, buckets: &[u16], next_slots: &mut [u32]);

    /// Copies fragments of the alternate buffer to the primary buffer, from `start` on.
    ///
    /// # Safety
    ///
    /// The fragments are set, and nothing else is using the places that they fill.
    unsafe fn copy_back(&self, fragments: &[Range<usize>], start: usize);

    /// As [`copy_back`](Self::copy_back), but also sorts the items, unless it fails.
    ///
    /// # Safety
    ///
    /// The same, and the fragments have an item for each of `places`.
    unsafe fn finish(&self, fragments: &[Range<usize>], places: Range<usize>) -> Result<()>;
}

/// Sorts more than [`FEW_ITEMS`] items, but for the buckets that it returns.
pub(super) fn run(items: &dyn Items, shape: Shape) -> Result<Vec<Rest>> {
    let (Shape { len, item_bytes, key_words, .. }, quantiles) = (shape, shape.quantiles());
    let splitters = sampled_splitters(items, len, key_words, quantiles)?;

    let share = len.div_ceil(TASKS_PER_THREAD * threads::count());
    let share = share.max(MIN_CHUNK_BYTES.div_ceil(item_bytes));
    let chunk_len = CHUNK_BYTES.max(quantiles * FRAGMENT_BYTES).div_ceil(item_bytes).min(share);
    let chunks = Chunks::new(0..len, chunk_len);
    let chunks_per_task = (HUGE_PAGE_BYTES / item_bytes).min(share).div_ceil(chunk_len);
    let first_tasks = Chunks::new(0..chunks.count(), chunks_per_task);
    let second_tasks = Vec::from_iter((0..splitters.count()).flat_map(|bucket| {
        // An equality bucket can be of any size, so threads share the copying of it.
        let parts = splitters.equal_quantiles(bucket).unwrap_or(1);
        let parts = Chunks::new(0..chunks.count(), chunks.count().div_ceil(parts));
        parts.iter().map(move |chunks| (bucket, chunks))
    }));

    let tables = try_vec(repeat_n(OnceLock::new(), chunks.count()))?;
    let level = Level { items, shape, splitters, chunks, tables };
    let rest = Mutex::new(Vec::new());
    let lock = || rest.lock().unwrap_or_else(PoisonError::into_inner);
    let partition = |task| first_tasks.range(task).try_for_each(|chunk| level.partition(chunk));
    let gather = |task: usize| {
        let (bucket, chunks) = second_tasks[task].clone();
        // SAFETY: the first phase has ended, and no two tasks share a fragment.
        if let Some(bucket) = unsafe { level.gather(bucket, chunks) }? {
            lock().push(bucket);
        }
        Ok(())
    };
    threads::in_two_phases((first_tasks.count(), &partition), (second_tasks.len(), &gather))?;
    Ok(std::mem::take(&mut lock()))
}

/// Samples one key from each of many equal ranges. The positions are random, so that no input can
/// defeat them level after level. The result of the sort does not depend on them.
fn sampled_splitters(
    items: &dyn Items,
    len: usize,
    key_words: usize,
    quantiles: usize,
) -> Result<Splitters> {
    let count = quantiles * OVERSAMPLING;
    let mut random = fastrand::Rng::with_seed(RandomState::new().hash_one(len));
    let start = |i: usize| i * (len / count) + i.min(len % count);
    let positions = try_vec((0..count).map(|i| random.usize(start(i)..start(i + 1))))?;
    let mut sample = Scratch::new(count * key_words)?;
    let sample = sample.fill(|_| 0);
    let chunk_words = Chunks::of::<u64>(0).size.next_multiple_of(key_words);
    Chunks::for_each_mut(sample, chunk_words, &|first, keys| {
        items.sample_keys(&positions[first / key_words..][..keys.len() / key_words], keys);
    });
    let sample = &*sample;
    let mut quantile_keys = Vec::new();
    prefix::sort(sample, key_words, &mut |entries| {
        let chosen = entries.iter().step_by(OVERSAMPLING).skip(1);
        quantile_keys.extend(chosen.map(|entry| &sample[entry.index() * key_words..][..key_words]));
    })?;
    Splitters::new(&quantile_keys)
}

struct Level<'a> {
    items: &'a dyn Items,
    shape: Shape,
    splitters: Splitters,
    chunks: Chunks,
    /// For each chunk that has been partitioned, the offsets of its fragments.
    tables: Vec<OnceLock<Vec<u32>>>,
}

impl Level<'_> {
    /// Sorts a chunk by bucket, into the alternate buffer.
    fn partition(&self, chunk: usize) -> Result<()> {
        let (range, words) = (self.chunks.range(chunk), self.shape.key_words);
        let batches = Chunks::new(range.clone(), BATCH_WORDS.div_ceil(words).min(splitters::BATCH));
        let mut keys = try_vec(repeat_n(0, batches.size * words))?;
        let mut buckets = try_vec(repeat_n(0, range.len()))?;
        let mut offsets = try_vec(repeat_n(0, self.splitters.count() + 1))?;
        for (batch, buckets) in batches.iter().zip(buckets.chunks_mut(batches.size)) {
            let keys = &mut keys[..batch.len() * words];
            self.items.write_keys(batch, keys);
            self.splitters.classify(keys, words, buckets);
            for &bucket in &*buckets {
                // SAFETY: `classify` gives only buckets below their count.
                *unsafe { offsets.get_unchecked_mut(usize::from(bucket)) } += 1;
            }
        }
        exclusive_sum(&mut offsets);
        // SAFETY: the offsets count these very buckets, so they divide the chunk's own slots.
        unsafe { self.items.scatter(range.start, &buckets, &mut offsets.clone()) };
        self.tables[chunk].get_or_init(|| offsets);
        Ok(())
    }

    /// Moves a bucket's fragments in `chunks` to the primary buffer. It sorts them, unless they are
    /// too many or are part of an equality bucket. The call with the first chunk then returns the
    /// whole bucket. If any chunk has failed it does nothing, which leaves the input intact.
    ///
    /// # Safety
    ///
    /// No chunk is being partitioned, and no other call has any of these fragments. Only an
    /// equality bucket is divided among calls.
    unsafe fn gather(&self, bucket: usize, chunks: Range<usize>) -> Result<Option<Rest>> {
        let (mut fragments, mut places, mut skipped) = (Vec::with_capacity(chunks.len()), 0..0, 0);
        for (chunk, (table, range)) in self.tables.iter().zip(self.chunks.iter()).enumerate() {
            let Some(offsets) = table.get() else { return Ok(None) };
            let (start, end) = (offsets[bucket] as usize, offsets[bucket + 1] as usize);
            // `start` counts this chunk's items in earlier buckets, so its sum over all the
            // chunks is where the bucket begins in the output.
            places = places.start + start..places.end + end;
            if chunk < chunks.start {
                skipped += end - start;
            } else if chunk < chunks.end && start < end {
                fragments.push(range.start + start..range.start + end);
            }
        }
        let is_equality = self.splitters.equal_quantiles(bucket).is_some();
        if !is_equality && (2..=self.shape.max_bucket).contains(&places.len()) {
            // SAFETY: every chunk has set its fragments, and this call has all of the bucket's.
            return unsafe { self.items.finish(&fragments, places) }.map(|()| None);
        }
        // SAFETY: every chunk has set its fragments, and each of those has places of its own.
        unsafe { self.items.copy_back(&fragments, places.start + skipped) };
        let is_tie = is_equality && self.splitters.compared().end == self.shape.key_words;
        Ok((chunks.start == 0 && places.len() > 1).then_some(Rest { places, is_tie }))
    }
}
