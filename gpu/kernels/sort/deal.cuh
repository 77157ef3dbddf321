// A counting sort of a tile's words. The bits of a word from SHIFT up name its counter.
#pragma once
#include "sort/tile.cuh"

using Words = u32[ITEMS];

// What a thread knows of its own counters.
struct Tally {
    u32 start, count;  // Where their words begin, and how many they are.
    u32 fullest;       // The most words that one of them has.
};

// Counts the words in zeroed counters, and turns each count into a place. The first `owners`
// threads have EACH counters apiece. A barrier must pass before `take_places`.
template <u32 SHIFT, u32 EACH>
DEVICE Tally count_words(const Words& words, const Slots& slots, u32 owners, TileMemory& memory) {
    slots.each([&](u32 i) { atomic_add(&memory.counts[opaque(words[i] >> SHIFT)], 1u); });
    sync_block();

    u32* counts = memory.counts + min(thread_index(), owners - 1) * EACH;
    u32 sum = 0, fullest = 0;
    if (thread_index() < owners) {
        UNROLL
        for (u32 i = 0; i < EACH; i++) sum += counts[i], fullest = max(fullest, counts[i]);
    }
    u32 start = memory.scan.sum(sum).before, next = start;
    if (thread_index() < owners) {
        UNROLL
        for (u32 i = 0; i < EACH; i++) {
            u32 count = counts[i];
            counts[i] = next, next += count;
        }
    }
    return {start, sum, fullest};
}

// `take(counter)` hands out that counter's next place.
template <u32 SHIFT, class Take>
DEVICE void take_places(Words& words, const Slots& slots, Words& places, Take take) {
    slots.each(
        [&](u32 i) { words[i] = opaque(words[i]), places[i] = take(opaque(words[i] >> SHIFT)); });
}

// Leaves the words in memory, counter by counter, and a stretch of the greatest word after them.
DEVICE void place_words(const Words& words, const Slots& slots, const Words& places,
                        TileMemory& memory) {
    sync_block();  // The words take the place of the counters.
    slots.each([&](u32 i) { memory.words[places[i]] = words[i]; });
    if (thread_index() < STRETCH) memory.words[slots.padded_len() + thread_index()] = ~0u;
    sync_block();
}

// The word of a slot for `deal_in_order`. Each warp has its own counter in each bin.
DEVICE u32 word_in_bin(const Slots& slots, u32 i, u32 bin, u32 bins, u32 index) {
    return ((slots.is_padding(i) ? bins * STRIDE - 1 : bin * STRIDE + warp_index()) << INDEX_BITS) +
           index;
}

// Counts such words in zeroed counters, and gives thread `b` the tally of bin `b`.
DEVICE Tally count_bins(const Words& words, const Slots& slots, u32 bins, TileMemory& memory) {
    return count_words<INDEX_BITS, STRIDE>(words, slots, bins, memory);
}

// Deals counted words into their bins. Cards serve a warp's atomics in the order of its slots,
// which makes the deal stable. CUDA does not promise that, so the caller must check.
DEVICE void deal_in_order(Words& words, const Slots& slots, TileMemory& memory) {
    sync_block();

    // Atomics on one counter queue up, so where most lanes collide one goes for all that are alike.
    Words places = {};
    u32 first = slots.any() ? words[0] >> INDEX_BITS : 0;
    if (count_ones(ballot(first == shuffle(first, lane_index() ^ 1))) > WARP / 4 * 3) {
        take_places<INDEX_BITS>(words, slots, places, [&](u32 counter) {
            LaneMask alike = match_any(counter);
            u32 below = count_ones(alike & lanes_below()), place = 0;
            if (below == 0) place = atomic_add(&memory.counts[counter], count_ones(alike));
            return shuffle(place, trailing_zeros(alike)) + below;
        });
    } else {
        take_places<INDEX_BITS>(words, slots, places, [&](u32 counter) {
            return atomic_add(&memory.counts[counter], 1u);
        });
    }
    place_words(words, slots, places, memory);
}

// Sorts words that atomics have left in the right bins but out of order, by swapping neighbours.
DEVICE void restore_order(u32 len, TileMemory& memory) {
    NO_UNROLL
    for (u32 round = 0, calm = 0; calm < 2; round++) {
        bool swapped = false;
        NO_UNROLL
        for (u32 i = 2 * thread_index() + round % 2; i + 1 < len; i += 2 * THREADS) {
            u32 left = memory.words[i], right = memory.words[i + 1];
            if (left > right) memory.words[i] = right, memory.words[i + 1] = left, swapped = true;
        }
        calm = sync_block_any(swapped) ? 0 : calm + 1;
    }
}

// Has `store(index)` write a dealt tile, whose place i holds pair `index(i)`. That checks on the
// way that the deal was stable, and if it was not, the tile is put right and written again.
template <class Store>
DEVICE void store_stably(u32 len, TileMemory& memory, Store store) {
    while (true) {
        bool unstable = false;
        store([&](i32 i) {
            unstable |= memory.words[i] > memory.words[i + 1];
            return memory.index(i);
        });
        if (!sync_block_any(unstable)) return;
        restore_order(len, memory);
    }
}
