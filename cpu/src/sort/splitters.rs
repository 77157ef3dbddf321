//! The mapping from keys to buckets, for one level of the sample sort.
//!
//! The splitters are quantiles of a sample, so skewed keys fill the buckets as evenly as uniform
//! ones. A key that spans a whole quantile gets an equality bucket, which needs no sorting.
//!
//! A key finds its bucket in two steps. Its top bits pick a cell of a table, as in a radix sort,
//! and a branchless binary search then passes the splitters that lie inside that cell. Where a cell
//! has few splitters they are moved to its edge, so evenly spread keys need no search at all.
//!
//! A key here is a normalized key in 64-bit words, of which the first is the most significant.
//! The leading words that the whole sample shares are compared only once, and the cells and the
//! search use the few words that follow.

use std::ops::Range;

use upsweep_spec::Result;

use crate::scratch::try_vec;
use crate::simd::vectorised;

/// The most keys that are classified at a time.
pub(super) const BATCH: usize = 256;

/// The table has about this many cells at most, so that it fits the first-level cache.
const MAX_CELLS: usize = 1 << 13;

/// The most quantiles in a cell that are replaced by one splitter at its edge.
const MAX_MOVED: usize = 2;

/// The most words that the search compares.
const MAX_WORDS: usize = 8;

/// An order-preserving mapping from keys to buckets.
pub(super) struct Splitters {
    /// The leading words of every quantile. Keys below them go to the first bucket, which holds no
    /// others, and keys above them go to the last.
    shared: Vec<u64>,
    /// How many more words of a key decide its bucket.
    words: usize,
    /// The greatest key of each bucket. Keys of all ones follow, so that no search leaves it.
    greatest: Vec<u64>,
    /// For each bucket, how many quantiles it holds if it is an equality bucket, and otherwise 0.
    equal_quantiles: Vec<usize>,
    cells: Cells,
    /// For each cell, the bucket of its least key.
    first_buckets: Vec<u16>,
    /// The steps of the binary search.
    steps: u32,
}

/// Equal ranges of a key's first word. The first and the last take all that lies beyond them.
#[derive(Clone, Copy)]
struct Cells {
    min: u64,
    shift: u32,
    last: u64,
}

impl Cells {
    /// About `count` cells or fewer. Unless `min` is near zero, the first cell lies below it.
    fn spanning(min: u64, max: u64, count: usize) -> Self {
        let shift = (u64::BITS - (max - min).leading_zeros()).saturating_sub(count.ilog2());
        let min = min.saturating_sub(1 << shift);
        Self { min, shift, last: (max.saturating_add(1) - min) >> shift }
    }

    #[inline(always)]
    fn of(self, word: u64) -> usize {
        (word.saturating_sub(self.min) >> self.shift).min(self.last) as usize
    }

    fn start(self, cell: usize) -> u64 {
        self.min + ((cell as u64) << self.shift)
    }
}

impl Splitters {
    /// Chooses splitters from `quantiles`, which are from 7 to 2^14 keys in ascending order. With
    /// that many, no bucket but an equality bucket can hold them all.
    pub(super) fn new(quantiles: &[&[u64]]) -> Result<Self> {
        let (least, greatest) = (quantiles[0], quantiles[quantiles.len() - 1]);
        let shared = &least[..shared_words(least, greatest)];
        let needed = quantiles.windows(2).map(|pair| shared_words(pair[0], pair[1]) + 1);
        let words = (needed.fold(0, usize::max) - shared.len()).min(MAX_WORDS);
        let quantiles = Vec::from_iter(quantiles.iter().map(|key| &key[shared.len()..][..words]));
        let (min, max) = (quantiles[0][0], quantiles[quantiles.len() - 1][0]);
        let cells = Cells::spanning(min, max, MAX_CELLS);
        let mut splitters = Self {
            shared: shared.into(),
            words,
            // There is at most a splitter for each quantile, and a search overshoots by as many.
            greatest: try_vec(std::iter::repeat_n(u64::MAX, 2 * (quantiles.len() + 2) * words))?,
            equal_quantiles: vec![0],
            cells,
            first_buckets: Vec::new(),
            steps: 0,
        };
        let mut edge = vec![0; words];
        for in_cell in quantiles.chunk_by(|a, b| cells.of(a[0]) == cells.of(b[0])) {
            if in_cell.len() <= MAX_MOVED && in_cell.is_sorted_by(|a, b| a < b) {
                edge[0] = cells.start(cells.of(in_cell[0][0]));
                splitters.end_bucket_before(&edge);
                continue;
            }
            for equal in in_cell.chunk_by(|a, b| a == b) {
                splitters.end_bucket_before(equal[0]);
                if equal.len() > 1 {
                    splitters.end_bucket_at(equal[0], equal.len());
                }
            }
        }
        splitters.equal_quantiles.push(0);
        splitters.fill_table();
        Ok(splitters)
    }

