//! The mapping from radix keys to buckets, for one pass of the MSD radix sort.
//!
//! A key's most significant digit picks a bin, and a bin is usually one bucket. Skewed keys, such
//! as floats with few distinct exponents, crowd into a few bins. So the keys are sampled, and a
//! crowded bin is split into several buckets by the bits that follow the digit.

use std::ops::Range;

use super::radix_key::{Bounds, TopBits};

/// The average number of samples for each bin.
const SAMPLES: usize = 4;

/// Splitting costs a table look-up for every item, so it is used only if some bin has this many
/// samples.
const CROWDED: usize = 8 * SAMPLES;

/// How one bin is split: a key's bucket is `(top_bits >> shift) + base`.
#[derive(Clone, Copy)]
struct Split {
    shift: u32,
    /// The addition wraps.
    base: u32,
}

/// An order-preserving mapping from radix keys to `count` buckets.
pub(super) struct Buckets {
    pub(super) count: usize,
    /// The bits that [`assign`](Self::assign) takes: the digit, and any bits that split a bin.
    pub(super) top: TopBits,
    /// The most significant digit, which picks the bin.
    pub(super) digit: TopBits,
    /// One entry for each bin, or none if no bin is split.
    splits: Vec<Split>,
}

impl Buckets {
    /// Chooses the buckets for a digit of `bits` bits, from a sample of `items`. `radix_key` gives
    /// the key of the item at an index.
    pub(super) fn new(
        bounds: Bounds,
        bits: u32,
        items: Range<usize>,
        radix_key: &dyn Fn(usize) -> u64,
    ) -> Self {
        let (digit, top) = (bounds.top_bits(bits), bounds.top_bits(2 * bits));
        let split_bits = top.bits - digit.bits;
        // Each bin has a count and the top bits of its latest sample. A repeat is not counted,
        // because splitting cannot separate keys with equal top bits.
        let mut samples = vec![(0, u32::MAX); 1 << digit.bits];
        // An odd stride is unlikely to match the period of a pattern in the input.
        for i in items.clone().step_by((items.len() / (SAMPLES << bits)) | 1) {
            let sampled = top.of(radix_key(i));
            let (count, last) = &mut samples[(sampled >> split_bits) as usize];
            *count += usize::from(std::mem::replace(last, sampled) != sampled);
        }
        if samples.iter().all(|&(count, _)| count < CROWDED) {
            return Self { count: samples.len(), top: digit, digit, splits: Vec::new() };
        }
        let mut count = 0u32;
        let split = |((samples, _), bin): ((usize, u32), u32)| {
            let more = (samples / SAMPLES).max(1).ilog2().min(split_bits);
            let base = count.wrapping_sub(bin << more);
            count += 1 << more;
            Split { shift: split_bits - more, base }
        };
        let splits = samples.into_iter().zip(0..).map(split).collect();
        Self { count: count as usize, top, digit, splits }
    }

    /// Replaces the top bits of each key by its bucket, which is below `count`.
    pub(super) fn assign(&self, tops: &mut [u32]) {
        if self.splits.is_empty() {
            return;
        }
        let split_bits = self.top.bits - self.digit.bits;
        for top in tops {
            let Split { shift, base } = self.splits[(*top >> split_bits) as usize];
            *top = (*top >> shift).wrapping_add(base);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: usize = 1 << 16;

    /// The size of the largest bucket, for keys that ascend with their index.
    fn fullest(radix_key: fn(usize) -> u64) -> usize {
        let buckets = Buckets::new(Bounds::of((0..LEN).map(radix_key)), 8, 0..LEN, &radix_key);
        let mut numbers = Vec::from_iter((0..LEN).map(|i| buckets.top.of(radix_key(i))));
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
