// Searching with a whole warp. Each lane probes one place, so a step cuts the range WARP ways.
#pragma once
#include "source.cuh"
#include "warp/shuffle.cuh"

// The segment that holds item `position`: the last of `segments` that starts at or before it.
template <class Offsets>
DEVICE u64 segment_of(const Faults& faults, const Offsets& offsets, u64 segments, u64 position) {
    u64 low = 0;
    while (segments > 1) {
        u64 step = (segments + WARP - 1) / WARP;
        u64 probe = lane_index() * step;
        bool starts_in_time = probe < segments && offsets.at(faults, low + probe) <= position;
        u64 skipped = (count_ones(ballot(starts_in_time)) - 1) * step;
        low += skipped;
        segments = min(step, segments - skipped);
    }
    return low;
}

// A source of the items and segments that precede each segment. To share work out evenly, search
// this in the place of the offsets.
template <class Offsets>
struct WorkBefore {
    const Offsets& offsets;
    DEVICE u64 at(const Faults& faults, u64 segment) const {
        return u64(offsets.at(faults, segment)) + segment;
    }
};
