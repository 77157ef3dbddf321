//! The numbers that a radix sort orders items by, and their leading bits.

/// A `u32` where that holds the key, since twice as many fit a vector register, or else a `u64`.
pub(super) trait Rank: Copy + Ord + Into<u64> {
    /// The low bits of what is left once `least` is taken from it and `shift` bits are dropped.
    fn above(self, least: u64, shift: u32) -> u32;
}

impl Rank for u32 {
    #[inline(always)]
    fn above(self, least: u64, shift: u32) -> u32 {
        self.wrapping_sub(least as u32) >> shift
    }
}

impl Rank for u64 {
    #[inline(always)]
    fn above(self, least: u64, shift: u32) -> u32 {
        (self.wrapping_sub(least) >> shift) as u32
    }
}

/// The least and the greatest of some ranks.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) least: u64,
    pub(super) greatest: u64,
}

impl Bounds {
    pub(super) const NONE: Self = Self { least: u64::MAX, greatest: 0 };

    #[inline(always)]
    pub(super) fn of<R: Rank>(mut ranks: impl Iterator<Item = R>) -> Self {
        let Some(first) = ranks.next() else { return Self::NONE };
        let (least, greatest) =
            ranks.fold((first, first), |all, rank| (all.0.min(rank), all.1.max(rank)));
        Self { least: least.into(), greatest: greatest.into() }
    }

    #[inline]
    pub(super) fn and(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// The bits of a rank, once the least is taken from it.
    #[inline]
    pub(super) fn bits(self) -> u32 {
        u64::BITS - (self.greatest - self.least).leading_zeros()
    }

    /// The first `most` of those bits, or all if they are fewer.
    #[inline]
    pub(super) fn lead(self, most: u32) -> Lead {
        let bits = self.bits().min(most);
        Lead { least: self.least, shift: self.bits() - bits, bits }
    }
}

/// The leading bits of ranks that lie within some bounds.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    least: u64,
    /// How many bits follow them.
    pub(super) shift: u32,
    /// How many they are, from 1 to 31.
    pub(super) bits: u32,
}

impl Lead {
    /// It has no more than its bits, even for a rank that is out of bounds.
    #[inline(always)]
    pub(super) fn of(self, rank: impl Rank) -> u32 {
        rank.above(self.least, self.shift) & ((1 << self.bits) - 1)
    }
}