    fn end_bucket_at(&mut self, greatest: &[u64], equal_quantiles: usize) {
        let start = self.count() * self.words;
        self.greatest[start..start + self.words].copy_from_slice(greatest);
        self.equal_quantiles.push(equal_quantiles);
    }

    /// Ends a bucket at the key before `key`, unless there is none or a bucket ends there already.
    fn end_bucket_before(&mut self, key: &[u64]) {
        let Some(last_nonzero) = key.iter().rposition(|&word| word != 0) else { return };
        let (ended, rest) = self.greatest.split_at_mut(self.equal_quantiles.len() * self.words);
        let before = &mut rest[..self.words];
        before[..=last_nonzero].copy_from_slice(&key[..=last_nonzero]);
        before[last_nonzero] -= 1;
        if ended.ends_with(before) {
            before.fill(u64::MAX);
        } else {
            self.equal_quantiles.push(0);
        }
    }

    fn fill_table(&mut self) {
        let (cells, count) = (self.cells, self.count());
        let (mut cell_before, mut inside, mut most_inside) = (0, 0, 0u32);
        for (bucket, greatest) in
            (0..count as u16 - 1).zip(self.greatest.chunks(self.words)).skip(1)
        {
            let cell = cells.of(greatest[0]);
            self.first_buckets.resize(cell + 1, bucket);
            let ends_cell = greatest[1..].iter().all(|&word| word == u64::MAX)
                && greatest[0].checked_add(1).is_none_or(|next| cells.of(next) != cell);
            inside = if cell == cell_before { inside } else { 0 } + u32::from(!ends_cell);
            (cell_before, most_inside) = (cell, most_inside.max(inside));
        }
        self.first_buckets.resize(cells.last as usize + 1, count as u16 - 1);
        self.steps = u32::BITS - most_inside.leading_zeros();
    }

    /// The number of buckets.
    pub(super) fn count(&self) -> usize {
        self.equal_quantiles.len()
    }

    /// The words of a key that the search compares.
    pub(super) fn compared(&self) -> Range<usize> {
        self.shared.len()..self.shared.len() + self.words
    }

    /// If a bucket's keys are all equal up to the last word that is compared, returns about how
    /// many quantiles they fill.
    pub(super) fn equal_quantiles(&self, bucket: usize) -> Option<usize> {
        Some(self.equal_quantiles[bucket]).filter(|&quantiles| quantiles > 0)
    }

    /// Finds the bucket of each key, which is below [`count`](Self::count). A key takes `stride`
    /// words of `keys`.
    pub(super) fn classify(&self, keys: &[u64], stride: usize, buckets: &mut [u16]) {
        assert!(keys.len() == buckets.len() * stride);
        let first = self.shared.len();
        // With a constant width, a comparison is one chain of subtractions.
        match self.words {
            1 if stride == 1 => return self.search(0, 1, keys, 1, buckets),
            1 => self.search(first, 1, keys, stride, buckets),
            2 => self.search(first, 2, keys, stride, buckets),
            3 => self.search(first, 3, keys, stride, buckets),
            4 => self.search(first, 4, keys, stride, buckets),
            5 => self.search(first, 5, keys, stride, buckets),
            6 => self.search(first, 6, keys, stride, buckets),
            7 => self.search(first, 7, keys, stride, buckets),
            _ => self.search(first, MAX_WORDS, keys, stride, buckets),
        }
        if self.shared.is_empty() {
            return;
        }
        for (bucket, key) in buckets.iter_mut().zip(keys.chunks_exact(stride)) {
            let leading = &key[..first];
            if *leading != *self.shared {
                *bucket = if *leading < *self.shared { 0 } else { self.count() as u16 - 1 };
            }
        }
    }

