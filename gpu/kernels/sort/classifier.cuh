// Classifiers, which say which bin of a segment a key goes to. Every key in a bin sorts before
// every key in the next. There are two kinds:
//
// - Linear binning of the radix key makes the level a step of an MSD radix sort.
// - A search among splitters makes it a step of a sample sort, with the branch-free search tree of
//   Sanders and Winkel, "Super Scalar Sample Sort", and the equality buckets of Axtmann, Witt,
//   Ferizovic and Sanders, "In-Place Parallel Super Scalar Samplesort".
#pragma once
#include "sort/level_tile.cuh"
#include "sort/linear_binning.cuh"

enum class Method : u32 {
    Copy,  // The segment is not split: its keys are all equal, or the levels have run out.
    Linear,
    Splitters,
    SplittersWithEqualityBuckets,
};

struct Classifier {
    Method method;
    u32 bins;
    LinearBinning<RadixKey> binning;  // Only `Linear` uses it.

    DEVICE bool uses_splitters() const {
        return !Comparator::HAS_RADIX_KEY || method >= Method::Splitters;
    }

    // Whether the binning gives each distinct key of its range a bin of its own.
    DEVICE bool has_bin_per_key() const {
        return Comparator::IS_EXACT && binning.has_bin_per_key();
    }

    // Whether a bin holds only keys that are within the binning's range. The first and the last bin
    // also take the keys outside it, unless there can be none.
    DEVICE bool is_within_range(u32 bin) const {
        const KeyRange<RadixKey>& range = binning.range;
        return (bin > 0 || range.low == 0) &&
               (bin < binning.bin(range.high()) || range.high() == Comparator::MAX_RADIX_KEY);
    }
};

// A splitter is aligned as widely as its size allows, so that it loads in few accesses.
constexpr u32 SPLITTER_ALIGN = sizeof(Comparand) % 16 == 0  ? 16
                               : sizeof(Comparand) % 8 == 0 ? 8
                                                            : alignof(Comparand);
struct alignas(SPLITTER_ALIGN) Splitter {
    Comparand key;
};

// The splitters of one segment, in shared memory. Bin b holds the keys that are greater than
// splitter b - 1 and no greater than splitter b.
//
// If splitter b + 1 repeats splitter b, that rule leaves bin b + 1 empty. It then serves as an
// equality bucket: it takes the keys that equal the splitter, which need no more sorting.
//
// The splitters form a complete binary search tree that is stored breadth first, so the lanes of a
// warp read close together at each step. Copies of the last splitter fill the tree up.
struct SplitterTree {
    static constexpr u32 MAX_LEAVES = 2 << floor_log2(BINS - 1);
    // The root is node 1, and the children of node n are 2n and 2n + 1.
    Splitter nodes[MAX_LEAVES];
    // For each bin that an equality bucket follows, the node of its splitter. Other bins have zero.
    u16 equality_nodes[MAX_LEAVES];

    static DEVICE u32 leaves_for(u32 bins) { return 1 << bit_width(bins - 1); }

    // The node of a splitter is the lowest ancestor of its bin's leaf that has the leaf on its
    // left. The last leaf has no such ancestor, and gets node 0, which no search visits.
    static DEVICE u32 node_of(u32 splitter, u32 leaves) {
        u32 leaf = splitter + leaves;
        return leaf >> (trailing_zeros(~leaf) + 1);
    }

    // The splitter of the node that is `offset` bytes into the tree.
    DEVICE Comparand key_at(u32 offset) const {
        Splitter splitter =
            *reinterpret_cast<const Splitter*>(reinterpret_cast<const u8*>(nodes) + offset);
        return splitter.key;
    }
};

// Finds the bin of the key in each of this thread's slots.
DEVICE void classify(Tile& tile, const Slots& slots, const Comparator& comparator,
                     const Classifier& classifier, const SplitterTree& tree, u32 (&bins)[ITEMS]) {
    if (!classifier.uses_splitters()) {
        LinearBinning<RadixKey> binning = classifier.binning;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            bins[i] = binning.clamped_bin(comparator.radix_key(tile.key(slots[i])));
        }
        return;
    }

    // A batch of searches goes down the tree together, to hide the wait for each node. Wider keys
    // take more registers, so their batches are smaller.
    constexpr u32 BATCH = sizeof(Comparand) <= 4 ? 8 : sizeof(Comparand) <= 8 ? 5 : 1;
    // A search holds its node as an offset in bytes, which saves an instruction at each step.
    constexpr u32 NODE_BYTES = sizeof(Splitter);
    u32 last_bin = classifier.bins - 1;
    u32 leaves = SplitterTree::leaves_for(classifier.bins);
    UNROLL
    for (u32 first = 0; first < ITEMS; first += BATCH) {
        // Calls `visit(i, key, bins[i])` for each item of the batch. Until a search ends, it keeps
        // its node in `bins[i]`.
        Comparand keys[BATCH];
        auto for_batch = [&](auto visit) {
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                if (first + k < ITEMS) visit(first + k, keys[k], bins[first + k]);
            }
        };

        // Descend from the root to a leaf.
        for_batch([&](u32 i, Comparand& key, u32& node) {
            key = comparator.comparand(tile.key(slots[i]));
            node = NODE_BYTES;
        });
        NO_UNROLL
        for (u32 width = 1; width < leaves; width *= 2) {
            for_batch([&](u32, const Comparand& key, u32& node) {
                node = 2 * node + opaque(comparator.less(tree.key_at(node), key) ? NODE_BYTES : 0);
            });
        }
        for_batch([&](u32, const Comparand&, u32& bin) {
            bin = min(bin / NODE_BYTES - leaves, last_bin);
        });

        // Move each key that equals its bin's splitter on to the equality bucket, if there is one.
        if (classifier.method != Method::SplittersWithEqualityBuckets) continue;
        for_batch([&](u32, const Comparand& key, u32& bin) {
            u32 node = tree.equality_nodes[bin];
            if constexpr (Comparator::IS_EXACT) {
                // Comparing two numbers costs less than a branch would.
                bin += (node != 0) & !comparator.less(key, tree.key_at(node * NODE_BYTES));
            } else {
                bin += node != 0 && !comparator.less(key, tree.key_at(node * NODE_BYTES));
            }
        });
    }
}
