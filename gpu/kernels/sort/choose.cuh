// Chooses how to split a segment, from a random sample of its keys. A ruler is cheaper to apply,
// but splitters suit any keys and any order.
#pragma once
#include "sort/split.cuh"
#include "thread/scramble.cuh"

constexpr u32 LEAST_BINS = 8;
// Whether one level gives every rank a bin of its own.
constexpr bool ONE_LEVEL = EXACT && TOP_RANK < BINS;

// What a segment's length says about its split.
struct Goal {
    u32 levels;     // The fewest that reach buckets.
    u32 bins;       // The fewest that reach buckets of the wanted length in that many.
    u32 most_bins;  // What the host has made room for.
    u32 splitters;  // The bins to take if it comes to splitters.
    u32 sample;     // How many keys to look at.
    f32 room;       // The longest bin that adds no level.

    static DEVICE Goal of(f32 len, u32 bucket) {
        Goal goal = {1};
        // Bins are sized with an eighth to spare.
        constexpr f32 REACH = BINS * 0.875f;
        for (goal.room = TILE; len > goal.room * REACH; goal.room *= REACH) goal.levels++;
        f32 buckets = len / f32(bucket);
        goal.most_bins = max(u32(min(3.99f * buckets, f32(BINS))), LEAST_BINS);
        auto bins_for = [&](f32 buckets) {
            return min(
                max(u32(libm::exp2(libm::log2(buckets) / f32(goal.levels)) + 0.99f), LEAST_BINS),
                goal.most_bins);
        };
        goal.bins = bins_for(buckets);

        // Bins between splitters vary in length, so they aim at half a tile. A few over a power
        // of two are not worth another step of the search.
        goal.splitters = bins_for(max(buckets, len / (0.52f * TILE)));
        u32 power = 1u << (bit_width(goal.splitters) - 1);
        if (goal.splitters < power + power / 16) goal.splitters = power;
        bool tight = goal.levels == 1 && len > f32(goal.splitters) * (TILE / 4);
        goal.sample = ONE_LEVEL ? 0 : min(TILE, max(goal.splitters * (tight ? 16 : 8), 256u));
        return goal;
    }
};

// One random position in each of `count` equal stretches of a segment.
struct Sampler {
    u64 stride, seed;  // The stride has 16 bits of fraction.

    DEVICE Sampler(u64 len, u32 count, u64 seed)
        : stride((len << 16) / max(count, 1u)), seed(seed) {}
    DEVICE u64 position(u32 i) const {
        return (i * stride + (stride >> 16) * (scramble(seed + i) >> 16)) >> 16;
    }
    // No earlier sample than this is at `position` or after it.
    DEVICE u32 first_near(u64 position) const { return (position << 16) / stride; }
};

// Makes `split` a ruler over the sample in the tile. Returns whether that divides the segment well
// enough. It needs zeroed counters, and leaves them so.
DEVICE bool try_ruler(const Judge& judge, const Slots& slots, f32 len, const Goal& goal,
                      TileMemory& memory, Split& split) {
    Range range = {0, TOP_RANK};
    u32 count = slots.len, bin = thread_index();
    if constexpr (!ONE_LEVEL) {
        // The segment's ranks reach a little past the sample's.
        Range seen = range_of(judge, slots, memory);
        Rank margin = (seen.width >> (bit_width(count) - 2)) + 1, high = seen.low + seen.width;
        range.low = seen.low - min(margin, seen.low);
        range.width = high + min<Rank>(margin, TOP_RANK - high) - range.low;
    }
    if (ONE_LEVEL || (EXACT && range.width < goal.most_bins)) {
        split = {Method::Ruler, u32(range.width) + 1, Ruler::fine(range)};
        return true;
    }
    split = {Method::Ruler, goal.bins, Ruler::over(range, goal.bins)};

    NO_UNROLL
    for (u32 i = thread_index(); i < count; i += THREADS) {
        atomic_add(&memory.counts[split.ruler.part(judge.rank(memory.keys().get(i)))], 1u);
    }
    sync_block();
    u32 keys = 0;
    if (bin < split.bins) keys = memory.counts[bin], memory.counts[bin] = 0;
    bool spike = keys > count / 2 ||
                 (keys > 2 * count / split.bins + 12 && f32(keys) * len > goal.room * f32(count));
    // The chance that two keys share a bin gives the length of the bin that a typical key is in.
    f32 chance = f32(memory.scan.sum(keys * (keys - 1)).total) / f32(count * (count - 1));
    bool even = chance * f32(split.bins) < 1.2f, roomy = chance * len < 0.6f * goal.room;
    return !sync_block_any(spike) && (even || roomy);
}

// Whether all keys in a bin of a ruler that tells all apart tie. The first and last bins also take
// what is out of its range.
DEVICE bool settles(const Split& split, u32 bin) {
    const Range& range = split.ruler.range;
    return (bin > 0 || range.low == 0) &&
           (bin < split.ruler.part(range.low + range.width) || range.low + range.width == TOP_RANK);
}
