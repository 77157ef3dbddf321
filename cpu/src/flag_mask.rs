//! Flag masks: the results of a predicate on a batch of 64 items, as the bits of one word.
//!
//! This is the CPU's form of a warp ballot. The predicate is evaluated in a loop that vectorises,
//! and the set bits are then visited in order, so no branch depends on a single item.

use std::ops::Range;

use upsweep_spec::port::{Reader, Writer};

use crate::checked::{Input, Output};
use crate::chunks::Chunks;

/// The number of items in a full batch.
pub(crate) const BATCH: usize = u64::BITS as usize;

/// Divides `range` into batches.
#[inline]
pub(crate) fn batches(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    Chunks::new(range, BATCH).iter()
}

/// One flag for each item of a batch. It iterates over the indices whose flags are set, in order.
#[derive(Clone, Copy)]
pub(crate) struct FlagMask {
    start: usize,
    bits: u64,
}

impl FlagMask {
    /// The flags that `test` gives the items of a batch of `input`.
    #[inline(always)]
    pub(crate) fn of<R: Reader>(
        input: Input<R>,
        batch: Range<usize>,
        test: impl Fn(R::Output) -> bool,
    ) -> Self {
        let input = input.up_to(batch.end);
        // SAFETY: the indices are in range.
        Self::from_fn(batch, |index| test(unsafe { input.get_unchecked(index) }))
    }

    /// The flags that `test` gives the indices of a batch.
    #[inline(always)]
    pub(crate) fn from_fn(batch: Range<usize>, test: impl Fn(usize) -> bool) -> Self {
        let (start, len) = (batch.start, batch.len());
        if len < BATCH {
            let mut bits = 0;
            for offset in 0..len {
                bits |= u64::from(test(start + offset)) << offset;
            }
            return Self { start, bits };
        }
        let mut flags = [0u8; BATCH];
        for offset in 0..BATCH {
            flags[offset] = u8::from(test(start + offset));
        }
        Self::from_bytes(start, &flags)
    }

    #[inline]
    fn from_bytes(start: usize, flags: &[u8; BATCH]) -> Self {
        // The multiplication gathers the low bit of each of eight bytes into the top byte.
        let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bits = flags.as_chunks().0.iter().rfold(0, |bits, &bytes| bits << 8 | gather(bytes));
        Self { start, bits }
    }

    /// Inverts the flags of `batch`, which must be the batch that the mask was made from.
    #[inline]
    pub(crate) fn others(self, batch: Range<usize>) -> Self {
        Self { bits: !self.bits & u64::MAX >> (BATCH - batch.len()), ..self }
    }

    /// Pushes the flagged items of `input` to `output`, with one bounds check for them all.
    #[inline(always)]
    pub(crate) fn copy<R: Reader>(
        self,
        input: Input<R>,
        output: &mut Output<impl Writer<R::Output>>,
    ) {
        let end = self.start + BATCH - self.bits.leading_zeros() as usize;
        assert!(end <= input.len());
        for index in self {
            // SAFETY: every flagged index is below `end`.
            output.push(&unsafe { input.get_unchecked(index) });
        }
    }
}

impl Iterator for FlagMask {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let offset = std::num::NonZero::new(self.bits)?.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.start + offset as usize)
    }
}

/// Counts the items of a chunk that pass `test`.
#[inline(always)]
pub(crate) fn count<R: Reader>(
    input: Input<R>,
    chunk: Range<usize>,
    test: impl Fn(R::Output) -> bool,
) -> usize {
    // A chunk's count fits 32 bits, and a SIMD register holds more counters if they are narrow.
    let mut count = 0u32;
    for item in input.items(chunk) {
        count += u32::from(test(item));
    }
    count as usize
}
