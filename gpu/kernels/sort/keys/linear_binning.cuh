// Linear binning, which cuts a range of radix keys into bins of equal width. It generalises taking
// the top digit in an MSD radix sort: neither the range nor the number of bins need be a power of
// two.
#pragma once
#include "thread/bit_width.cuh"

// The radix keys from `low` to `low + width`, both included.
template <class RadixKey>
struct KeyRange {
    RadixKey low;
    RadixKey width;

    DEVICE RadixKey high() const { return low + width; }
};

// A key's bin is about `(radix_key - low) * bins / width`, computed with one 32-bit multiplication:
// the difference is shifted left as far as the width allows, and its top 32 bits are multiplied by
// `scale`, which has 32 bits of fraction.
template <class RadixKey>
struct LinearBinning {
    static constexpr u32 KEY_BITS = 8 * sizeof(RadixKey);
    KeyRange<RadixKey> range;
    u32 shift;
    u32 scale;

    // At most `bins` bins over a range whose width is not zero.
    static DEVICE LinearBinning over(const KeyRange<RadixKey>& range, u32 bins) {
        // This is short of 2^32 by more than rounding can add, so the highest key's bin is below
        // `bins`.
        constexpr f32 NEARLY_2_TO_32 = 4294960000.0f;
        u32 shift = leading_zeros(range.width);
        u32 top_bits = range.width << shift >> (KEY_BITS - 32);
        return {range, shift, u32(f32(bins) * NEARLY_2_TO_32 / f32(top_bits))};
    }

    static DEVICE LinearBinning with_bin_per_key(const KeyRange<RadixKey>& range) {
        return {range, leading_zeros(range.width), 1u << bit_width(range.width)};
    }

    // Whether no two radix keys of the range share a bin.
    DEVICE bool has_bin_per_key() const { return bit_width(scale) > KEY_BITS - shift; }

    // The bin of a radix key that is within the range.
    DEVICE u32 bin(RadixKey radix_key) const { return bin_at(radix_key - range.low); }

    // The bin of any radix key. One outside the range goes with the end that it is nearest to.
    DEVICE u32 clamped_bin(RadixKey radix_key) const {
        return bin_at(min(max(radix_key, range.low) - range.low, range.width));
    }

private:
    DEVICE u32 bin_at(RadixKey above_low) const {
        u32 top_bits = above_low << shift >> (KEY_BITS - 32);
        return u64(top_bits) * scale >> 32;
    }
};
