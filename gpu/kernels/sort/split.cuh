// The two ways to say which bin of a segment a key goes in. Both keep the order of keys.
#pragma once
#include "sort/ruler.cuh"

enum class Method : u32 {
    Settled,    // All keys tie, so there is nothing to split.
    Ruler,      // Equal ranges of rank.
    Splitters,  // Ranges between keys of a sample.
    Twins,      // The same, where some splitters repeat.
};

struct Split {
    Method method;
    u32 bins;
    Ruler ruler;
    DEVICE bool by_splitters() const { return !RANKED || method >= Method::Splitters; }
};

// A probe, aligned so that it moves in wide pieces.
struct alignas(sizeof(Probe) % 16 == 0  ? 16
               : sizeof(Probe) % 8 == 0 ? 8
                                        : alignof(Probe)) Splitter {
    Probe probe;
};

// Bin b holds the keys above splitter b - 1 and up to splitter b. Where splitter b + 1 is a twin of
// b, that would leave bin b + 1 empty, so it takes the keys that tie with them, and is settled.
// The splitters are a search tree stored level by level, so a step's lanes read close together.
// Copies of the last splitter fill the tree up.
struct Splitters {
    static constexpr u32 MOST_LEAVES = 2 << log2_of(BINS - 1);
    Splitter tree[MOST_LEAVES];  // The root is node 1.
    u16 twin_of[MOST_LEAVES];    // The node of a bin's splitter if that has a twin, or else zero.

    static DEVICE u32 leaves_for(u32 bins) { return 1 << bit_width(bins - 1); }
    static DEVICE u32 node_of(u32 splitter, u32 leaves) {
        return (splitter + leaves) >> (trailing_zeros(~(splitter + leaves)) + 1);
    }
};

// The bin of the key in each of this thread's slots.
DEVICE void classify(const Judge& judge, const Split& split, const Splitters& splitters,
                     const Keys& keys, const Slots& slots, u32 (&bins)[ITEMS]) {
    if (!split.by_splitters()) {
        Ruler ruler = split.ruler;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            bins[i] = ruler.nearest_part(judge.rank(keys.get(slots[i])));
        }
        return;
    }

    // Several searches go side by side, to hide the wait for each node.
    constexpr u32 BATCH = sizeof(Probe) <= 4 ? 8 : sizeof(Probe) <= 8 ? 5 : 1;
    u32 last = split.bins - 1, leaves = Splitters::leaves_for(split.bins);
    UNROLL
    for (u32 first = 0; first < ITEMS; first += BATCH) {
        Probe probes[BATCH];
        auto each = [&](auto visit) {
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                if (first + k < ITEMS) visit(first + k, probes[k], bins[first + k]);
            }
        };
        // A search holds its node in bytes, which saves an instruction a step.
        constexpr u32 NODE = sizeof(Splitter);
        auto splitter = [&](u32 at) {
            return Splitter(*reinterpret_cast<const Splitter*>(
                                reinterpret_cast<const u8*>(splitters.tree) + at))
                .probe;
        };
        each([&](u32 i, Probe& probe, u32& at) {
            probe = judge.probe(keys.get(slots[i])), at = NODE;
        });
        NO_UNROLL
        for (u32 width = 1; width < leaves; width *= 2) {
            each([&](u32, const Probe& probe, u32& at) {
                at = 2 * at + opaque(judge.less(splitter(at), probe) ? NODE : 0);
            });
        }
        each([&](u32, const Probe&, u32& bin) { bin = min(bin / NODE - leaves, last); });
        if (split.method != Method::Twins) continue;
        each([&](u32, const Probe& probe, u32& bin) {
            u32 twin = splitters.twin_of[bin];
            if constexpr (EXACT) {
                bin += (twin != 0) & !judge.less(probe, splitter(twin * NODE));
            } else {
                bin += twin != 0 && !judge.less(probe, splitter(twin * NODE));
            }
        });
    }
}
