// Which bits of a word can decide the order of some keys.
//
// Two keys are ordered by the first bit in which they differ. That is never a bit which is the same
// in all keys. Nor is it one that follows from the bit above it, as the bits after the sign do in
// small signed numbers. A sort can skip both kinds.
#pragma once
#include "warp/shuffle.cuh"

// The longest prefix of a word's bits that holds at most `count` of those in `mask`, as a length.
template <class Word>
DEVICE u32 prefix_holding(Word mask, u32 count) {
    constexpr u32 BITS = 8 * sizeof(Word);
    if (count_ones(mask) <= count) return BITS;
    u32 len = 0;
    NO_UNROLL
    for (u32 step = BITS / 2; step > 0; step /= 2) {
        if (count_ones(Word(mask >> (BITS - len - step))) <= count) len += step;
    }
    return len;
}

// A word whose first `count` bits are set. The count may be any number.
template <class Word>
DEVICE Word leading_ones(i32 count) {
    return count >= i32(8 * sizeof(Word)) ? ~Word(0) : ~(~Word(0) >> max(count, 0));
}

// It is built from differences: each key's word, XORed with that of one reference key, or of
// another key that has been added.
template <class Word>
struct VaryingBits {
    Word differing;    // The bits in which some key differs from the others.
    Word independent;  // Those in which some key's difference is not that of the bit above.

    DEVICE void add(Word difference) { merge({difference, difference ^ difference >> 1}); }

    DEVICE void merge(const VaryingBits& other) {
        differing |= other.differing;
        independent |= other.independent;
    }

    // Adds what all lanes of the warp have added to `total`, in shared memory. Each lane gets it
    // too.
    DEVICE void merge_into(VaryingBits& total) {
        UNROLL
        for (u32 distance = 1; distance < WARP; distance *= 2) {
            merge(shuffle_item(*this, lane_index() ^ distance));
        }
        if (lane_index() > 0) return;
        atomic_or(&total.differing, differing);
        atomic_or(&total.independent, independent);
    }

    DEVICE Word deciding() const { return differing & independent; }

    // The bits at which some other key breaks the pattern of those that were added.
    DEVICE Word exceptions(Word difference) const {
        return (difference & ~differing) | ((difference ^ difference >> 1) & ~independent);
    }
};
