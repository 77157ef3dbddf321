// Stable ranking, in which the items of a bin are ranked in the order of their slots.
//
// The warps form a few groups of neighbours. Each group has its own counter in each bin, and its
// warps take turns at those. Fewer groups mean fewer counters to clear and scan, but more turns.
//
// That leaves only the order within a warp to the atomics. Real cards serve the lanes that hit one
// counter in order, but CUDA does not promise it. So the first attempt takes it on trust, the
// caller checks the result, and a second attempt gives each counter to one lane at a time.
#pragma once
#include "sort/block/rank.cuh"

enum class Ranking : bool {
    Optimistic,  // It is stable only if the atomics are served in the order of their lanes.
    Guaranteed,
};

// The most groups, up to `wanted`, that a tile has counters for. With an odd number, the counters
// of one group are spread over all banks.
template <class Tile>
DEVICE constexpr u32 warp_groups_for(u32 bins, u32 wanted) {
    return (min(Tile::LEN / bins, wanted) - 1) | 1;
}

// The groups of a tile of `len` items.
template <class Tile, u32 GROUPS>
struct WarpGroups {
    static constexpr u32 COUNT = GROUPS;
    // The warps in a group. The number is odd, so that those whose turn it is are not all on one of
    // the multiprocessor's schedulers.
    u32 turns;

    DEVICE explicit WarpGroups(u32 len)
        : turns((len - 1) / (GROUPS * Tile::Slots::WARP_ITEMS) + 1 | 1) {}

    DEVICE u32 own_group() const {
        u32 group = 0;
        UNROLL
        for (u32 i = 1; i < GROUPS; i++) group += warp_index() >= i * turns;
        return group;
    }
    DEVICE u32 own_turn() const { return warp_index() - own_group() * turns; }
};

// What takes the place of the groups where the order within a bin does not matter.
struct AllWarpsAtOnce {
    static constexpr u32 COUNT = 1;
    u32 turns = 1;

    DEVICE explicit AllWarpsAtOnce(u32) {}
    DEVICE u32 own_group() const { return 0; }
    DEVICE u32 own_turn() const { return 0; }
};

// Warp-aggregated ranking. In a run of neighbouring lanes that have the same counter, the first is
// the leader, and draws the ranks of all. The others draw from a counter for padding, since a
// branch around the atomic would make the warp wait for each result in turn.
template <class Tile>
struct AggregatedRanks {
    static constexpr u32 COUNT_SHIFT = 16;
    // How far each item's lane is from its leader, in bit fields to save registers.
    static constexpr u32 FIELD_BITS = floor_log2(WARP);
    static constexpr u32 FIELDS_PER_WORD = 32 / FIELD_BITS;
    u32 distances[(Tile::ITEMS - 1) / FIELDS_PER_WORD + 1] = {};

    // The counter that this lane draws from for item i, with the count above it.
    DEVICE u32 request(u32 i, u32 counter) {
        u32 lane = lane_index();
        LaneMask leaders = ballot(counter != shuffle_up(counter, 1)) | 1;
        u32 distance = leading_zeros(leaders << (WARP - 1 - lane));
        u32 count = min(trailing_zeros(leaders >> lane >> 1) + 1, WARP - lane);
        distances[i / FIELDS_PER_WORD] |= distance << i % FIELDS_PER_WORD * FIELD_BITS;
        return distance == 0 ? count << COUNT_SHIFT | counter : Tile::LEN + lane;
    }

    static DEVICE u32 draw(Tile& tile, u32 request) {
        return atomic_add(&tile.counters[request % (1 << COUNT_SHIFT)], request >> COUNT_SHIFT);
    }

    DEVICE u32 rank(u32 i, u32 drawn) const {
        u32 distance = (distances[i / FIELDS_PER_WORD] >> i % FIELDS_PER_WORD * FIELD_BITS) % WARP;
        return shuffle(drawn, lane_index() - distance) + distance;
    }
};

// Atomics on one counter are served one at a time, so aggregating them pays where a third of the
// lanes repeat their neighbour's counter. Three of the warp's items give an estimate.
template <u32 ITEMS>
DEVICE bool many_neighbours_collide(const u32 (&counters)[ITEMS]) {
    auto collides = [&](u32 i) {
        return u32(counters[i] == shuffle(counters[i], lane_index() ^ 1));
    };
    return warp_sum(collides(0) + collides(ITEMS / 2) + collides(ITEMS - 1)) > WARP;
}

// Draws a rank with no reliance on the order of atomics: of the lanes that have one counter, only
// the first touches it.
DEVICE u32 draw_guaranteed_rank(u32* counters, u32 counter) {
    LaneMask peers = match_any(counter);
    u32 peers_below = count_ones(peers & lanes_below());
    u32 first_rank = 0;
    if (peers_below == 0) first_rank = atomic_add(&counters[counter], count_ones(peers));
    sync_warp();
    return shuffle(first_rank, trailing_zeros(peers)) + peers_below;
}

// Replaces the counter of each item with its rank. The counters must have been scanned. It starts
// with a barrier.
template <class Groups, class Tile>
DEVICE void rank_stably(Tile& tile, const typename Tile::Slots& slots, Ranking ranking,
                        typename Tile::PerSlot& ranks) {
    // Choose the leaders, before any warp has to wait for this one.
    AggregatedRanks<Tile> aggregated;
    bool aggregates =
        ranking == Ranking::Optimistic && slots.warp_has_items() && many_neighbours_collide(ranks);
    if (aggregates) slots.for_each([&](u32 i) { ranks[i] = aggregated.request(i, ranks[i]); });

    // Draw the ranks.
    Groups groups(slots.len);
    u32 own_turn = groups.own_turn();
    NO_UNROLL
    for (u32 turn = 0; turn < groups.turns; turn++) {
        sync_block();
        if (turn != own_turn) continue;
        if (aggregates) {
            slots.for_each([&](u32 i) { ranks[i] = aggregated.draw(tile, ranks[i]); });
        } else if (ranking == Ranking::Optimistic) {
            slots.for_each([&](u32 i) { ranks[i] = atomic_add(&tile.counters[ranks[i]], 1u); });
        } else {
            slots.for_each(
                [&](u32 i) { ranks[i] = draw_guaranteed_rank(tile.counters, ranks[i]); });
        }
    }

    // Pass them on from the leaders.
    if (aggregates) slots.for_each([&](u32 i) { ranks[i] = aggregated.rank(i, ranks[i]); });
}
