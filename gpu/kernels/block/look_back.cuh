// Decoupled look-back, after Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled
// Look-back". A tile's aggregate is its own items combined, and its prefix is all earlier items
// combined. Each tile publishes its aggregate in global memory, and works out its prefix from what
// the earlier tiles have published. One pass over the input is therefore enough.
//
// In the paper a tile publishes its prefix too, and a look-back stops at the first prefix that it
// finds. How floats are grouped then depends on timing. Here only aggregates are published, in a
// tree whose fan-out is WARP:
//
// - Level 0 has the aggregate of each tile. WARP neighbouring nodes of a level make a group.
// - The tile that ends a group publishes the group's aggregate one level up.
// - A prefix is made of the earlier nodes of one group at each level. The exception is the latest
//   RECENT_GROUPS groups of tiles, which are read tile by tile, as their aggregates would come
//   late.
//
// Publishing never waits for a prefix, so no chain of waits runs through the tiles, and the
// grouping depends only on the number of the tile.
#pragma once
#include "draft.cuh"
#include "length.cuh"
#include "warp/scan.cuh"

// The tree, in global memory. Each 64-bit word has 32 bits of an aggregate in its low half, and the
// epoch of the launch that wrote it in its high half. A reader can thus tell from the word alone
// whether it has been published, which needs no fence, and no clearing between launches.
struct TileStatus {
    u32* next_tile;  // The counter from which blocks take tiles. It is zero between launches.
    u64* words;
    u32 tiles;
    u32 epoch;

    // The status for an input of `len` items. If that length is on the device, the host has counted
    // the tiles of its bound.
    template <class Length, u32 TILE>
    DEVICE TileStatus fitted_to(u64 len) const {
        return {next_tile, words, IS_ON_DEVICE<Length> ? u32((len + TILE - 1) / TILE) : tiles,
                epoch};
    }

    // The levels lie one after another. Level 1 has room for a node for each group of tiles, and
    // each higher level for half as many as the one below, so together they need twice level 1.
    DEVICE u32 entries() const { return tiles + tiles / WARP * 2; }
    DEVICE u32 entry(u32 level, u32 node) const {
        return (level == 0 ? 0 : entries() - (tiles / WARP * 2 >> (level - 1))) + node;
    }

    // Word i of every entry is stored together, so that a warp's reads of a group coalesce.
    DEVICE u64* word(u32 entry, u32 i) const { return words + u64(entries()) * i + entry; }

    template <class T>
    DEVICE void publish(u32 entry, const T& aggregate) const {
        Payload<T> payload(aggregate);
        UNROLL
        for (u32 i = 0; i < payload.WORDS; i++) {
            store_relaxed(word(entry, i), u64(epoch) << 32 | payload.words[i]);
        }
    }

    // Waits until the entry has been published, and reads it.
    template <class T>
    DEVICE void wait_for(u32 entry, T& aggregate) const {
        Payload<T> payload;
        while (true) {
            u32 stale = 0;
            UNROLL
            for (u32 i = 0; i < payload.WORDS; i++) {
                u64 tagged = load_relaxed(word(entry, i));
                stale |= u32(tagged >> 32) ^ epoch;
                payload.words[i] = u32(tagged);
            }
            if (stale == 0) break;
            backoff();
        }
        aggregate = payload.item();
    }
};

// The bytes of words for each tile that make room for all `entries()`. The host queries this.
template <class T>
constexpr u32 STATUS_BYTES_PER_TILE =
    ((WARP + 2) * Payload<T>::WORDS * sizeof(u64) + WARP - 1) / WARP;

// The shared memory of a look-back over aggregates of type T. The whole block makes each call.
template <class T, u32 THREADS, u32 RECENT_GROUPS>
struct LookBack {
    static constexpr u32 WARPS = THREADS / WARP;
    // The number of a tile has 31 bits, and each level of the tree takes LEVEL_BITS of them.
    static constexpr u32 LEVEL_BITS = WARP == 64 ? 6 : 5;
    static constexpr u32 LEVELS = (31 + LEVEL_BITS - 1) / LEVEL_BITS;
    // A prefix has a part for each recent group, and one for each level above the tiles.
    static constexpr u32 PARTS = RECENT_GROUPS + LEVELS - 1;

    T parts[PARTS];
    u32 taken_tile;

    // Gives the block a tile. Tiles go out in the order that blocks ask for them, and not by block
    // index, so a block only ever waits for blocks that are already running. If there are fewer
    // blocks than tiles, each must go on asking until it gets a number past the last tile. If there
    // are more, only as many may ask as there are tiles.
    //
    // It may be the first thing that an EAGER_KERNEL does, which then has its tile by the time that
    // the kernel ahead of it ends. That is safe because the two use different counters.
    DEVICE u32 take_tile(const TileStatus& status) {
        if (status.tiles > 1) request_tile(status);
        follow_previous_kernel();
        return status.tiles > 1 ? requested_tile() : 0;
    }

