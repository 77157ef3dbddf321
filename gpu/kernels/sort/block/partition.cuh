// Sorts a tile by one number of each pair, its bin, and has it stored. This is the block's part of
// a pass over device memory.
#pragma once
#include "sort/block/stable_rank.cuh"

// Without IS_STABLE, the pairs of a bin are left in any order.
template <class Tile, u32 MAX_BINS, bool IS_STABLE = true>
struct BlockPartition {
    static_assert(MAX_BINS <= Tile::THREADS);
    // More groups would save no time, since four warps at once keep shared memory busy.
    using Groups =
        Choose<IS_STABLE, WarpGroups<Tile, warp_groups_for<Tile>(MAX_BINS, 5)>, AllWarpsAtOnce>;
    static constexpr u32 GROUPS = Groups::COUNT;

    // Zeroes what `run` needs zeroed. A barrier must follow.
    static DEVICE void prepare(Tile& tile, u32 bins) { tile.clear_counters(bins * GROUPS); }

    // Each of these may be called twice, if the first ranking proves unstable:
    //
    // - `classify(bins)` gives the bin of each of this thread's slots.
    // - `store(slot_of, is_first)` writes the tile out. It must call `slot_of(rank)` for every
    //   rank.
    //
    // Before those, thread b calls `counted(first_rank, count)` once, for bin b.
    template <class Classify, class Counted, class Store>
    static DEVICE void run(Tile& tile, const typename Tile::Slots& slots, u32 bins,
                           Classify classify, Counted counted, Store store) {
        NO_UNROLL
        for (Ranking ranking = Ranking::Optimistic;; ranking = Ranking::Guaranteed) {
            // Classify. A tag holds the counter, so after a stable ranking the tags ascend.
            u32 group = Groups(slots.len).own_group();
            u32 tags[Tile::ITEMS] = {};
            if (slots.warp_has_items()) classify(tags);
            slots.for_each([&](u32 i) {
                u32 counter = counter_for<Tile>(slots, i, tags[i] * GROUPS + group);
                tags[i] = (counter << INDEX_BITS) + slots[i];
            });

            // Count.
            count_items(tile, slots, [&](u32 i) { return tags[i] >> INDEX_BITS; });
            CounterScan<GROUPS, Tile> scan(tile, bins * GROUPS);
            scan.scan_across_block(tile);
            scan.store_ranks();
            bool is_first = ranking == Ranking::Optimistic;
            if (is_first && thread_index() < bins) counted(scan.first_rank, scan.sum);

            // Rank. `opaque` keeps each counter's address from staying in a register since the
            // count.
            u32 ranks[Tile::ITEMS] = {};
            slots.for_each([&](u32 i) {
                tags[i] = opaque(tags[i]);
                ranks[i] = tags[i] >> INDEX_BITS;
            });
            rank_stably<Groups>(tile, slots, ranking, ranks);
            scatter_tags(tile, slots, tags, ranks);

            // Store, and check the order on the way.
            bool unstable = false;
            auto slot_of = [&](i32 rank) {
                unstable |= IS_STABLE && tile.tags[rank] > tile.tags[rank + 1];
                return tile.slot_of(rank);
            };
            store(slot_of, is_first);
            if (!IS_STABLE || !sync_block_any(unstable && is_first)) return;
            prepare(tile, bins);
            sync_block();
        }
    }

    // The bin of the pair that has this rank. Only `store` may call it.
    static DEVICE u32 bin_of(const Tile& tile, i32 rank) {
        return (tile.tags[rank] >> INDEX_BITS) / GROUPS;
    }
};
