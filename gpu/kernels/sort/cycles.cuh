// Permutes wide rows where they lie, so that each moves once. A walk fills a place from the row
// that belongs there, and goes on to the place that this has freed. To make many short walks of a
// long cycle, one random row in each group is a leader: it is copied aside beforehand, and a walk
// goes from one leader to the next. A cycle that has no leader is short, and is walked whole.
#pragma once
#include "thread/scramble.cuh"

struct Cycles {
    static constexpr u32 GROUP = 16;
    u16* starts;  // For each group, the rows at which a walk starts.
    u64 len, seed;

    static DEVICE u64 groups_in(u64 rows) { return (rows + GROUP - 1) / GROUP; }
    DEVICE u64 leader(u64 group) const {
        return min(group * GROUP + scramble(seed + group) % GROUP, len - 1);
    }
    DEVICE bool is_leader(u64 row) const { return row == leader(row / GROUP); }

    // Place `i` gets row `origins[i]`. A cycle with no leader starts at its first row.
    template <class Position>
    DEVICE bool starts_walk(const Position* origins, u64 row) const {
        u64 next = origins[row];
        if (next == row || is_leader(row)) return next != row;
        while (next > row && !is_leader(next)) next = origins[next];
        return next == row;
    }

    // The whole launch calls it. A thread takes the same few pieces of each row on its walks, so
    // it alone touches them.
    template <u32 THREADS, u32 BYTES, u32 ALIGN, class Position>
    DEVICE void permute(const Position* origins, u8* rows, const u8* leaders) const {
        constexpr u32 PIECES = BYTES / ALIGN, EACH = WALK_BYTES / ALIGN,
                      TEAM = (PIECES + EACH - 1) / EACH;
        struct alignas(ALIGN) Piece {
            u8 bytes[ALIGN];
        };
        u64 task = u64(block_index()) * THREADS + thread_index(), group = 0, start = 0, place = 0,
            origin = 0;
        u32 member = 0, left = 0;
        auto each = [&](auto visit) {
            UNROLL
            for (u32 k = 0; k < EACH; k++) {
                if (PIECES % TEAM == 0 ? k * TEAM < PIECES : member + k * TEAM < PIECES) {
                    visit(k, (member + k * TEAM) * ALIGN);
                }
            }
        };
        Piece first[EACH], moving[EACH];

        // One loop takes all steps of all walks, so that lanes do not wait for the longest.
        NO_UNROLL
        for (bool walking = false;;) {
            if (!walking) {
                NO_UNROLL
                for (; left == 0; task += u64(block_count()) * THREADS) {
                    group = task / TEAM, member = task % TEAM;
                    if (group >= groups_in(len)) return;
                    left = starts[group];
                }
                place = start = group * GROUP + trailing_zeros(left), left &= left - 1,
                origin = origins[start];
                each([&](u32 k, u32 at) {
                    move_aligned<ALIGN>(&first[k], rows + start * BYTES + at);
                });
            }
            bool is_aside = is_leader(origin);
            const u8* from = is_aside ? leaders + origin / GROUP * BYTES : rows + origin * BYTES;
            u64 next = origins[origin];
            each([&](u32 k, u32 at) {
                if (origin == start) {
                    moving[k] = first[k];
                } else {
                    move_aligned<ALIGN>(&moving[k], from + at);
                }
            });
            each(
                [&](u32 k, u32 at) { move_aligned<ALIGN>(rows + place * BYTES + at, &moving[k]); });
            walking = !is_aside && origin != start, place = origin, origin = next;
        }
    }
};
