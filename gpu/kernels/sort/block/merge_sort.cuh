// Block merge sort, which only compares keys and so works for any order. Each thread
// insertion-sorts a few pairs. Then each round merges neighbouring sorted runs, with the threads
// dividing each merge along its merge path (Odeh et al., "Merge Path - Parallel Merging Made
// Simple").
//
// A tag here is only the index of a slot, which fits in 16 bits. So the low and the high halves of
// the tile's tags serve as the two buffers that the rounds alternate between.
#pragma once
#include "sort/block/segments.cuh"
#include "thread/merge_path.cuh"

// The low half, or the high half, of every tag.
struct HalfTags {
    u16* halves;
    DEVICE u16& operator[](u32 i) const { return halves[2 * i]; }
};

// Orders the slots of a tile by their segments, and within a segment by their keys.
template <class Tile, class Segments>
struct SlotComparator {
    Tile& tile;
    const typename Tile::Comparator& comparator;
    const Segments& segments;

    struct Comparand {
        u32 segment;
        typename Tile::Comparator::Comparand key;
    };

    DEVICE Comparand comparand(u32 slot) const {
        return {segments.number(slot), comparator.comparand(tile.key(slot))};
    }

    DEVICE bool less(const Comparand& a, const Comparand& b) const {
        return a.segment == b.segment ? comparator.less(a.key, b.key) : a.segment < b.segment;
    }
};

// Writes ranks `first..last` of the merge of the sorted runs `start..middle` and `middle..end`. An
// invalid comparator can make the paths of two threads overlap, but cannot take one outside the
// runs.
template <class Comparator>
DEVICE void merge_ranks(const Comparator& comparator, HalfTags from, HalfTags to, u32 start,
                        u32 middle, u32 end, u32 first, u32 last) {
    auto comparand = [&](u32 slot) { return comparator.comparand(slot); };

    // Find where the merge path stands at rank `first`.
    u32 a = start + merge_path(middle - start, end - middle, first - start, [&](u32 b, u32 a) {
                return comparator.less(comparand(from[middle + b]), comparand(from[start + a]));
            });
    u32 b = middle + first - a;

    // Follow it, with the next key of each run in registers.
    u32 a_slot = from[min(a, end - 1)];
    u32 b_slot = from[min(b, end - 1)];
    auto a_key = comparand(a_slot);
    auto b_key = comparand(b_slot);
    NO_UNROLL
    for (u32 rank = first; rank < last; rank++) {
        bool takes_b = b < end && (a >= middle || comparator.less(b_key, a_key));
        to[rank] = takes_b ? b_slot : a_slot;
        u32 next_slot = from[min(takes_b ? ++b : ++a, end - 1)];
        auto next_key = comparand(next_slot);
        if (takes_b) {
            b_slot = next_slot;
            b_key = next_key;
        } else {
            a_slot = next_slot;
            a_key = next_key;
        }
    }
}

// Whether the tags name every slot once. It overwrites the bits of the tags above the index.
template <class Tile>
DEVICE bool is_permutation(Tile& tile, u32 len) {
    // This bit of tag i says that some tag names slot i.
    constexpr u32 NAMED_BIT = 31;
    NO_UNROLL
    for (u32 i = thread_index(); i < len; i += Tile::THREADS) tile.tags[i] &= INDEX_MASK;
    sync_block();
    bool repeated = false;
    NO_UNROLL
    for (u32 i = thread_index(); i < len; i += Tile::THREADS) {
        // The read is an atomic because another thread may be setting this tag's bit.
        u32 slot = atomic_or(&tile.tags[i], 0u) & INDEX_MASK;
        repeated |= atomic_or(&tile.tags[slot], 1u << NAMED_BIT) >> NAMED_BIT;
    }
    return !sync_block_any(repeated);
}

// Sorts the tile's tags. No thread may still be using the tags or the counters when it is called.
template <class Tile, class Segments>
DEVICE void block_merge_sort(Tile& tile, u32 len, const typename Tile::Comparator& key_comparator,
                             const Segments& segments) {
    SlotComparator<Tile, Segments> comparator = {tile, key_comparator, segments};
    auto comparand = [&](u32 slot) { return comparator.comparand(slot); };

    // Each thread has the ranks `first..last`. An odd number of them avoids bank conflicts.
    u32 per_thread = (len + Tile::THREADS - 1) / Tile::THREADS | 1;
    u32 rounds = bit_width((len - 1) / per_thread);
    u32 first = min(thread_index() * per_thread, len);
    u32 last = min(first + per_thread, len);
    // The buffer that a round reads. The last round writes the low halves.
    u16* halves = reinterpret_cast<u16*>(tile.tags);
    auto buffer = [&](u32 round) { return HalfTags{halves + (rounds - round) % 2}; };

    // Sort this thread's own slots by insertion.
    NO_UNROLL
    for (u32 slot = first; slot < last; slot++) {
        auto key = comparand(slot);
        HalfTags run = buffer(0);
        u32 place = slot;
        tile.tags[slot] = 0;
        for (; place > first && comparator.less(key, comparand(run[place - 1])); place--) {
            run[place] = run[place - 1];
        }
        run[place] = slot;
    }
    sync_block();

    // Merge. In round r, each group of 2^(r + 1) threads merges two runs.
    NO_UNROLL
    for (u32 round = 0; round < rounds; round++) {
        u32 run_len = per_thread << round;
        u32 first_thread = thread_index() & (~0u << (round + 1));
        u32 start = first_thread * per_thread;
        if (first < last) {
            merge_ranks(comparator, buffer(round), buffer(round + 1), start,
                        min(start + run_len, len), min(start + 2 * run_len, len), first, last);
        }
        sync_block();
    }

    // A user's comparator may be no strict weak order, and a merge may then lose some slots and
    // repeat others. Any order of the pairs is allowed in that case, as long as all are kept.
    if constexpr (!Tile::Comparator::HAS_RADIX_KEY) {
        if (is_permutation(tile, len)) return;
        NO_UNROLL
        for (u32 i = thread_index(); i < len; i += Tile::THREADS) tile.tags[i] = i;
        sync_block();
    }
}
