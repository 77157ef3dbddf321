// Scans across the lanes of a warp, in log2(WARP) steps of shuffles (Hillis and Steele, "Data
// Parallel Algorithms").
#pragma once
#include "warp/shuffle.cuh"

// Whether to unroll a loop that combines items of this type. For large items, unrolling would only
// slow the compiler down.
template <class T>
constexpr bool IS_WORTH_UNROLLING = sizeof(T) <= 32;

// An inclusive scan. It gives each of the first `lanes` lanes the combination of the items of all
// lanes up to its own. The other lanes hold padding, which `combine(left, right)` never sees.
template <class T, class Combine>
DEVICE T warp_scan(T item, Combine combine, u32 lanes = WARP) {
    u32 lane = lane_index();
    auto step = [&](u32 distance) {
        T below = shuffle_item_up(item, distance);
        if (lane >= distance && (lanes >= WARP || lane < lanes)) item = combine(below, item);
    };
    if constexpr (IS_WORTH_UNROLLING<T>) {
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
