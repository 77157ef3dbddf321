// Finding a segment with a whole warp, which narrows the range WARP ways at each step.
#pragma once
#include "source.cuh"
#include "warp/shuffle.cuh"

// The segment that holds item `position`: the last of `segments` that starts at or before it.
template <class Offsets>
DEVICE u64 segment_of(const Faults& faults, const Offsets& offsets, u64 segments, u64 position) {
    u64 low = 0;
    while (segments > 1) {
        u64 step = (segments + WARP - 1) / WARP, probe = lane_index() * step;
        u64 skipped =
            (count_ones(ballot(probe < segments && offsets.at(faults, low + probe) <= position)) -
             1) *
            step;
        low += skipped, segments = min(step, segments - skipped);
    }
    return low;
}
