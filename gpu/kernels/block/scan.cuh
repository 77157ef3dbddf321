// Scans across the threads of a block, one item to a thread.
#pragma once
#include "warp/scan.cuh"

template <class T>
struct Scanned {
    T before;  // The items of all lower threads, combined.
    T total;   // All items, combined.
};

// The shared memory of a scan. Each scan holds one barrier, and another must pass before the next.
template <class T, u32 THREADS>
struct BlockScan {
    static constexpr u32 WARPS = THREADS / WARP;
    T totals[WARPS];

    // Scans the items of the first `threads` threads, at least one. The others hold padding, which
    // `combine(left, right)` never sees. They get no `before`, and nor does thread 0.
    template <class Combine>
    DEVICE Scanned<T> scan(const T& item, Combine combine, u32 threads = THREADS) {
        u32 lane = lane_index(), warp = warp_index(), warps = (threads + WARP - 1) / WARP;
        u32 lanes = threads == THREADS ? WARP : min(WARP, threads - min(threads, warp * WARP));
        T through = warp_scan(item, combine, lanes);
        if (lane + 1 == lanes) totals[warp] = through;
        sync_block();

        T warps_through = totals[min(lane, warps - 1)];
        UNROLL
        for (u32 distance = 1; distance < WARPS; distance *= 2) {
            T below = shuffle_item_up(warps_through, distance);
            if (lane >= distance && lane < warps) warps_through = combine(below, warps_through);
        }
        T lower_warps = shuffle_item(warps_through, (warp - 1) % WARP),
          before = shuffle_item_up(through, 1);
        if (warp > 0 && lane < lanes) {
            before = lane == 0 ? lower_warps : combine(lower_warps, before);
        }
        return {before, shuffle_item(warps_through, warps - 1)};
    }

    // Sums counts. Thread 0 has zero before it.
    DEVICE Scanned<u32> sum(u32 count) {
        u32 lane = lane_index(), through = warp_inclusive_sum(count);
        if (lane == WARP - 1) totals[warp_index()] = through;
        sync_block();
        u32 total = lane < WARPS ? totals[lane] : 0;
        return {warp_sum(lane < warp_index() ? total : 0) + through - count, warp_sum(total)};
    }
};
