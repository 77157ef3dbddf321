// One pass over an input by a few long-lived blocks, for work that does not care about order.
// Preamble: THREADS, ROWS and STRIP.
#pragma once
#include "thread/strips.cuh"

// Calls `visit(position, item)` for this thread's share of the items, at rising positions.
template <class Source, class Visit> DEVICE void sweep(const Faults& faults, const Source& source, u64 len, Visit visit) {
    constexpr u32 TILE = THREADS * ROWS * STRIP;
    NO_UNROLL for (u64 first = u64(block_index()) * TILE; first < len; first += u64(block_count()) * TILE) {
        u32 count = u32(lesser<u64>(TILE, len - first));
        Deal<THREADS, ROWS, STRIP> deal(count);
        if (deal.has(0)) {
            auto items = load(faults, source, deal.strips(first));
            UNROLL for (u32 row = 0; row < ROWS; row++) {
                if (!deal.has(row)) continue;
                UNROLL for (u32 i = 0; i < STRIP; i++) visit(first + deal.offset(row) + i, items[row * STRIP + i]);
            }
        }
        u32 left_over = deal.whole + thread_index();
        if (left_over < count) visit(first + left_over, source.at(faults, first + left_over));
    }
}
