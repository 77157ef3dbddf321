//! Testing a block of items at once. The tests vectorise, and no branch depends on one of them.

use std::ops::Range;

/// The most items in a block.
pub(crate) const BLOCK: usize = u64::BITS as usize;

/// `range`, in blocks.
#[inline]
pub(crate) fn blocks(Range { start, end }: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    (start..end).step_by(BLOCK).map(move |start| start..end.min(start + BLOCK))
}

/// The indices of a block that passed a test, in order.
#[derive(Clone, Copy)]
pub(crate) struct Marks {
    start: usize,
    bits: u64,
}

impl Marks {
    #[inline(always)]
    pub(crate) fn of(block: Range<usize>, test: impl Fn(usize) -> bool) -> Self {
        let start = block.start;
        if block.len() < BLOCK {
            return Self { start, bits: block.rfold(0, |bits, i| bits << 1 | u64::from(test(i))) };
        }
        let mut flags = [0u8; BLOCK];
        for (offset, flag) in flags.iter_mut().enumerate() {
            *flag = u8::from(test(start + offset));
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
}

/// How many indices of a chunk pass a test.
#[inline(always)]
pub(crate) fn count(chunk: Range<usize>, test: impl Fn(usize) -> bool) -> usize {
    // A chunk's count fits 32 bits, and narrow counters make wide vectors.
    chunk.fold(0u32, |count, i| count + u32::from(test(i))) as usize
}
