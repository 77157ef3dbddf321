// How a tile learns the combination of all tiles before it, in one pass and in a fixed order.
//
// Totals are posted in a tree of fan-out WARP. Level 0 has those of tiles, and the tile that ends a
// group posts the group's total one level up. A tile's prefix takes the RECENT last groups tile by
// tile, since their totals would come late, and the rest from one group at each higher level. No
// post waits for a prefix, so there is no chain, and timing never changes the grouping.
#pragma once
#include "warp/scan.cuh"

// Global memory in which each word has 32 bits of a total under the epoch of the launch that wrote
// it. A word thus vouches for itself, with no fence, and the next launch needs no fresh zeros.
struct TileStatus {
    u32* next_tile;  // Zero between launches.
    u64* words;
    u32 tiles;
    u32 epoch;

    // Level 1 has room for a node per group, and each higher level for half as many as the one
    // below.
    DEVICE u32 entry(u32 level, u32 node) const {
        return (level == 0 ? 0 : entries() - (tiles / WARP * 2 >> (level - 1))) + node;
    }
    DEVICE u32 entries() const { return tiles + tiles / WARP * 2; }

    // The words of an entry lie apart, so that a warp reads those of a group side by side.
    DEVICE u64* word(u32 entry, u32 i) const { return words + u64(entries()) * i + entry; }

    template <class T>
    DEVICE void publish(u32 entry, const T& total) const {
        Payload<T> payload(total);
        UNROLL
        for (u32 i = 0; i < payload.WORDS; i++) {
            store_relaxed(word(entry, i), u64(epoch) << 32 | payload.words[i]);
        }
    }

    template <class T>
    DEVICE void await(u32 entry, T& total) const {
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
        total = payload.item();
    }
};

// The shared memory of a look-back. The whole block makes each call.
template <class T, u32 THREADS>
struct LookBack {
    static constexpr u32 WARPS = THREADS / WARP, DIGIT = WARP == 64 ? 6 : 5,
                         LEVELS = (31 + DIGIT - 1) / DIGIT;
    static constexpr u32 RECENT = WARPS >= 16 ? 5 : 3;
    static constexpr u32 PARTS = RECENT + LEVELS - 1;
    T parts[PARTS];
    u32 taken;

    // Tiles go out in the order that blocks ask, so a block waits only for ones that are running.
    // Where blocks are fewer than tiles, each asks until it gets a number past the last.
    DEVICE u32 take_tile(const TileStatus& status) {
        if (status.tiles == 1) return 0;
        draw_tile(status);
        return drawn_tile();
    }

    // The two halves of that. The second holds a barrier.
    DEVICE void draw_tile(const TileStatus& status) {
        if (thread_index() != THREADS - 1) return;
        taken = atomic_add(status.next_tile, 1u);
        if (taken + 1 == status.tiles + (block_count() < status.tiles ? block_count() : 0)) {
            store_relaxed(status.next_tile, 0u);
        }
    }
    DEVICE u32 drawn_tile() const {
        sync_block();
        return taken;
    }

    // Posts the tile's total, and those of the groups that it ends.
    template <class Combine>
    DEVICE void publish(const TileStatus& status, u32 tile, T total, Combine combine) const {
        if (warp_index() != WARPS - 1 || tile + 1 == status.tiles) return;
        NO_UNROLL
        for (u32 level = 0, node = tile;; level++, node /= WARP) {
            if (lane_index() == 0) status.publish(status.entry(level, node), total);
            if (node % WARP != WARP - 1) return;
            total = combine(sum(status, {level, node - (WARP - 1), WARP - 1}, combine), total);
        }
    }

    // All tiles before this one, combined; tile 0 gets zeros. It holds one barrier.
    template <class Combine>
    DEVICE T prefix(const TileStatus& status, u32 tile, Combine combine) {
        NO_UNROLL
        for (u32 i = warp_index(); i < PARTS; i += WARPS) {
            Part part = part_of(tile, i);
            if (part.count == 0) continue;
            T total = sum(status, part, combine);
            if (lane_index() == 0) parts[i] = total;
        }
        sync_block();

        T prefix = {};
        bool any = false;
        auto add = [&](u32 i) {
            if (part_of(tile, i).count > 0) {
                prefix = any ? combine(parts[i], prefix) : parts[i], any = true;
            }
        };
        // A loop here would take as long as the loads did, but a wide total is slow to compile.
        if constexpr (sizeof(T) <= 32) {
            UNROLL
            for (u32 i = 0; i < PARTS; i++) add(i);
        } else {
            NO_UNROLL
            for (u32 i = 0; i < PARTS; i++) add(i);
        }
        return prefix;
    }

private:
    // The first `count` nodes of one group.
    struct Part {
        u32 level, first, count;
    };

    // The parts of a tile's prefix, from the nearest.
    static DEVICE Part part_of(u32 tile, u32 i) {
        u32 group = tile / WARP;
        if (i < RECENT) {
            return {0, (group - i) * WARP, i == 0 ? tile % WARP : i <= group ? WARP : 0};
        }
        u32 node = (max(group + 1, RECENT) - RECENT) >> ((i - RECENT) * DIGIT);
        return {i - RECENT + 1, node - node % WARP, node % WARP};
    }

    // One warp's work.
    template <class Combine>
    static DEVICE T sum(const TileStatus& status, const Part& part, Combine combine) {
        T total = {};
        if (lane_index() < part.count) {
            status.await(status.entry(part.level, part.first + lane_index()), total);
        }
        return shuffle_item(warp_scan(total, combine, part.count), part.count - 1);
    }
};
