// The two ways to say which bin of a segment a key goes in. Both keep the order of keys.
#pragma once
#include "sort/tile.cuh"

enum class Method : u32 {
    Settled,    // All keys tie, so there is nothing to split.
    Ruler,      // Equal ranges of rank.
    FineRuler,  // The same, with one rank to a bin.
    Splitters,  // Ranges between keys of a sample.
    Twins,      // The same, where some splitters repeat.
};

// Divides [low, low + range] evenly among all bins but the first and last, which take the rest.
struct Ruler {
    Rank low, range;
    u32 lift, scale;

    DEVICE u32 bin(Rank rank, u32 bins) const {
        Rank above = rank - low;
        u32 inner = 1 + u32((u64(u32(above << lift >> (RANK_BITS - 32))) * scale) >> 32);
        return above <= range ? inner : rank < low ? 0 : bins - 1;
    }
};

struct Split {
    Method method;
    u32 bins;
    Ruler ruler;
    DEVICE bool by_splitters() const { return !RANKED || method >= Method::Splitters; }
};

// A probe, aligned so that it moves in wide pieces.
struct alignas(sizeof(Probe) % 16 == 0 ? 16 : sizeof(Probe) % 8 == 0 ? 8 : alignof(Probe)) Splitter { Probe probe; };

// Bin b holds the keys above splitter b - 1 and up to splitter b. Where splitter b + 1 is a twin of
// b, that would leave bin b + 1 empty, so it takes the keys that tie with them, and is settled.
// The splitters are a search tree stored level by level, so a step's lanes read close together.
struct Splitters {
    Splitter tree[BINS];  // The root is node 1.
    bool has_twin[BINS];

    static DEVICE u32 node_of(u32 splitter, u32 bins) { return (splitter + bins) >> (trailing_zeros(~(splitter + bins)) + 1); }
};

// The bin of each of this thread's keys. Slots past `len` get that of the last key.
DEVICE void classify(const Judge& judge, const Split& split, const Splitters& splitters, const Keys& keys, u32 len, u32 (&bins)[ITEMS]) {
    auto key = [&](u32 i) { return keys.get(lesser(slot(i), len - 1)); };
    if (!split.by_splitters()) {
        UNROLL for (u32 i = 0; i < ITEMS; i++) bins[i] = split.ruler.bin(judge.rank(key(i)), split.bins);
        return;
    }

    // Several searches go side by side, to hide the wait for each node.
    constexpr u32 BATCH = sizeof(Probe) <= 8 ? 5 : 1;
    UNROLL for (u32 first = 0; first < ITEMS; first += BATCH) {
        Probe probes[BATCH];
        auto each = [&](auto visit) {
            UNROLL for (u32 k = 0; k < BATCH; k++)
                if (first + k < ITEMS) visit(first + k, probes[k], bins[first + k]);
        };
        auto splitter = [&](u32 node) { return Splitter(splitters.tree[node]).probe; };
        each([&](u32 i, Probe& probe, u32& node) { probe = judge.probe(key(i)), node = 1; });
        NO_UNROLL for (u32 width = 1; width < split.bins; width *= 2)
            each([&](u32, const Probe& probe, u32& node) { node = 2 * node + judge.less(splitter(node), probe); });
        each([&](u32, const Probe&, u32& bin) { bin -= split.bins; });
        if (split.method != Method::Twins) continue;
        each([&](u32, const Probe& probe, u32& bin) {
            if (splitters.has_twin[bin] && !judge.less(probe, splitter(Splitters::node_of(bin, split.bins)))) bin++;
        });
    }
}
