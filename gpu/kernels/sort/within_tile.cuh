// Sorts a tile that is in shared memory, by the quickest way that its keys allow.
#pragma once
#include "sort/by_digits.cuh"
#include "sort/by_merging.cuh"
#include "sort/by_spread.cuh"

// Readies the counters for `sort_within_tile`. It can go while the tile is on its way.
DEVICE void prepare_to_sort(TileMemory& memory) {
    if constexpr (RANKED) memory.clear_counts(TILE);
    if (thread_index() == 0) memory.fullest = 0;
}

// Leaves the sorted order in the index bits of the words. This thread's copies must have arrived.
DEVICE void sort_within_tile(const Judge& judge, const Slots& slots, TileMemory& memory) {
    if constexpr (RANKED) {
        Range range = range_of(judge, slots, memory);
        if (range.width >= slots.len / 4 + 1 && sort_by_spread(judge, slots, range, memory)) return;
        if (sort_by_digits(judge, slots, range, memory)) return;
    } else {
        sync_block();
    }
    sort_by_merging(judge, memory.keys(), slots.len, memory);
}
