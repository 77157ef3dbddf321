//! Which bucket a rank goes to.
//!
//! The leading bits of a rank name its cell, and a cell is usually one bucket. Those of floats
//! crowd into a few exponents, so a cell that a sample shows to be full is split by further bits.

use std::ops::Range;

use super::local::Bounds;

/// How many ranks are sampled for each cell.
const SAMPLES: usize = 4;

/// Splitting costs a look-up for every item, so it takes a cell with this many samples.
const CROWDED: usize = 8 * SAMPLES;

/// The buckets of one cell.
#[derive(Clone, Copy)]
struct Split {
    shift: u32,
    /// What to add to a shifted rank.
    base: i32,
}

/// A division of ranks into `count` buckets, in order.
pub(super) struct Buckets {
    pub(super) count: usize,
    least: u64,
    shift: u32,
    /// One for each cell, or none at all.
    splits: Vec<Split>,
}

impl Buckets {
    /// Takes `bits` leading bits for the cells, and samples the `rank` of some of `items`.
    pub(super) fn new(
        bounds: Bounds,
        bits: u32,
        items: Range<usize>,
        rank: &dyn Fn(usize) -> u64,
    ) -> Self {
        let (least, shift) = (bounds.least, bounds.bits().saturating_sub(bits));
        let cells = Digit { least, shift, splits: &[] };
        let mut samples = vec![0; cells.of(bounds.greatest) + 1];
        // An odd step seldom keeps in time with a pattern in the input.
        for i in items.clone().step_by((items.len() / (SAMPLES << bits)) | 1) {
            if let Some(count) = samples.get_mut(cells.of(rank(i))) {
                *count += 1;
            }
        }
        if shift == 0 || samples.iter().all(|&count| count < CROWDED) {
            return Self { count: samples.len(), least, shift, splits: Vec::new() };
        }
        let mut count = 0;
        let split = |(cell, samples): (usize, usize)| {
            let more = (samples / SAMPLES).max(1).ilog2().min(shift);
            let base = count as i32 - ((cell as i32) << more);
            count += 1 << more;
            Split { shift: shift - more, base }
        };
        let splits = samples.into_iter().enumerate().map(split).collect();
        Self { count, least, shift, splits }
    }

    pub(super) fn digit(&self) -> Digit<'_> {
        Digit { least: self.least, shift: self.shift, splits: &self.splits }
    }
}

/// [`Buckets`] in a form that a loop can keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Digit<'a> {
    least: u64,
    /// The ranks in one bucket span at most this many bits.
    pub(super) shift: u32,
    splits: &'a [Split],
}

impl Digit<'_> {
    /// For a rank out of bounds it is any number.
    #[inline]
    pub(super) fn of(self, rank: u64) -> usize {
        let rank = rank.wrapping_sub(self.least) as usize;
        let cell = rank >> self.shift;
        let split = self.splits.get(cell);
        split.map_or(cell, |split| (rank >> split.shift).wrapping_add_signed(split.base as isize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: usize = 1 << 16;

    /// How many of the ranks, which rise, are in the fullest of their buckets.
    fn fullest(rank: fn(usize) -> u64) -> usize {
        let buckets = Buckets::new(Bounds::of((0..LEN).map(rank)), 8, 0..LEN, &rank);
        let digits = Vec::from_iter((0..LEN).map(|i| buckets.digit().of(rank(i))));
        assert!(digits.is_sorted() && digits[LEN - 1] < buckets.count);
        digits.chunk_by(usize::eq).map(<[_]>::len).max().unwrap()
    }

    #[test]
    fn floats_fill_buckets_nearly_as_evenly_as_integers() {
        assert_eq!(fullest(|i| i as u64), LEN >> 8);
        assert!(fullest(|i| (i as f32).to_bits().into()) <= 4 * (LEN >> 8));
    }
}
