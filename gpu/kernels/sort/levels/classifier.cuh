// Classifiers, which say which bin of a segment a key goes to. Every key in a bin sorts before
// every key in the next. There are two kinds:
//
// - Linear binning of the radix key makes the level a step of an MSD radix sort.
// - A search among splitters makes it a step of a sample sort, with a branch-free search as in
//   Sanders and Winkel, "Super Scalar Sample Sort", and the equality buckets of Axtmann, Witt,
//   Ferizovic and Sanders, "In-Place Parallel Super Scalar Samplesort".
#pragma once
#include "sort/levels/level_tile.cuh"
#include "sort/keys/linear_binning.cuh"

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

using Splitter = Aligned<Comparand>;

// It is zero under an order that has no radix keys.
template <class Splitter>
DEVICE RadixKey radix_key_of(const Splitter& splitter) {
    if constexpr (Comparator::HAS_RADIX_KEY) {
        return splitter.value.at[0];
    } else {
        return 0;
    }
}

// The splitters of one segment, in shared memory. Bin b holds the keys that are greater than
// splitter b - 1 and no greater than splitter b.
//
// If splitter b + 1 repeats splitter b, that rule leaves bin b + 1 empty. It then serves as an
// equality bucket: it takes the keys that equal the splitter, which need no more sorting.
//
// Copies of the last splitter make their number a power of two. One entry in each 33 is left
// unused, so that the first steps of a binary search do not all read the same bank.
struct SplitterTable {
    static constexpr u32 BANKS = 32;
    static constexpr u32 MAX_BINS = 2 << floor_log2(BINS - 1);
    static constexpr u32 ENTRIES = MAX_BINS + MAX_BINS / BANKS;
    Splitter splitters[ENTRIES];
    bool equality_bucket_follows[ENTRIES];

    static DEVICE u32 padded_bins(u32 bins) { return 1 << bit_width(bins - 1); }
    static DEVICE u32 entry_of(u32 bin) { return bin + bin / BANKS; }
    static DEVICE u32 bin_of(u32 entry) { return entry - entry / (BANKS + 1); }
};

// The key that is `offset` bytes after a splitter.
DEVICE Comparand key_at(const Splitter* from, u32 offset) {
    Splitter splitter =
        *reinterpret_cast<const Splitter*>(reinterpret_cast<const u8*>(from) + offset);
    return splitter.value;
}

// Finds the bin of the key in each of this thread's slots.
DEVICE void classify(Tile& tile, const Slots& slots, const Comparator& comparator,
                     const Classifier& classifier, const SplitterTable& table, u32 (&bins)[ITEMS]) {
    if constexpr (Comparator::HAS_RADIX_KEY) {
        if (!classifier.uses_splitters()) {
            LinearBinning<RadixKey> binning = classifier.binning;
            UNROLL
            for (u32 i = 0; i < ITEMS; i++) {
                bins[i] = binning.clamped_bin(comparator.radix_key(tile.key(slots[i])));
            }
            return;
        }
    }

    // A batch of searches goes together, to hide the wait for each splitter. Wider keys take more
    // registers, so their batches are smaller.
    constexpr u32 BATCH = sizeof(Comparand) <= 4 ? 8 : sizeof(Comparand) <= 8 ? 5 : 1;
    // A search holds its entry as an offset in bytes, so a step is a load, a comparison and an
    // addition.
    constexpr u32 ENTRY_BYTES = sizeof(Splitter);
    u32 last_bin = classifier.bins - 1;
    u32 first_step = SplitterTable::padded_bins(classifier.bins) / 2;
    bool has_equality_buckets = classifier.method == Method::SplittersWithEqualityBuckets;
    UNROLL
    for (u32 first = 0; first < ITEMS; first += BATCH) {
        // Calls `visit(i, key, bins[i])` for each item of the batch. Until a search ends, it keeps
        // its offset in `bins[i]`.
        Comparand keys[BATCH];
        auto for_batch = [&](auto visit) {
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                if (first + k < ITEMS) visit(first + k, keys[k], bins[first + k]);
            }
        };
        for_batch([&](u32 i, Comparand& key, u32& offset) {
            key = comparator.comparand(tile.key(slots[i]));
            offset = 0;
        });

        // Search.
        NO_UNROLL
        for (u32 step = first_step; step > 0; step /= 2) {
            const Splitter* probes = table.splitters + opaque(SplitterTable::entry_of(step - 1));
            u32 past_probe = SplitterTable::entry_of(step) * ENTRY_BYTES;
            for_batch([&](u32, const Comparand& key, u32& offset) {
                if (comparator.less(key_at(probes, offset), key))
                    offset = opaque(offset + past_probe);
            });
        }

        // Move each key that equals its bin's splitter on to the equality bucket, if there is one.
        auto bin_at = [&](u32 offset) {
            return min(SplitterTable::bin_of(u16(offset / ENTRY_BYTES)), last_bin);
        };
        if (!has_equality_buckets) {
            for_batch([&](u32, const Comparand&, u32& offset) { offset = bin_at(offset); });
            continue;
        }
        for_batch([&](u32, const Comparand& key, u32& offset) {
            bool may_be_equal = table.equality_bucket_follows[offset / ENTRY_BYTES];
            // Comparing with the first splitter costs the other lanes less than a branch would.
            bool is_equal =
                !comparator.less(key, key_at(table.splitters, may_be_equal ? offset : 0));
            offset = bin_at(offset) + (may_be_equal & is_equal);
        });
    }
}
