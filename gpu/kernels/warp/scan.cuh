// Scans across the lanes of a warp.
#pragma once
#include "warp/shuffle.cuh"

// Gives each of the first `lanes` lanes the combination of the items of all lanes up to its own.
// The other lanes hold padding, which `combine(left, right)` never sees.
template <class T, class Combine>
DEVICE T warp_scan(T item, Combine combine, u32 lanes = WARP) {
    u32 lane = lane_index();
    auto step = [&](u32 distance) {
        T below = shuffle_item_up(item, distance);
        if (lane >= distance && (lanes >= WARP || lane < lanes)) item = combine(below, item);
    };
    // Unrolling over a wide item would only slow the compiler down.
    if constexpr (sizeof(T) <= 32) {
        UNROLL
        for (u32 distance = 1; distance < WARP; distance *= 2) step(distance);
    } else {
        NO_UNROLL
        for (u32 distance = 1; distance < WARP; distance *= 2) step(distance);
    }
    return item;
}

// The sum of the counts of all lanes up to this one.
DEVICE u32 warp_inclusive_sum(u32 count) {
    return warp_scan(count, [](u32 left, u32 right) { return left + right; });
}
