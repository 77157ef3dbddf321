// Finishes a tile that has been sorted by key prefix (key_prefix.cuh), in rounds.
//
// Each round stores the pairs whose places are now certain. It moves the others to the front of the
// tile, with new key prefixes, and makes each run of ties a segment for the next block sort. A
// round finishes at least the pivot of every run.
#pragma once
#include "sort/block/segments.cuh"
#include "sort/wide/key_prefix.cuh"
#include "thread/scramble.cuh"

// A thread looks after ITEMS consecutive places of the output. Those that are still open belong to
// consecutive ranks of the tile.
template <class Tile>
struct TieBreaker {
    static constexpr u32 THREADS = Tile::THREADS;
    static constexpr u32 ITEMS = Tile::ITEMS;
    using Values = Plain<decltype(field<1>(typename Tile::Pairs{}.parts))>;

    u32 open_places;  // A flag mask.
    u32 first_rank;
    u32 round = 0;

    DEVICE explicit TieBreaker(u32 len) : first_rank(thread_index() * ITEMS) {
        open_places = (1u << min(len - min(first_rank, len), ITEMS)) - 1;
    }

    // Takes a sorted tile of `len` pairs, and returns how many are left to sort. Each thread fills
    // its own slots with those. Nothing needs a final key prefix, so only the values are stored.
    DEVICE u32 run_round(Tile& tile, TileSegments<Tile>& segments, u32 len,
                         const typename Tile::Comparator& comparator, const Values& to, u64 seed) {
        // Find the ties. Bit k of a mask is about this thread's rank k.
        u32 count = count_ones(open_places);
        u32 slots[ITEMS];
        u32 ties_with_previous = find_ties(tile, segments, len, count, slots);
        u32 tied = (ties_with_previous | ties_with_previous >> 1) & ((1u << count) - 1);
        Scanned<u32> sums = tile.scan.sum(count_ones(tied));
        segments.clear();

        // Store. The first round has a pair for every place, and storing them all is quicker.
        Values values = field<1>(tile.pairs().parts);
        if (round == 0) {
            store_tile<THREADS>(to, values, len, [&](i32 rank) { return tile.slot_of(rank); });
        }
        u32 places = open_places;
        UNROLL
        for (u32 k = 0; k < ITEMS; k++) {
            if (k >= count || (round == 0 && sums.total == 0)) break;
            u32 place = trailing_zeros(places);
            places &= places - 1;
            if (tied >> k & 1) continue;
            open_places ^= 1u << place;
            if (round > 0) to.set(thread_index() * ITEMS + place, values.get(slots[k]));
        }
        if (sums.total == 0) return 0;
        sync_block();

        // List the slots of the tied pairs in the first tags, and flag the heads of their runs.
        first_rank = sums.before;
        u32 rank = first_rank;
        UNROLL
        for (u32 k = 0; k < ITEMS; k++) {
            if (!(tied >> k & 1)) continue;
            if (!(ties_with_previous >> k & 1)) segments.flag(rank);
            tile.tags[rank++] = slots[k];
        }
        sync_block();
        segments.index(sums.total);
        sync_block();

        round++;
        renew_key_prefixes(tile, segments, sums.total, comparator, seed + (u64(round) << 32));
        sync_block();
        move_listed(tile, key_prefixes_of(tile.pairs()), sums.total);
        move_listed(tile, values, sums.total);
        return sums.total;
    }

private:
    // Returns the flag mask of this thread's `count` ranks, and of the one after them, that tie
    // with the rank before. It also reads the slots of its own.
    DEVICE u32 find_ties(Tile& tile, const TileSegments<Tile>& segments, u32 len, u32 count,
                         u32 (&slots)[ITEMS]) const {
        u32 ties = 0;
        if (count == 0) return ties;
        u64 previous = tile.key(tile.slot_of(max(first_rank, 1u) - 1));
        UNROLL
        for (u32 k = 0; k <= ITEMS; k++) {
            u32 rank = first_rank + k;
            if (k > count || rank >= len) break;
            u32 slot = tile.slot_of(rank);
            u64 key_prefix = tile.key(slot);
            bool is_tie = key_prefix == previous && kind_of(key_prefix) != COMPLETE && rank > 0 &&
                          !segments.is_head(rank);
            ties |= u32(is_tie) << k;
            if (k < ITEMS) slots[k] = slot;
            previous = key_prefix;
        }
        return ties;
    }

    // A random pivot bounds the rounds as it does the depth of a quicksort.
    static DEVICE void renew_key_prefixes(Tile& tile, const TileSegments<Tile>& segments, u32 len,
                                          const typename Tile::Comparator& comparator, u64 seed) {
        auto key_prefixes = key_prefixes_of(tile.pairs());
        auto row_at = [&](u32 rank) {
            return row_indices_of(tile.pairs()).get(tile.slot_of(rank));
        };
        NO_UNROLL
        for (u32 rank = thread_index(); rank < len; rank += THREADS) {
            SlotRange run = segments.segment_of(rank);
            u32 pivot = run.start + u32(u64(scramble(seed + run.start)) * run.len >> 32);
            u32 slot = tile.slot_of(rank);
            key_prefixes.set(slot,
                             comparator.order.next_key_prefix(comparator.faults, tile.key(slot),
                                                              row_at(rank), row_at(pivot)));
        }
    }

    // Moves the item that tag i names to slot i of one of the tile's tables. Padding repeats the
    // last.
    template <class Table>
    static DEVICE void move_listed(Tile& tile, const Table& table, u32 len) {
        typename Tile::Slots slots(len);
        ItemOf<Table> items[ITEMS] = {};
        slots.for_each([&](u32 i) { items[i] = table.get(tile.slot_of(slots.clamped(i))); });
        sync_block();
        slots.for_each([&](u32 i) { table.set(slots[i], items[i]); });
    }
};
