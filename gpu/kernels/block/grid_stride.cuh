// A grid-stride loop: one pass over an input by a few long-lived blocks, for work that does not
// depend on the order of the items.
#pragma once
#include "thread/vector_access.cuh"

// Which of some equal shares of the input a block takes.
struct GridShare {
    u32 index = block_index();
    u32 count = block_count();
    // Whether its tiles lie together, where otherwise they alternate with those of the other
    // blocks.
    bool is_consecutive = false;

    static DEVICE GridShare consecutive() { return {block_index(), block_count(), true}; }
};

struct DoNothing {
    DEVICE void operator()() const {}
};

// Calls `visit(position, item)` for this thread's share of the items, at rising positions. In each
// tile a thread makes ROWS vector accesses of ACCESS_ITEMS items, and the whole block then calls
// `end_tile()`.
template <u32 THREADS, u32 ROWS, u32 ACCESS_ITEMS, class Source, class Visit,
          class EndTile = DoNothing>
DEVICE void grid_stride_loop(const Faults& faults, const Source& source, u64 len, Visit visit,
                             GridShare share = {}, EndTile end_tile = {}) {
    // Whole tiles.
    constexpr u32 TILE = THREADS * ROWS * ACCESS_ITEMS;
    u64 whole = len - len % TILE;
    u64 start = u64(share.index) * TILE;
    u64 end = whole;
    u64 stride = u64(share.count) * TILE;
    if (share.is_consecutive) {
        u64 share_len = (whole / TILE + share.count - 1) / share.count * TILE;
        start = share.index * share_len;
        end = min(start + share_len, whole);
        stride = TILE;
    }
    NO_UNROLL
    for (u64 first = start; first < end; first += stride) {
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
        end_tile();
    }

    // The items after them, one at a time.
    u64 rest = whole + share.index * THREADS + thread_index();
    NO_UNROLL
    for (u64 i = rest; i < len; i += share.count * THREADS) visit(i, source.at(faults, i));
}
