//! Radix keys, which are unsigned integers that order as the keys do, and their top bits.

use super::enumeration::{self, Counts};

/// A `u32` if the key fits one, since twice as many fit a SIMD register, and otherwise a `u64`.
pub(super) trait RadixKey: Copy + Default + Ord + Into<u64> {
    /// As [`enumeration::count_less`], which is thus compiled once for each type of radix key.
    fn count_less(keys: &[Self; enumeration::MAX_ITEMS], len: usize) -> Counts;

    /// Returns the low 32 bits of `(self - min) >> shift`.
    fn above(self, min: u64, shift: u32) -> u32;
}

impl RadixKey for u32 {
    fn count_less(keys: &[Self; enumeration::MAX_ITEMS], len: usize) -> Counts {
        enumeration::count_less(keys, len)
    }

    #[inline(always)]
    fn above(self, min: u64, shift: u32) -> u32 {
        self.wrapping_sub(min as u32) >> shift
    }
}

impl RadixKey for u64 {
    fn count_less(keys: &[Self; enumeration::MAX_ITEMS], len: usize) -> Counts {
        enumeration::count_less(keys, len)
    }

    #[inline(always)]
    fn above(self, min: u64, shift: u32) -> u32 {
        (self.wrapping_sub(min) >> shift) as u32
    }
}

/// The minimum and maximum of some radix keys.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) min: u64,
    pub(super) max: u64,
}

impl Bounds {
    pub(super) const NONE: Self = Self { min: u64::MAX, max: 0 };

    #[inline(always)]
    pub(super) fn of<T, R: RadixKey>(items: &[T], radix_key: impl Fn(&T) -> R) -> Self {
        let [first, rest @ ..] = items else { return Self::NONE };
        let mut min = radix_key(first);
        let mut max = min;
        for item in rest {
            let key = radix_key(item);
            (min, max) = (min.min(key), max.max(key));
        }
        Self { min: min.into(), max: max.into() }
    }

    /// The number of bits in `max - min`. Only these bits of `key - min` need sorting.
    #[inline]
    pub(super) fn bits(self) -> u32 {
        u64::BITS - (self.max - self.min).leading_zeros()
    }

    /// Selects the top `limit` of those bits, or all of them if there are fewer.
    #[inline]
    pub(super) fn top_bits(self, limit: u32) -> TopBits {
        let bits = self.bits().min(limit);
        TopBits { min: self.min, shift: self.bits() - bits, bits }
    }
}

/// A bit field at the top of `key - min`, for keys within known bounds.
#[derive(Clone, Copy)]
pub(super) struct TopBits {
    min: u64,
    /// The number of bits below the field.
    pub(super) shift: u32,
    /// The width of the field, from 1 to 31.
    pub(super) bits: u32,
}

impl TopBits {
    /// Extracts the field. The result fits in `bits` bits even if the key is out of bounds.
    #[inline(always)]
    pub(super) fn of(self, key: impl RadixKey) -> u32 {
        key.above(self.min, self.shift) & ((1 << self.bits) - 1)
    }
}
