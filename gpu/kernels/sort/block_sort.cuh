// Sorts a tile in shared memory with the quickest block sort that its keys allow: a bucket sort, or
// else an LSD radix sort, or else a merge sort. The result is the order of the tile's tags, which
// `tile.slot_of(rank)` reads. device/sort_tile.cuh shows the calls in their order.
#pragma once
#include "sort/block_bucket_sort.cuh"
#include "sort/block_merge_sort.cuh"
#include "sort/block_radix_sort.cuh"

// Zeroes what `block_sort` needs zeroed. It can run while the pairs are still being loaded.
template <class Tile>
DEVICE void prepare_block_sort(Tile& tile) {
    if constexpr (Tile::Comparator::HAS_RADIX_KEY) tile.clear_counters(Tile::LEN);
    if (thread_index() == 0) tile.longest_bin = 0;
}

// This thread's own copies must have arrived. The barrier that waits for the others is in here, and
// so is one at the end.
template <class Tile>
DEVICE void block_sort(Tile& tile, const typename Tile::Slots& slots,
                       const typename Tile::Comparator& comparator) {
    if constexpr (Tile::Comparator::HAS_RADIX_KEY) {
        // With more copies of each key than this, some bin of the bucket sort is likely to be too
        // long.
        constexpr u32 MAX_MEAN_COPIES = 4;
        auto range = key_range(tile, slots, comparator);
        bool is_wide_enough = range.width >= slots.len / MAX_MEAN_COPIES + 1;
        if (is_wide_enough && block_bucket_sort(tile, slots, comparator, range)) return;
        if (block_radix_sort(tile, slots, comparator, range)) return;
    } else {
        sync_block();
    }
    block_merge_sort(tile, slots.len, comparator);
}
