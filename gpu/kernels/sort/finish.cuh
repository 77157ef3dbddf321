// Sorts a tile that is in shared memory, and writes it out.
#pragma once
#include "sort/by_merging.cuh"
#include "sort/by_rank.cuh"

DEVICE void finish_tile(const Judge& judge, const Pairs& tile, u32 len, TileMemory& memory, Repairs& repairs, const Pairs& to) {
    const Keys& keys = field<0>(tile.parts);
    bool sorted = false;
    if constexpr (RANKED) sorted = sort_by_rank(judge, keys, len, memory, repairs);
    if constexpr (!RANKED || 8 * Order::BYTES > COARSE_BITS) {
        if (!sorted) sort_by_merging(judge, keys, len, memory);
    }
    write_out(tile, len, memory, to, [](u32 i, u32) { return i; });
}