    // Calls `visit(tile)` for each tile that the block takes, which is one if the host knows the
    // length. `visit` must contain a barrier.
    template <class Length, class Visit>
    DEVICE void take_tiles(const TileStatus& status, Visit visit) {
        if constexpr (IS_ON_DEVICE<Length>) {
            if (block_index() >= status.tiles) return;
            NO_UNROLL
            for (u32 tile = take_tile(status); tile < status.tiles; tile = take_tile(status)) {
                visit(tile);
                if (block_count() >= status.tiles) return;
            }
        } else {
            visit(take_tile(status));
        }
    }

    // The first half of `take_tile`, for a block that has other work to do meanwhile.
    DEVICE void request_tile(const TileStatus& status) {
        if (thread_index() != THREADS - 1) return;
        taken_tile = atomic_add(status.next_tile, 1u);
        // The last request of the launch resets the counter.
        u32 requests = status.tiles + (block_count() < status.tiles ? block_count() : 0);
        if (taken_tile + 1 == requests) store_relaxed(status.next_tile, 0u);
    }

    // The second half. It contains a barrier.
    DEVICE u32 requested_tile() const {
        sync_block();
        return taken_tile;
    }

    // Publishes the tile's aggregate, and those of the groups that it ends. The last warp does the
    // work. The last tile publishes nothing, since no tile would read it.
    template <class Combine>
    DEVICE void publish(const TileStatus& status, u32 tile, T aggregate, Combine combine) const {
        if (warp_index() != WARPS - 1 || tile + 1 == status.tiles) return;
        u32 node = tile;
        NO_UNROLL
        for (u32 level = 0;; level++) {
            if (lane_index() == 0) status.publish(status.entry(level, node), aggregate);
            if (node % WARP != WARP - 1) return;
            Part rest_of_group = {level, node - (WARP - 1), WARP - 1};
            aggregate = combine(reduce_part(status, rest_of_group, combine), aggregate);
            node /= WARP;
        }
    }

    // The tile's prefix. Tile 0 has none, and gets zeros. It contains one barrier.
    template <class Combine>
    OUTLINED_IN_DRAFT T prefix(const TileStatus& status, u32 tile, Combine combine) {
        // The warps share out the parts, and wait for them side by side.
        NO_UNROLL
        for (u32 i = warp_index(); i < PARTS; i += WARPS) {
            Part part = part_of_prefix(tile, i);
            if (part.count == 0) continue;
            T total = reduce_part(status, part, combine);
            if (lane_index() == 0) parts[i] = total;
        }
        sync_block();

        // Every thread combines the parts, from the nearest back.
        T prefix = {};
        bool any = false;
        auto prepend = [&](u32 i) {
            if (part_of_prefix(tile, i).count == 0) return;
            prefix = any ? combine(parts[i], prefix) : parts[i];
            any = true;
        };
        // Left as a loop, this takes as long as the loads did.
        if constexpr (IS_WORTH_UNROLLING<T>) {
            UNROLL
            for (u32 i = 0; i < PARTS; i++) prepend(i);
        } else {
            NO_UNROLL
            for (u32 i = 0; i < PARTS; i++) prepend(i);
        }
        return prefix;
    }

private:
    // The first `count` nodes of the group that starts at node `first` of a level.
    struct Part {
        u32 level, first, count;
    };

    // Part i of a tile's prefix, counted from the nearest. It may be empty.
    static DEVICE Part part_of_prefix(u32 tile, u32 i) {
        u32 group = tile / WARP;
        if (i < RECENT_GROUPS) {
            u32 count = i == 0 ? tile % WARP : i <= group ? WARP : 0;
            return {0, (group - i) * WARP, count};
        }
        // Written in base WARP, the number of older groups has the count of each level as a digit.
        u32 older_groups = max(group + 1, RECENT_GROUPS) - RECENT_GROUPS;
        u32 node = older_groups >> ((i - RECENT_GROUPS) * LEVEL_BITS);
        return {i - RECENT_GROUPS + 1, node - node % WARP, node % WARP};
    }

    // Waits for the nodes of a part, one to a lane, and combines them. A whole warp calls it.
    template <class Combine>
    static OUTLINED_IN_DRAFT T reduce_part(const TileStatus& status, const Part& part,
                                           Combine combine) {
        T node = {};
        if (lane_index() < part.count) {
            status.wait_for(status.entry(part.level, part.first + lane_index()), node);
        }
        return shuffle_item(warp_scan(node, combine, part.count), part.count - 1);
    }
};
