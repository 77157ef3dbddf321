// Moves wide elements aside before their labels are sorted, and home afterwards. A block copies a
// run of rows, and a thread a piece of one.
// Preamble: THREADS, Position and WALK_BYTES.
#pragma once
#include "sort/cycles.cuh"

enum Way : u32 {
    SORTED,    // The copy aside is sorted with the labels.
    GATHERED,  // Each row is fetched from the copy.
    WALKED,    // Only leaders are copied: see cycles.cuh.
};

// A vector with elements of BYTES bytes.
template <u32 BYTES, u32 ALIGN, Way WAY>
struct Rows {
    u8 *home, *aside;

    DEVICE void put_aside(u64 first, u32 rows, const Cycles& cycles) const {
        u64 group = Cycles::groups_in(first);
        if constexpr (WAY == WALKED) {
            copy(aside, home, group, Cycles::groups_in(first + rows) - group,
                 [&](u64 group) { return cycles.leader(group); });
        } else {
            copy(aside, home, first, rows, [](u64 row) { return row; });
        }
    }

    DEVICE void bring_home(u64 first, u32 rows, const Position* origins) const {
        if constexpr (WAY != WALKED) {
            copy(home, aside, first, rows,
                 [&](u64 row) { return WAY == GATHERED ? u64(origins[row]) : row; });
        }
    }
    DEVICE void walk(const Cycles& cycles, const Position* origins) const {
        if constexpr (WAY == WALKED) cycles.permute<THREADS, BYTES, ALIGN>(origins, home, aside);
    }

private:
    template <class Origin>
    static DEVICE void copy(u8* to, const u8* from, u64 first, u32 rows, Origin origin) {
        constexpr u32 PIECES = BYTES / ALIGN, BATCH = 4;
        struct alignas(ALIGN) Piece {
            u8 bytes[ALIGN];
        };
        NO_UNROLL
        for (u32 start = thread_index(); start < rows * PIECES; start += BATCH * THREADS) {
            Piece pieces[BATCH];
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                u32 i = min(start + k * THREADS, rows * PIECES - 1);
                move_aligned<ALIGN>(&pieces[k],
                                    from + origin(first + i / PIECES) * BYTES + i % PIECES * ALIGN);
            }
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                u32 i = start + k * THREADS;
                if (i < rows * PIECES) {
                    move_aligned<ALIGN>(to + first * BYTES + i * ALIGN, &pieces[k]);
                }
            }
        }
    }
};

template <class Visit, u32... I, class... Each>
DEVICE void each_vector(const Fields<Indices<I...>, Each...>& vectors, Visit visit) {
    (visit(field<I>(vectors)), ...);
}

// Calls `visit(first, rows)` for this block's runs of `most` rows.
template <class Visit>
DEVICE void each_run(u64 len, u64 most, Visit visit) {
    NO_UNROLL
    for (u64 first = block_index() * most; first < len; first += block_count() * most) {
        visit(first, u32(min(most, len - first)));
    }
}
