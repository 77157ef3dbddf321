// A grid-stride loop: one pass over an input by a few long-lived blocks, for work that does not
// depend on the order of the items.
#pragma once
#include "thread/vector_access.cuh"

// Calls `visit(position, item)` for this thread's share of the items, at rising positions. In each
// step a thread makes ROWS vector accesses of ACCESS_ITEMS items.
template <u32 THREADS, u32 ROWS, u32 ACCESS_ITEMS, class Source, class Visit>
DEVICE void grid_stride_loop(const Faults& faults, const Source& source, u64 len, Visit visit) {
    // Whole tiles.
    constexpr u32 TILE = THREADS * ROWS * ACCESS_ITEMS;
    u64 whole = len - len % TILE;
    NO_UNROLL
    for (u64 first = u64(block_index()) * TILE; first < whole; first += u64(block_count()) * TILE) {
        VectorAccesses<ROWS, ACCESS_ITEMS> accesses;
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            accesses.start[row] =
                first + thread_index() * ACCESS_ITEMS + row * THREADS * ACCESS_ITEMS;
        }
        auto items = load(faults, source, accesses);
        UNROLL
        for (u32 i = 0; i < ROWS * ACCESS_ITEMS; i++) {
            visit(accesses.start[i / ACCESS_ITEMS] + i % ACCESS_ITEMS, items[i]);
        }
    }

    // The items after them, one at a time.
    u64 rest = whole + block_index() * THREADS + thread_index();
    NO_UNROLL
    for (u64 i = rest; i < len; i += block_count() * THREADS) visit(i, source.at(faults, i));
}
