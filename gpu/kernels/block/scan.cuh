// Scans across the threads of a block, with one item to a thread. Each warp scans its own items,
// and then every warp scans the totals of the warps.
#pragma once
#include "warp/scan.cuh"

template <class T>
struct Scanned {
    T before;  // The exclusive prefix: the items of all lower threads, combined.
    T total;   // The aggregate: all items, combined.
};

// The shared memory of a scan. The whole block makes each call. A call contains one barrier, and
// another barrier must pass before the next call.
template <class T, u32 THREADS>
struct BlockScan {
    static constexpr u32 WARPS = THREADS / WARP;
    T totals[WARPS];

    // Scans the items of the first `threads` threads, at least one. The others hold padding, which
    // `combine(left, right)` never sees. Their `before` means nothing, and nor does that of thread
    // 0, since an operator has no identity.
    template <class Combine>
    DEVICE Scanned<T> scan(const T& item, Combine combine, u32 threads = THREADS) {
        u32 lane = lane_index(), warp = warp_index();
        u32 warps = (threads + WARP - 1) / WARP;
        u32 lanes = threads == THREADS ? WARP : min(WARP, threads - min(threads, warp * WARP));

        // Scan within each warp.
        T inclusive = warp_scan(item, combine, lanes);
        if (lane + 1 == lanes) totals[warp] = inclusive;
        sync_block();

        // Scan the totals of the warps, one to a lane.
        T warps_inclusive = totals[min(lane, warps - 1)];
        UNROLL
        for (u32 distance = 1; distance < WARPS; distance *= 2) {
            T below = shuffle_item_up(warps_inclusive, distance);
            if (lane >= distance && lane < warps) warps_inclusive = combine(below, warps_inclusive);
        }

        // Put the lower warps before the lower lanes.
        T lower_warps = shuffle_item(warps_inclusive, (warp - 1) % WARP);
        T before = shuffle_item_up(inclusive, 1);
        if (warp > 0 && lane < lanes) {
            before = lane == 0 ? lower_warps : combine(lower_warps, before);
        }
        return {before, shuffle_item(warps_inclusive, warps - 1)};
    }

    // A quicker scan that adds counts. Thread 0 has zero before it.
    DEVICE Scanned<u32> sum(u32 count) {
        u32 lane = lane_index();
        u32 inclusive = warp_inclusive_sum(count);
        if (lane == WARP - 1) totals[warp_index()] = inclusive;
        sync_block();
        u32 total = lane < WARPS ? totals[lane] : 0;
        return {warp_sum(lane < warp_index() ? total : 0) + inclusive - count, warp_sum(total)};
    }
};
