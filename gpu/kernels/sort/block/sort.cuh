// Sorts each segment of a tile in shared memory. The result is the order of the tile's tags, which
// `tile.slot_of(rank)` reads. device/sort_segments.cuh shows the calls in their order.
//
// It takes the first of these that suits the keys. A count or a survey rules each in or out
// beforehand. Only if the survey has underestimated the bits can the radix sort give up later.
//
// 1. An enumeration sort, if the segments are all short.
// 2. A bucket sort, if a count of the keys by their leading bits leaves few in each bin.
// 3. An LSD radix sort, if a survey finds that few bits tell the keys apart.
// 4. A merge sort, which is the only one that needs no normalized keys.
#pragma once
#include "sort/block/bucket_sort.cuh"
#include "sort/block/enumeration_sort.cuh"
#include "sort/block/merge_sort.cuh"
#include "sort/block/radix_sort.cuh"

// Zeroes what `block_sort` needs zeroed. It can run while the pairs are still being loaded.
template <class Tile>
DEVICE void prepare_block_sort(Tile& tile) {
    if constexpr (Tile::Comparator::HAS_RADIX_KEY) {
        tile.clear_counters(Tile::LEN);
        prepare_survey(tile);
    }
}

// Sorts the tile's tags by radix, unless a merge sort would be quicker. It returns whether it did,
// and ends with a barrier either way.
//
// The first attempt takes the survey's estimate on trust, and the order of atomics too. While the
// result is wrong, it tries again: first on all deciding bits, and then with `Ranking::Guaranteed`.
template <class Tile, class Segments>
DEVICE bool sort_by_radix(Tile& tile, u32 len, const typename Tile::Comparator& comparator,
                          const Segments& segments) {
    using RadixSort = BlockRadixSort<Tile, Segments>;
    constexpr u32 DIGIT_BITS = RadixSort::MAX_DIGIT_BITS;
    constexpr u32 ALL_BITS = 8 * sizeof(typename Tile::Comparator::Comparand);

    // A radix pass takes about the same time for any length, but a merge sort's time grows with it.
    // A merge sort costs as much as this many passes, for an empty tile and for a full one.
    constexpr u32 FEWEST_PASSES = 2;
    constexpr u32 MOST_PASSES = 10;
    u32 max_bits = DIGIT_BITS * (FEWEST_PASSES + (MOST_PASSES - FEWEST_PASSES) * len / Tile::LEN);

    u32 key_bits = survey_keys<Segments>(tile, len, comparator, DIGIT_BITS);
    NO_UNROLL
    for (Ranking ranking = Ranking::Optimistic;; key_bits = ALL_BITS) {
        u32 sorted_bits = deciding_bits_within(tile, key_bits);
        if (sorted_bits > max_bits) return false;
        bool is_sorted = RadixSort{tile, len, comparator, segments}.try_to_sort(key_bits, ranking);
        if (is_sorted || ranking == Ranking::Guaranteed) return true;
        if (sorted_bits == deciding_bits_within(tile, ALL_BITS)) ranking = Ranking::Guaranteed;
    }
}

// This thread's own copies must have arrived. The barrier that waits for the others is in here, and
// so is one at the end.
template <class Tile, class Segments = OneSegment>
DEVICE void block_sort(Tile& tile, const typename Tile::Slots& slots,
                       const typename Tile::Comparator& comparator, const Segments& segments = {}) {
    if constexpr (Tile::Comparator::HAS_RADIX_KEY) {
        if constexpr (!Segments::IS_ONE) {
            if (block_enumeration_sort(tile, slots.len, comparator, segments)) return;
        }
        if (block_bucket_sort(tile, slots, comparator, segments)) return;
        if (sort_by_radix(tile, slots.len, comparator, segments)) return;
    } else {
        sync_block();
    }
    block_merge_sort(tile, slots.len, comparator, segments);
}
