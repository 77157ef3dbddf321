// One pass over an input by a few long-lived blocks, for work that does not care about order.
// Preamble: THREADS, ROWS and ACCESS_ITEMS.
#pragma once
#include "thread/vector_access.cuh"

// Calls `visit(position, item)` for this thread's share of the items, at rising positions.
template <class Source, class Visit>
DEVICE void grid_stride_loop(const Faults& faults, const Source& source, u64 len, Visit visit) {
    constexpr u32 TILE = THREADS * ROWS * ACCESS_ITEMS;
    u64 whole = len - len % TILE;
    NO_UNROLL
    for (u64 first = u64(block_index()) * TILE; first < whole; first += u64(block_count()) * TILE) {
        VectorAccesses<ROWS, ACCESS_ITEMS> strips;
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            strips.start[row] =
                first + thread_index() * ACCESS_ITEMS + row * THREADS * ACCESS_ITEMS;
        }
        auto items = load(faults, source, strips);
        UNROLL
        for (u32 i = 0; i < ROWS * ACCESS_ITEMS; i++) {
            visit(strips.start[i / ACCESS_ITEMS] + i % ACCESS_ITEMS, items[i]);
        }
    }
    NO_UNROLL
    for (u64 i = whole + block_index() * THREADS + thread_index(); i < len;
         i += block_count() * THREADS) {
        visit(i, source.at(faults, i));
    }
}
