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
struct Board {
    u32* next_tile;  // Zero between launches.
    u64* words;
    u32 entries;
    u32 epoch;

    // The words of an entry lie apart, so that a warp reads those of a group side by side.
    DEVICE u64* word(u32 entry, u32 i) const { return words + u64(entries) * i + entry; }

    template <class T> DEVICE void post(u32 entry, const T& total) const {
        constexpr u32 WORDS = (sizeof(T) + 3) / 4;
        u32 payload[WORDS] = {};
        move_bytes<sizeof(T)>(payload, &total);
        UNROLL for (u32 i = 0; i < WORDS; i++) store_relaxed(word(entry, i), u64(epoch) << 32 | payload[i]);
    }

    template <class T> DEVICE void await(u32 entry, T& total) const {
        constexpr u32 WORDS = (sizeof(T) + 3) / 4;
        u32 payload[WORDS];
        while (true) {
            u32 stale = 0;
            UNROLL for (u32 i = 0; i < WORDS; i++) {
                u64 tagged = load_relaxed(word(entry, i));
                stale |= u32(tagged >> 32) ^ epoch;
                payload[i] = u32(tagged);
            }
            if (stale == 0) break;
            backoff();
        }
        move_bytes<sizeof(T)>(&total, payload);
    }
};

// The shared memory of a look-back. The whole block makes each call.
template <class T, u32 THREADS> struct LookBack {
    static constexpr u32 WARPS = THREADS / WARP, DIGIT = WARP == 64 ? 6 : 5, LEVELS = (31 + DIGIT - 1) / DIGIT;
    static constexpr u32 RECENT = WARPS >= 16 ? 5 : 3;
    T parts[RECENT + LEVELS - 1];
    u32 taken;

    // Tiles go out in the order that blocks start, so a block waits only for ones that are running.
    DEVICE u32 take_tile(const Board& board) {
        if (block_count() == 1) return 0;
        if (thread_index() == 0) {
            taken = atomic_add(board.next_tile, 1u);
            if (taken + 1 == block_count()) store_relaxed(board.next_tile, 0u);
        }
        sync_block();
        return taken;
    }

    // Posts the tile's total, and those of the groups that it ends.
    template <class Combine> DEVICE void post(const Board& board, u32 tile, T total, Combine combine) const {
        if (warp_index() != WARPS - 1 || tile + 1 == block_count()) return;
        NO_UNROLL for (u32 level = 0, node = tile;; level++, node /= WARP) {
            if (lane_index() == 0) board.post(level_start(level) + node, total);
            if (node % WARP != WARP - 1) return;
            total = combine(sum(board, {level, node - (WARP - 1), WARP - 1}, combine), total);
        }
    }

    // All tiles before this one, combined; tile 0 gets zeros. It holds one barrier.
    template <class Combine> DEVICE T prefix(const Board& board, u32 tile, Combine combine) {
        u32 count = tile < RECENT * WARP ? tile / WARP + 1 : RECENT + (32 - leading_zeros(tile / WARP + 1 - RECENT) + DIGIT - 1) / DIGIT;
        NO_UNROLL for (u32 i = warp_index(); i < count; i += WARPS) {
            Part part = part_of(tile, i);
            if (part.count == 0) continue;
            T total = sum(board, part, combine);
            if (lane_index() == 0) parts[i] = total;
        }
        sync_block();
        T prefix = {};
        bool any = false;
        NO_UNROLL for (u32 i = 0; i < count; i++) {
            if ((i == 0 || i >= RECENT) && part_of(tile, i).count == 0) continue;
            prefix = any ? combine(parts[i], prefix) : parts[i];
            any = true;
        }
        return prefix;
    }

private:
    static DEVICE u32 level_start(u32 level) {
        u32 start = 0;
        NO_UNROLL for (u32 below = 0; below < level; below++) start += block_count() >> (below * DIGIT);
        return start;
    }

    // The first `count` nodes of one group.
    struct Part { u32 level, first, count; };

    // The parts of a tile's prefix, from the nearest.
    static DEVICE Part part_of(u32 tile, u32 i) {
        u32 group = tile / WARP;
        if (i < RECENT) return {0, (group - i) * WARP, i == 0 ? tile % WARP : WARP};
        u32 node = (group + 1 - RECENT) >> ((i - RECENT) * DIGIT);
        return {i - RECENT + 1, node - node % WARP, node % WARP};
    }

    // One warp's work.
    template <class Combine> static DEVICE T sum(const Board& board, const Part& part, Combine combine) {
        T total = {};
        if (lane_index() < part.count) board.await(level_start(part.level) + part.first + lane_index(), total);
        return from_lane(warp_scan(total, combine, part.count), part.count - 1);
    }
};
