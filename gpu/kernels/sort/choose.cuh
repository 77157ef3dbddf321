// Chooses how to split a segment, from a random sample of its keys.
#pragma once
#include "sort/by_merging.cuh"
#include "sort/split.cuh"

// Bins are sized with an eighth to spare.
constexpr u32 FULL_BIN = TILE / 8 * 7, INNER_BINS = BINS - 2, LEAST_BINS = 8;

// What a segment's length says about its split.
struct Goal {
    u32 bins;       // The fewest that reach buckets of the wanted size in the fewest levels.
    u32 most_bins;  // What the host has made room for.
    u64 room;       // The longest bin that adds no level.

    static DEVICE Goal of(u64 len, u32 bucket) {
        u32 levels = 1;
        u64 room = TILE;
        for (u64 reach = INNER_BINS * FULL_BIN; len > reach; reach = reach / 8 * 7 * INNER_BINS) levels++, room = reach;
        u32 most = lesser<u64>(BINS, greater<u64>(len / (bucket / 4), LEAST_BINS)), low = LEAST_BINS - 2, high = most - 2;
        while (low < high) {
            u32 middle = (low + high) / 2;
            u64 covered = bucket;
            for (u32 level = 0; level < levels && covered < len; level++) covered *= middle;
            if (covered >= len) high = middle;
            else low = middle + 1;
        }
        return {low + 2, most, room};
    }

    DEVICE bool last_level() const { return room == TILE; }
};

DEVICE u32 scramble(u64 bits) {
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93 >> 32;
}

// Copies one key from each of `count` equal stretches of `keys` to `sample`.
DEVICE void draw_sample(const Keys& keys, u64 len, u64 seed, u32 count, const Keys& sample) {
    u64 stride = (len << 16) / count;
    constexpr u32 BATCH = sizeof(Key) <= 8 ? 8 : 2;
    NO_UNROLL for (u32 first = thread_index(); first < count; first += BATCH * THREADS) {
        Key drawn[BATCH];
        UNROLL for (u32 k = 0; k < BATCH; k++) {
            u32 i = lesser(first + k * THREADS, count - 1);
            drawn[k] = keys.get((i * stride + (stride >> 16) * (scramble(seed + i) >> 16)) >> 16);
        }
        UNROLL for (u32 k = 0; k < BATCH; k++)
            if (first + k * THREADS < count) sample.set(first + k * THREADS, drawn[k]);
    }
    sync_block();
}

// Makes `split` a ruler over the sample. Returns whether that divides the segment well enough.
DEVICE bool try_ruler(const Judge& judge, const Keys& sample, u32 count, u64 len, const Goal& goal, TileMemory& memory, Split& split) {
    for (u32 bin = thread_index(); bin < BINS; bin += THREADS) memory.counts[bin] = 0;
    Bounds bounds = bounds_of(judge, sample, count, memory);

    // The segment's ranks reach a little past the sample's.
    Rank margin = (bounds.high - bounds.low) >> (bit_width(count) - 2);
    Rank low = bounds.low - lesser(margin, bounds.low), range = bounds.high + lesser<Rank>(margin, ~bounds.high) - low;
    u32 lift = leading_zeros(Rank(range | 1)), top = range << lift >> (RANK_BITS - 32);
    if (EXACT && range <= goal.most_bins - 3) {
        split = {Method::FineRuler, u32(range) + 3, {low, range, lift, 1u << (RANK_BITS - lift)}};
        return true;
    }
    split = {Method::Ruler, goal.bins, {low, range, lift, u32((u64(goal.bins - 2) << 32) / (u64(top | 1u << 31) + 1))}};

    for (u32 i = thread_index(); i < count; i += THREADS)
        atomic_add(&memory.counts[split.ruler.bin(judge.rank(sample.get(i)), split.bins)], 1u);
    sync_block();
    u32 pairs = 0;
    bool spike = false;
    for (u32 bin = thread_index(); bin < split.bins; bin += THREADS) {
        u32 keys = memory.counts[bin];
        pairs += keys * (keys - 1);
        spike |= keys > count / 2 || (keys > 2 * count / split.bins + 12 && keys * len > goal.room * count);
    }
    // The chance that two keys share a bin gives the length of the bin that a typical key is in.
    f32 chance = f32(memory.scan.sum(pairs).total) / f32(count * (count - 1));
    bool even = chance * f32(split.bins - 2) < 1.15f, roomy = chance * f32(len) < 0.6f * f32(goal.room);
    return !sync_block_any(spike) && (even || roomy);
}

// Fills `splitters` with evenly spaced keys of the sample.
DEVICE Split pick_splitters(const Judge& judge, const Keys& sample, u32 count, u32 bins, TileMemory& memory, Splitters& splitters) {
    sort_by_merging(judge, sample, count, memory);
    auto splitter = [&](u32 bin) { return judge.probe(sample.get(memory.words[(bin + 1) * count / bins] & INDEX_MASK)); };
    bool twins = false;
    for (u32 bin = thread_index(); bin < bins; bin += THREADS) {
        // The last bin has no splitter, and fills the unused node.
        splitters.tree[Splitters::node_of(bin, bins)] = {splitter(lesser(bin, bins - 2))};
        twins |= splitters.has_twin[bin] = bin + 2 < bins && !judge.less(splitter(bin), splitter(bin + 1));
    }
    return {sync_block_any(twins) ? Method::Twins : Method::Splitters, bins, {}};
}

// A ruler is cheaper to apply, but splitters suit any keys and any order.
DEVICE Split choose_split(const Judge& judge, const Keys& keys, u64 len, u32 bucket, u64 seed, TileMemory& memory, Splitters& splitters) {
    Goal goal = Goal::of(len, bucket);
    // Bins between splitters vary in length, so the last level takes more of them.
    u32 wanted = goal.last_level() ? greater<u32>(goal.bins - 2, len / (TILE / 5 * 2)) : goal.bins - 2;
    u32 bins = lesser(1u << bit_width(wanted - 1), 1u << (bit_width(goal.most_bins) - 1));
    u32 count = lesser(TILE, greater(bins * (goal.last_level() && len / bins > TILE / 4 ? 16 : 8), 256u));

    Keys sample = Keys::in(field<0>(memory.pairs));
    draw_sample(keys, len, seed, count, sample);
    if constexpr (RANKED) {
        Split split;
        if (try_ruler(judge, sample, count, len, goal, memory, split)) return split;
    }
    return pick_splitters(judge, sample, count, bins, memory, splitters);
}
