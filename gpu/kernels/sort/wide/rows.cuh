// How the vectors of a sort of wide elements reach their sorted order. A row is one element of a
// vector. The rows are first copied to scratch, and moved back once a narrow sort has found where
// each belongs.
#pragma once
#include "sort/wide/cycle_leader.cuh"
#include "source.cuh"
#include "thread/row_mover.cuh"

enum class Movement : u32 {
    Sorted,    // The vector is narrow. Its copy goes through the narrow sort, and is copied back.
    Gathered,  // Each row is gathered from the copy.
    InPlace,   // The vector is permuted as in cycle_leader.cuh, and only the saved rows are copied.
};

// One vector, whose rows have BYTES bytes and move in pieces of ALIGN bytes. A whole block makes
// each call. Sorted place i gets the row that was at `origins[i]`.
template <u32 BYTES, u32 ALIGN, Movement MOVEMENT>
struct Rows {
    u8* vector;
    u8* scratch;

    // Copies to scratch whatever is needed of the `count` rows from `first` on.
    template <u32 THREADS>
    DEVICE void save(const Faults&, u64 first, u32 count, const Cycles& cycles) const {
        if constexpr (MOVEMENT == Movement::InPlace) {
            u64 first_group = Cycles::groups_in(first);
            u32 groups = Cycles::groups_in(first + count) - first_group;
            copy<THREADS>(scratch, vector, first_group, groups,
                          [&](u64 group) { return cycles.saved_row(group); });
        } else {
            copy<THREADS>(scratch, vector, first, count, [](u64 row) { return row; });
        }
    }

    // Fills `count` places from `first` on, unless the vector is permuted in place.
    template <u32 THREADS, class RowIndex>
    DEVICE void gather(u64 first, u32 count, const RowIndex* origins) const {
        if constexpr (MOVEMENT != Movement::InPlace) {
            copy<THREADS>(vector, scratch, first, count, [&](u64 row) {
                return MOVEMENT == Movement::Gathered ? u64(origins[row]) : row;
            });
        }
    }

    // Does this block's part, if the vector is permuted in place.
    template <u32 THREADS, u32 THREAD_BYTES, class RowIndex>
    DEVICE void permute_in_place(const Cycles& cycles, const RowIndex* origins) const {
        if constexpr (MOVEMENT == Movement::InPlace) {
            cycles.permute<THREADS, THREAD_BYTES, BYTES, ALIGN>(origins, vector, scratch);
        }
    }

private:
    // Copies row `origin(i)` of `from` to row i of `to`, for `count` rows from `first` on.
    template <u32 THREADS, class Origin>
    static DEVICE void copy(u8* to, const u8* from, u64 first, u32 count, Origin origin) {
        constexpr u32 ROW_PIECES = BYTES / ALIGN;
        auto target = [&](u32 piece) { return to + first * BYTES + piece * ALIGN; };
        auto source = [&](u32 piece) {
            return from + origin(first + piece / ROW_PIECES) * BYTES + piece % ROW_PIECES * ALIGN;
        };
        move_pieces<ALIGN, THREADS>(thread_index(), count * ROW_PIECES, target, source);
    }
};

// Several narrow vectors, whose fields lie side by side in scratch. Memory serves a random read of
// a whole row as quickly as one of a field, so they are gathered in the time that one would take.
// An argsort only saves them, so for that they can be any source.
template <class Columns>
struct JoinedRows {
    Columns columns;
    Column<ItemOf<Columns>, WIDEST_ACCESS_BYTES> scratch;

    template <u32 THREADS>
    DEVICE void save(const Faults& faults, u64 first, u32 count, const Cycles&) const {
        for (u64 row = first + thread_index(); row < first + count; row += THREADS) {
            scratch.set(row, columns.at(faults, row));
        }
    }

    template <u32 THREADS, class RowIndex>
    DEVICE void gather(u64 first, u32 count, const RowIndex* origins) const {
        for (u64 row = first + thread_index(); row < first + count; row += THREADS) {
            columns.set(row, scratch.get(origins[row]));
        }
    }

    template <u32 THREADS, u32 THREAD_BYTES, class RowIndex>
    DEVICE void permute_in_place(const Cycles&, const RowIndex*) const {}
};

// The vectors of a sort, each a Rows or a JoinedRows.
template <class... Each>
struct alignas(8) VectorList {
    Record<Each...> parts;

    template <class Visit>
    DEVICE void for_each(Visit visit) const {
        for_each(visit, IndicesOf<Each...>{});
    }

private:
    template <class Visit, u32... I>
    DEVICE void for_each(Visit visit, Indices<I...>) const {
        (visit(field<I>(parts)), ...);
    }
};

// A grid-stride loop over tiles of `tile_rows` rows. It calls `visit(first, count)` for each of
// this block's.
template <class Visit>
DEVICE void for_each_row_tile(u64 len, u64 tile_rows, Visit visit) {
    NO_UNROLL
    for (u64 first = block_index() * tile_rows; first < len; first += block_count() * tile_rows) {
        visit(first, u32(min(tile_rows, len - first)));
    }
}
