//! Which bucket a rank goes to.
//!
//! The first bits of its lead name its cell, and a cell is usually one bucket. Floats crowd into a
//! few exponents, so a cell that a sample shows to be full is split by the rest of the lead.

use std::ops::Range;

use super::rank::{Bounds, Lead};

/// How many ranks are sampled for each cell.
const SAMPLES: usize = 4;

/// Splitting costs a look-up for every item, so it takes a cell with this many samples.
const CROWDED: usize = 8 * SAMPLES;

/// The buckets of one cell.
#[derive(Clone, Copy)]
struct Split {
    shift: u32,
    /// What to add to a shifted lead, wrapping.
    base: u32,
}

/// A division of ranks into `count` buckets, in order.
pub(super) struct Buckets {
    pub(super) count: usize,
    pub(super) lead: Lead,
    /// The first bits of `lead`.
    pub(super) cell: Lead,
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
        let (cell, lead) = (bounds.lead(bits), bounds.lead(2 * bits));
        let spare = lead.bits - cell.bits;
        // Each cell's count, and its last lead. Splitting cannot part items whose leads are equal.
        let mut samples = vec![(0, u32::MAX); 1 << cell.bits];
        // An odd step seldom keeps in time with a pattern in the input.
        for i in items.clone().step_by((items.len() / (SAMPLES << bits)) | 1) {
            let own = lead.of(rank(i));
            let (count, last) = &mut samples[(own >> spare) as usize];
            *count += usize::from(std::mem::replace(last, own) != own);
        }
        if samples.iter().all(|&(count, _)| count < CROWDED) {
            return Self { count: samples.len(), lead: cell, cell, splits: Vec::new() };
        }
        let mut count = 0u32;
        let split = |((samples, _), number): ((usize, u32), u32)| {
            let more = (samples / SAMPLES).max(1).ilog2().min(spare);
            let base = count.wrapping_sub(number << more);
            count += 1 << more;
            Split { shift: spare - more, base }
        };
        let splits = samples.into_iter().zip(0..).map(split).collect();
        Self { count: count as usize, lead, cell, splits }
    }

    /// Replaces each lead by its bucket, which is below `count`.
    pub(super) fn assign(&self, leads: &mut [u32]) {
        if self.splits.is_empty() {
            return;
        }
        let spare = self.lead.bits - self.cell.bits;
        for lead in leads {
            let Split { shift, base } = self.splits[(*lead >> spare) as usize];
            *lead = (*lead >> shift).wrapping_add(base);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: usize = 1 << 16;

    /// How many of the ranks, which rise, are in the fullest of their buckets.
    fn fullest(rank: fn(usize) -> u64) -> usize {
        let buckets = Buckets::new(Bounds::of((0..LEN).map(rank)), 8, 0..LEN, &rank);
        let mut numbers = Vec::from_iter((0..LEN).map(|i| buckets.lead.of(rank(i))));
        buckets.assign(&mut numbers);
        assert!(numbers.is_sorted() && (numbers[LEN - 1] as usize) < buckets.count);
        numbers.chunk_by(u32::eq).map(<[_]>::len).max().unwrap()
    }

    #[test]
    fn floats_fill_buckets_nearly_as_evenly_as_integers() {
        assert_eq!(fullest(|i| i as u64), LEN >> 8);
        assert!(fullest(|i| (i as f32).to_bits().into()) <= 4 * (LEN >> 8));
    }
}
