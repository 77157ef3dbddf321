// The range of a tile's ranks, and how to cut a range into equal parts.
#pragma once
#include "sort/tile.cuh"

struct Range {
    Rank low, width;
};  // From `low` to `low + width`, both included.

DEVICE u64 warp_max(u64 value) {
    u32 high = warp_max(u32(value >> 32));
    return u64(high) << 32 | warp_max(value >> 32 == high ? u32(value) : 0u);
}

// It holds one barrier, and before that reads only this thread's slots.
DEVICE Range range_of(const Judge& judge, const Slots& slots, TileMemory& memory) {
    Rank low = ~Rank(0), high = 0;
    slots.each([&](u32 i) {
        Rank rank = judge.rank(memory.keys().get(slots[i]));
        low = min(low, rank), high = max(high, rank);
    });
    low = ~warp_max(~low), high = warp_max(high);
    if (lane_index() == 0) memory.lows[warp_index()] = low, memory.highs[warp_index()] = high;
    sync_block();
    u32 warp = min(lane_index(), WARPS - 1);
    low = ~warp_max(~memory.lows[warp]);
    return {low, warp_max(memory.highs[warp]) - low};
}

struct Ruler {
    Range range;
    u32 lift, scale;

    // At most `parts` parts of a range whose width is not zero.
    static DEVICE Ruler over(const Range& range, u32 parts) {
        u32 lift = leading_zeros(range.width), top = range.width << lift >> (RANK_BITS - 32);
        // The constant is short of 2^32 by more than rounding can add.
        return {range, lift, u32(f32(parts) * 4294960000.0f / f32(top))};
    }
    // One part for each rank.
    static DEVICE Ruler fine(const Range& range) {
        return {range, leading_zeros(range.width), 1u << bit_width(range.width)};
    }

    DEVICE bool tells_all_apart() const { return EXACT && bit_width(scale) > RANK_BITS - lift; }

    // The part that holds a rank of the range, and the part nearest to any rank.
    DEVICE u32 part(Rank rank) const { return scaled(rank - range.low); }
    DEVICE u32 nearest_part(Rank rank) const {
        return scaled(min(max(rank, range.low) - range.low, range.width));
    }

private:
    DEVICE u32 scaled(Rank above) const {
        return u64(u32(above << lift >> (RANK_BITS - 32))) * scale >> 32;
    }
};
