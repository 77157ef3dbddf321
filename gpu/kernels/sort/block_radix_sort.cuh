// Block LSD radix sort, for a tile whose radix keys are spread in any way (Satish, Harris and
// Garland, "Designing Efficient Sorting Algorithms for Manycore GPUs").
//
// It is optimistic in two ways, and so checks its result. It sorts on about 32 leading bits only,
// since keys that differ seldom agree on all of those, and it takes each pass's ranking to be
// stable.
#pragma once
#include "sort/block_rank.cuh"
#include "sort/linear_binning.cuh"

// Whether the tags list the keys in order, and equal keys in the order of their slots.
template <class Tile>
DEVICE bool is_stably_sorted(Tile& tile, u32 len, const typename Tile::Comparator& comparator) {
    auto comparand = [&](u32 slot) { return comparator.comparand(tile.key(slot)); };
    bool out_of_order = false;
    NO_UNROLL
    for (u32 rank = thread_index() + 1; rank < len; rank += Tile::THREADS) {
        u32 left = tile.slot_of(rank - 1);
        u32 right = tile.slot_of(rank);
        // The later slot must come first if its key is less, and only then.
        bool later_is_less =
            comparator.less(comparand(max(left, right)), comparand(min(left, right)));
        out_of_order |= later_is_less != (left > right);
    }
    return !sync_block_any(out_of_order);
}

// Tries to sort the tile's tags, and returns whether it did. `range` is that of the tile's radix
// keys.
template <class Tile>
DEVICE bool block_radix_sort(Tile& tile, const typename Tile::Slots& slots,
                             const typename Tile::Comparator& comparator,
                             const KeyRange<typename Tile::RadixKey>& range) {
    constexpr u32 MAX_DIGIT_BITS = floor_log2(Tile::BINS);
    constexpr u32 MAX_PASSES = (32 + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS;
    auto above_low = [&](auto slot) { return comparator.radix_key(tile.key(slot)) - range.low; };
    u32 end_bit = bit_width(range.width);

    // Find the bits that vary. Low bits on which all keys agree need no pass, and round numbers
    // have many.
    typename Tile::RadixKey varying = 0;
    slots.for_each([&](u32 i) { varying |= above_low(slots[i]); });
    u32 varying_bits = warp_max(varying == 0 ? 0 : end_bit - trailing_zeros(varying));
    if (lane_index() == 0) tile.warp_varying_bits[warp_index()] = varying_bits;
    tile.set_identity_order(slots.padded_len());
    if (Tile::Comparator::IS_EXACT && end_bit == 0) return true;
    varying_bits = warp_max(tile.warp_varying_bits[min(lane_index(), Tile::WARPS - 1)]);

    // Choose the digits. A pass pays for each of its bins, so the passes share the bits evenly.
    u32 sorted_bits = min(varying_bits, MAX_PASSES * MAX_DIGIT_BITS);
    u32 passes = max((sorted_bits + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS, 1u);
    u32 digit_bits = (sorted_bits + passes - 1) / passes;
    u32 bins = 1 << digit_bits;

    // Sort by each digit, starting from the order that the pass before has left.
    NO_UNROLL
    for (u32 shift = end_bit - sorted_bits; shift < end_bit; shift += digit_bits) {
        u32 tags[Tile::ITEMS] = {};
        slots.for_each([&](u32 i) {
            u32 slot = tile.slot_of(slots[i]);
            u32 digit = u32(above_low(slot) >> shift) & (bins - 1);
            tags[i] = tag_in_bin<Tile>(slots, i, digit, bins, slot);
        });
        sync_block();
        clear_bins(tile, bins);
        sync_block();
        count_bins(tile, slots, tags, bins);
        scatter_to_bins(tile, slots, tags);
    }
    return is_stably_sorted(tile, slots.len, comparator);
}
