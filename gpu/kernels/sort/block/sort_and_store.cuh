// Sorts a whole tile and stores it. Where the keys are key prefixes, that takes a block sort for
// each round of wide/break_ties.cuh.
#pragma once
#include "sort/block/sort.cuh"
#include "sort/wide/break_ties.cuh"

// The shared memory that `sort_and_store` needs beside the tile.
template <class Tile>
using TiedRuns = Choose<Tile::Comparator::HAS_KEY_PREFIXES, TileSegments<Tile>, OneSegment>;

// It needs what `block_sort` does. `target()` gives the table to store in. Without `stores`, the
// tile is only sorted by the keys that it has, which lets a kernel make do with one copy of the
// sort.
template <class Tile, class Target>
DEVICE void sort_and_store(Tile& tile, TiedRuns<Tile>& runs, const typename Tile::Slots& slots,
                           const typename Tile::Comparator& comparator, u64 seed, bool stores,
                           Target target) {
    if constexpr (Tile::Comparator::HAS_KEY_PREFIXES) {
        u32 len = slots.len;
        TieBreaker<Tile> ties(len);
        runs.clear(len);
        NO_UNROLL
        while (true) {
            block_sort(tile, typename Tile::Slots(len), comparator, runs);
            if (!stores) return;
            len = ties.run_round(tile, runs, len, comparator, field<1>(target().parts), seed);
            if (len == 0) return;
            prepare_block_sort(tile);
        }
    } else {
        block_sort(tile, slots, comparator);
        if (stores) store_sorted(target(), tile, slots.len);
    }
}
