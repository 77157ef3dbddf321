// Cycle-leader permutation of wide rows in place, which moves each row once (Fich, Munro and
// Poblete, "Permuting in Place").
//
// A walk follows a cycle of the permutation: it fills a place with the row that belongs there, and
// goes on to the place that this has freed. A random permutation has a few very long cycles, which
// would leave the device idle. So one random row in each group of GROUP_ROWS is saved to scratch
// beforehand. A walk starts at each saved row's place, and ends when the row that it needs is a
// saved one. A cycle with no saved row is very likely short. It is walked whole from its leader,
// which is its lowest row.
#pragma once
#include "thread/scramble.cuh"

// In the functions below, place i gets the row that is now at `origins[i]`.
struct Cycles {
    static constexpr u32 GROUP_ROWS = CYCLE_GROUP_ROWS;
    static_assert(GROUP_ROWS == 8 * sizeof(u16));
    u16* walk_starts;  // For each group, a flag mask of the rows at which a walk starts.
    u64 len;
    u64 seed;

    static DEVICE u64 groups_in(u64 rows) { return (rows + GROUP_ROWS - 1) / GROUP_ROWS; }
    DEVICE u64 saved_row(u64 group) const {
        return min(group * GROUP_ROWS + scramble(seed + group) % GROUP_ROWS, len - 1);
    }
    DEVICE bool is_saved(u64 row) const { return row == saved_row(row / GROUP_ROWS); }

    template <class RowIndex>
    DEVICE bool starts_walk(const RowIndex* origins, u64 row) const {
        u64 next = origins[row];
        if (next == row || is_saved(row)) return next != row;
        // The row is a leader if its cycle comes back to it before meeting a lower row or a saved
        // one.
        while (next > row && !is_saved(next)) next = origins[next];
        return next == row;
    }

    // Does all walks, for rows of BYTES bytes that move in pieces of ALIGN bytes. The whole grid
    // calls it.
    //
    // The walks of a group are shared by as many threads as it takes to move THREAD_BYTES of a row
    // each. A thread moves the same pieces of every row on a walk, so no other touches them, and
    // none need wait.
    template <u32 THREADS, u32 THREAD_BYTES, u32 BYTES, u32 ALIGN, class RowIndex>
    DEVICE void permute(const RowIndex* origins, u8* rows, const u8* saved_rows) const {
        constexpr u32 ROW_PIECES = BYTES / ALIGN;
        constexpr u32 THREAD_PIECES = THREAD_BYTES / ALIGN;
        constexpr u32 TEAM = (ROW_PIECES + THREAD_PIECES - 1) / THREAD_PIECES;
        struct alignas(ALIGN) Piece {
            u8 bytes[ALIGN];
        };

        // A task is one member's part in the walks of one group.
        u64 task = u64(block_index()) * THREADS + thread_index();
        u64 group = 0;
        u32 member = 0;
        u32 pending_starts = 0;
        // The current walk began at `start`, and its next step moves the row at `origin` to
        // `place`.
        u64 start = 0;
        u64 place = 0;
        u64 origin = 0;
        Piece start_row[THREAD_PIECES];
        Piece moving_row[THREAD_PIECES];

        // Calls `visit(k, offset)` for this thread's piece k, which is `offset` bytes into a row.
        // If the team divides the row evenly, the guard is known at compile time.
        auto for_each_piece = [&](auto visit) {
            UNROLL
            for (u32 k = 0; k < THREAD_PIECES; k++) {
                bool exists =
                    ROW_PIECES % TEAM == 0 ? k * TEAM < ROW_PIECES : member + k * TEAM < ROW_PIECES;
                if (exists) visit(k, (member + k * TEAM) * ALIGN);
            }
        };

        // One flat loop takes all steps of all walks. With a loop for each walk, the lanes of a
        // warp would wait for the longest.
        NO_UNROLL
        for (bool is_walking = false;;) {
            // Start the next walk. The first step overwrites the first row, so that is kept in
            // registers.
            if (!is_walking) {
                NO_UNROLL
                for (; pending_starts == 0; task += u64(block_count()) * THREADS) {
                    group = task / TEAM;
                    member = task % TEAM;
                    if (group >= groups_in(len)) return;
                    pending_starts = walk_starts[group];
                }
                start = group * GROUP_ROWS + trailing_zeros(pending_starts);
                pending_starts &= pending_starts - 1;
                place = start;
                origin = origins[start];
                for_each_piece([&](u32 k, u32 offset) {
                    move_aligned<ALIGN>(&start_row[k], rows + start * BYTES + offset);
                });
            }

            // Take one step.
            bool origin_is_saved = is_saved(origin);
            const u8* from =
                origin_is_saved ? saved_rows + origin / GROUP_ROWS * BYTES : rows + origin * BYTES;
            u64 next_origin = origins[origin];
            for_each_piece([&](u32 k, u32 offset) {
                if (origin == start) {
                    moving_row[k] = start_row[k];
                } else {
                    move_aligned<ALIGN>(&moving_row[k], from + offset);
                }
            });
            for_each_piece([&](u32 k, u32 offset) {
                move_aligned<ALIGN>(rows + place * BYTES + offset, &moving_row[k]);
            });
            is_walking = !origin_is_saved && origin != start;
            place = origin;
            origin = next_origin;
        }
    }
};
