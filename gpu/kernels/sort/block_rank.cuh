// Block rank and scatter: a counting sort of a tile's tags in shared memory, also known as a
// multisplit (Ashkiani, Davidson, Meyer and Owens, "GPU Multisplit").
//
// The bits of a tag from SHIFT up are the index of its counter. The steps are to count the tags and
// scan the counters, to rank each tag with an atomic on its counter, and to scatter it to its rank.
// Where a warp's lanes collide, the ranking is warp-aggregated, with one atomic for each counter.
#pragma once
#include "sort/tile.cuh"

// What a thread learns about the counters that it scans.
struct CounterSummary {
    u32 first_rank;  // The rank of the first tag in any of them.
    u32 count;       // The sum of their counts.
    u32 max_count;
};

// Counts the tags in zeroed counters, and replaces each count with the sum of those before it. Each
// of the first `scanners` threads scans PER_THREAD counters. A barrier must pass before
// `rank_tags`.
template <u32 SHIFT, u32 PER_THREAD, class Tile>
DEVICE CounterSummary count_and_scan(Tile& tile, const typename Tile::Slots& slots,
                                     const typename Tile::PerSlot& tags, u32 scanners) {
    // Count.
    slots.for_each([&](u32 i) { atomic_add(&tile.counters[opaque(tags[i] >> SHIFT)], 1u); });
    sync_block();

    // Reduce this thread's counters.
    u32* counters = tile.counters + min(thread_index(), scanners - 1) * PER_THREAD;
    u32 sum = 0;
    u32 max_count = 0;
    if (thread_index() < scanners) {
        UNROLL
        for (u32 i = 0; i < PER_THREAD; i++) {
            sum += counters[i];
            max_count = max(max_count, counters[i]);
        }
    }

    // Scan across the block, and then within the thread.
    u32 first_rank = tile.scan.sum(sum).before;
    u32 rank = first_rank;
    if (thread_index() < scanners) {
        UNROLL
        for (u32 i = 0; i < PER_THREAD; i++) {
            u32 count = counters[i];
            counters[i] = rank;
            rank += count;
        }
    }
    return {first_rank, sum, max_count};
}

// Gives each tag the rank that `next_rank(counter)` draws from its counter.
template <u32 SHIFT, u32 ITEMS, class NextRank>
DEVICE void rank_tags(const WarpStripedSlots<ITEMS>& slots, u32 (&tags)[ITEMS], u32 (&ranks)[ITEMS],
                      NextRank next_rank) {
    slots.for_each([&](u32 i) {
        // Otherwise the compiler would keep each counter's address in a register since the count.
        tags[i] = opaque(tags[i]);
        ranks[i] = next_rank(opaque(tags[i] >> SHIFT));
    });
}

// Writes each tag to its rank in the tile. Sentinels follow the last, for readers that go past it.
template <class Tile>
DEVICE void scatter_tags(Tile& tile, const typename Tile::Slots& slots,
                         const typename Tile::PerSlot& tags, const typename Tile::PerSlot& ranks) {
    sync_block();  // The tags overwrite the counters.
    slots.for_each([&](u32 i) { tile.tags[ranks[i]] = tags[i]; });
    if (thread_index() < Tile::BLOCKED_TAGS) {
        tile.tags[slots.padded_len() + thread_index()] = MAX_TAG;
    }
    sync_block();
}

// ---- Stable ranking by bin
//
// Each warp has its own counter in each bin, so only the order within a warp is left to the
// atomics.

// The tag that sends `index` to bin `bin` of `bins`, for this thread's item i. Padding goes to the
// last counter of the last bin, so that it ranks after every real item.
template <class Tile>
DEVICE u32 tag_in_bin(const typename Tile::Slots& slots, u32 i, u32 bin, u32 bins, u32 index) {
    constexpr u32 PER_BIN = Tile::COUNTERS_PER_BIN;
    u32 counter = slots.is_padding(i) ? bins * PER_BIN - 1 : bin * PER_BIN + warp_index();
    return (counter << INDEX_BITS) + index;
}