    /// Finds each key's bucket by its `words` words from `first` on. All the keys take a step
    /// before any takes the next, so that no comparison waits for another.
    #[inline(always)]
    fn search(&self, first: usize, words: usize, keys: &[u64], stride: usize, buckets: &mut [u16]) {
        assert!(words == self.words && first < stride && words <= stride - first);
        let cells = self.cells;
        let find_cell = move |(cell, &word): (&mut u16, &u64)| *cell = cells.of(word) as u16;
        if stride == 1 {
            vectorised(|| buckets.iter_mut().zip(keys).for_each(find_cell));
        } else {
            let words = keys.chunks_exact(stride).map(|key| &key[first]);
            buckets.iter_mut().zip(words).for_each(find_cell);
        }
        let first_buckets = &self.first_buckets[..=cells.last as usize];
        for cell in &mut *buckets {
            // SAFETY: every key has just been given a cell, which is at most the last.
            *cell = *unsafe { first_buckets.get_unchecked(usize::from(*cell)) };
        }
        // The results are added in a loop of their own, or the compiler would branch on each.
        let passed = &mut [false; BATCH][..buckets.len()];
        for step in (0..self.steps).rev().map(|step| 1u16 << step) {
            let ahead = &self.greatest[usize::from(step - 1) * words..];
            let keys = keys.chunks_exact(stride);
            for ((passed, &bucket), key) in passed.iter_mut().zip(&*buckets).zip(keys) {
                let start = usize::from(bucket) * words;
                // SAFETY: no key exceeds the last bucket's greatest, so `bucket` is below the
                // count. So is `step`, and `greatest` has room for twice as many keys.
                let greatest = unsafe { ahead.get_unchecked(start..start + words) };
                *passed = exceeds(&key[first..first + words], greatest);
            }
            for (bucket, &passed) in buckets.iter_mut().zip(&*passed) {
                *bucket += step * u16::from(passed);
            }
        }
    }
}

/// Whether `a > b`, without a branch.
#[inline(always)]
fn exceeds(a: &[u64], b: &[u64]) -> bool {
    let mut borrow = 0;
    for i in (0..a.len()).rev() {
        // On x86-64, only the intrinsic compiles to a subtraction with borrow.
        cfg_select! {
            target_arch = "x86_64" => {
                borrow = std::arch::x86_64::_subborrow_u64(borrow, b[i], a[i], &mut 0);
            }
            _ => {
                borrow = u8::from(b[i].borrowing_sub(a[i], borrow != 0).1);
            }
        }
    }
    borrow != 0
}

/// How many leading words two keys share, not counting their last.
fn shared_words(a: &[u64], b: &[u64]) -> usize {
    a[..a.len() - 1].iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: usize = 1 << 14;
    const QUANTILES: usize = 128;

    /// Checks that sorted keys get ascending buckets, and that equality buckets hold equal keys.
    /// Returns the size of the largest other bucket, and the steps of the search.
    fn fullest_and_steps<const N: usize>(key: impl Fn(u64) -> [u64; N]) -> (usize, u32) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut keys = Vec::from_iter((0..LEN).map(|_| key(random.u64(..))));
        keys.extend([[0; N], [u64::MAX; N]]);
        keys.sort_unstable();
        let quantiles = (1..QUANTILES).map(|i| &keys[i * LEN / QUANTILES][..]);
        let splitters = Splitters::new(&Vec::from_iter(quantiles)).unwrap();
        let mut buckets = vec![0; keys.len()];
        for (keys, buckets) in keys.chunks(BATCH).zip(buckets.chunks_mut(BATCH)) {
            splitters.classify(keys.as_flattened(), N, buckets);
        }
        assert!(buckets.is_sorted() && usize::from(buckets[LEN + 1]) < splitters.count());
        let (mut fullest, end) = (0, splitters.compared().end);
        let pairs = Vec::from_iter(buckets.into_iter().zip(keys));
        for bucket in pairs.chunk_by(|a, b| a.0 == b.0) {
            match splitters.equal_quantiles(bucket[0].0.into()) {
                Some(_) => assert_eq!(bucket[0].1[..end], bucket[bucket.len() - 1].1[..end]),
                None => fullest = fullest.max(bucket.len()),
            }
        }
        (fullest, splitters.steps)
    }

    #[test]
    fn uniform_keys_need_no_search() {
        assert_eq!(fullest_and_steps(|random| [random]).1, 0);
        assert_eq!(fullest_and_steps(|random| [7, random >> 40, random]).1, 0);
    }

    #[test]
    fn any_keys_fill_the_buckets_evenly() {
        let kinds: [fn(u64) -> u64; 9] = [
            |random| random >> (random % 64),
            |random| !(random >> (random % 64)),
            |random| (random as i32 as f64).to_bits(),
            |random| random & random << 7 & random << 19 & random >> 31,
            |random| if random % 2 == 0 { u64::MAX } else { random },
            |random| random % 3,
            |random| u64::MAX - random % 200,
            |_| 0,
            |_| u64::MAX,
        ];
        for kind in kinds {
            let other = |random: u64| kind(random.rotate_left(29));
            let fullest = [
                fullest_and_steps(|random| [kind(random)]),
                fullest_and_steps(|random| [5, kind(random), other(random)]),
                fullest_and_steps(|random| [random % 2, 0, 0, 0, kind(random)]),
                fullest_and_steps(|random| [kind(random); 11]),
            ];
            assert!(fullest.iter().all(|found| found.0 <= 4 * LEN / QUANTILES), "{fullest:?}");
        }
    }
}
