// Sorts a tile whatever the spread of its ranks, one digit at a time from the least significant.
#pragma once
#include "sort/deal.cuh"
#include "sort/ruler.cuh"

constexpr u32 DIGIT_BITS = log2_of(BINS);
// Only this many leading bits are sorted on, since keys that differ seldom agree on them all.
constexpr u32 MOST_BITS = (32 + DIGIT_BITS - 1) / DIGIT_BITS * DIGIT_BITS;

// Leaves an order in the index bits of the words, and returns whether it is the sorted one.
DEVICE bool sort_by_digits(const Judge& judge, const Slots& slots, const Range& range,
                           TileMemory& memory) {
    Keys keys = memory.keys();
    u32 bits = bit_width(range.width);

    // Low bits on which all ranks agree need no pass. Round numbers have many.
    Rank varying = 0;
    slots.each([&](u32 i) { varying |= judge.rank(keys.get(slots[i])) - range.low; });
    u32 needed = warp_max(varying == 0 ? 0 : bits - trailing_zeros(varying));
    if (lane_index() == 0) memory.bits_needed[warp_index()] = needed;
    keep_order(slots.padded_len(), memory);
    if (EXACT && bits == 0) return true;
    needed = warp_max(memory.bits_needed[min(lane_index(), WARPS - 1)]);

    // A pass pays for each bin, so the digits share the bits evenly.
    u32 kept = min(needed, MOST_BITS), passes = max((kept + DIGIT_BITS - 1) / DIGIT_BITS, 1u);
    u32 digit_bits = (kept + passes - 1) / passes, bins = 1 << digit_bits;
    NO_UNROLL
    for (u32 shift = bits - kept; shift < bits; shift += digit_bits) {
        Words words = {};
        slots.each([&](u32 i) {
            u32 index = memory.index(slots[i]),
                digit = u32((judge.rank(keys.get(index)) - range.low) >> shift) & (bins - 1);
            words[i] = word_in_bin(slots, i, digit, bins, index);
        });
        sync_block();
        memory.clear_counts(bins * STRIDE);
        sync_block();
        count_bins(words, slots, bins, memory);
        deal_in_order(words, slots, memory);
    }

    bool wrong = false;
    NO_UNROLL
    for (u32 i = thread_index() + 1; i < slots.len; i += THREADS) {
        u32 a = memory.index(i - 1), b = memory.index(i);
        wrong |= judge.less(judge.probe(keys.get(max(a, b))), judge.probe(keys.get(min(a, b)))) !=
                 (a > b);
    }
    return !sync_block_any(wrong);
}