template <class Tile>
DEVICE u32 bin_of_tag(u32 tag) {
    return (tag >> INDEX_BITS) / Tile::COUNTERS_PER_BIN;
}

// Zeroes the counters of `bins` bins. A barrier must follow.
template <class Tile>
DEVICE void clear_bins(Tile& tile, u32 bins) {
    tile.clear_counters(bins * Tile::COUNTERS_PER_BIN);
}

// Counts the tags in cleared bins. Thread b gets the summary of bin b.
template <class Tile>
DEVICE CounterSummary count_bins(Tile& tile, const typename Tile::Slots& slots,
                                 const typename Tile::PerSlot& tags, u32 bins) {
    return count_and_scan<INDEX_BITS, Tile::COUNTERS_PER_BIN>(tile, slots, tags, bins);
}

// Ranks the counted tags, and scatters them to their bins.
//
// The result is stable if the lanes of a warp that hit one counter are served in the order of their
// lanes. Real cards do that, but CUDA does not promise it, so the caller must check the result.
template <class Tile>
DEVICE void scatter_to_bins(Tile& tile, const typename Tile::Slots& slots,
                            typename Tile::PerSlot& tags) {
    sync_block();

    // Atomics on one counter are served one at a time, so aggregating them pays when most lanes
    // collide. To estimate that, each lane compares its first counter with its neighbour's.
    constexpr u32 MAX_COLLIDING_LANES = WARP / 4 * 3;
    u32 ranks[Tile::ITEMS] = {};
    u32 first_counter = slots.warp_has_items() ? tags[0] >> INDEX_BITS : 0;
    bool collides = first_counter == shuffle(first_counter, lane_index() ^ 1);
    if (count_ones(ballot(collides)) > MAX_COLLIDING_LANES) {
        rank_tags<INDEX_BITS>(slots, tags, ranks, [&](u32 counter) {
            LaneMask peers = match_any(counter);
            u32 peers_below = count_ones(peers & lanes_below());
            u32 first_rank = 0;
            if (peers_below == 0) {
                first_rank = atomic_add(&tile.counters[counter], count_ones(peers));
            }
            return shuffle(first_rank, trailing_zeros(peers)) + peers_below;
        });
    } else {
        rank_tags<INDEX_BITS>(slots, tags, ranks,
                              [&](u32 counter) { return atomic_add(&tile.counters[counter], 1u); });
    }
    scatter_tags(tile, slots, tags, ranks);
}

// Sorts tags that are in the right bins but out of order within them, by odd-even transposition.
// They are sorted once an odd round and an even round in a row have swapped nothing.
template <class Tile>
DEVICE void repair_order(Tile& tile, u32 len) {
    u32 quiet_rounds = 0;
    NO_UNROLL
    for (u32 round = 0; quiet_rounds < 2; round++) {
        bool swapped = false;
        NO_UNROLL
        for (u32 i = 2 * thread_index() + round % 2; i + 1 < len; i += 2 * Tile::THREADS) {
            u32 left = tile.tags[i];
            u32 right = tile.tags[i + 1];
            if (left > right) {
                tile.tags[i] = right;
                tile.tags[i + 1] = left;
                swapped = true;
            }
        }
        quiet_rounds = sync_block_any(swapped) ? 0 : quiet_rounds + 1;
    }
}

// Has `store(slot_of)` write out a tile after `scatter_to_bins`, and checks on the way that the
// ranking was stable. If it was not, the tags are repaired and the tile is written again. `store`
// must call `slot_of(rank)` for every rank below `len`.
template <class Tile, class Store>
DEVICE void store_stably(Tile& tile, u32 len, Store store) {
    while (true) {
        bool unstable = false;
        store([&](i32 rank) {
            unstable |= tile.tags[rank] > tile.tags[rank + 1];
            return tile.slot_of(rank);
        });
        if (!sync_block_any(unstable)) return;
        repair_order(tile, len);
    }
}
