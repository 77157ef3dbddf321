//! Testing a block of items at once. The tests vectorise, and no branch depends on one of them.

use std::ops::Range;

use crate::chunks::Chunks;

/// The most items in a block.
pub(crate) const BLOCK: usize = u64::BITS as usize;

/// `range`, in blocks.
#[inline]
pub(crate) fn blocks(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    Chunks::new(range, BLOCK).iter()
}

/// The indices of a block that passed a test, in order.
#[derive(Clone, Copy)]
pub(crate) struct Marks {
    start: usize,
    bits: u64,
}

impl Marks {
    /// `tests` has the outcome for each index of the block that begins at `start`.
    #[inline(always)]
    pub(crate) fn of(start: usize, tests: impl ExactSizeIterator<Item = bool>) -> Self {
        if tests.len() < BLOCK {
            let bit = |(offset, passed)| u64::from(passed) << offset;
            return Self { start, bits: tests.enumerate().map(bit).sum() };
        }
        let mut flags = [0u8; BLOCK];
        for (flag, passed) in flags.iter_mut().zip(tests) {
            *flag = u8::from(passed);
        }
        // The product brings the low bits of eight bytes together in its top byte.
        let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bits = flags.as_chunks().0.iter().rfold(0, |bits, &bytes| bits << 8 | gather(bytes));
        Self { start, bits }
    }

    /// The indices of their block that failed the test.
    #[inline]
    pub(crate) fn others(self, block: Range<usize>) -> Self {
        Self { bits: !self.bits & u64::MAX >> (BLOCK - block.len()), ..self }
    }
}

impl Iterator for Marks {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let offset = std::num::NonZero::new(self.bits)?.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.start + offset as usize)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.bits.count_ones() as usize;
        (len, Some(len))
    }
}

impl ExactSizeIterator for Marks {}

/// How many of the tests of a chunk pass.
#[inline(always)]
pub(crate) fn count(tests: impl Iterator<Item = bool>) -> usize {
    // A chunk's count fits 32 bits, and narrow counters make wide vectors.
    tests.fold(0u32, |count, passed| count + u32::from(passed)) as usize
}
