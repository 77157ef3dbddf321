// What the sort needs of a table beyond the `get`, `set` and `from` of source.cuh. A table is a
// Column, or a Zip of tables. The host gives each column an ALIGN that holds for every item and not
// only for the first, so a table keeps its type wherever it starts, in global or in shared memory.
#pragma once
#include "thread/row_mover.cuh"
#include "thread/vector_access.cuh"
#include "warp/shuffle.cuh"

// The bytes of one item, over all columns.
template <class Table>
constexpr u32 ITEM_BYTES = sizeof(ItemOf<Table>);
template <class Numbers, class... Parts>
constexpr u32 ITEM_BYTES<ZipOf<Numbers, Parts...>> = (0 + ... + ITEM_BYTES<Parts>);

// ---- `table_in(like, bytes, len)` lays a table of the type of `like` out in `bytes`, one column
// of `len` items after another. The address and `len` are multiples of 16, which aligns every
// column.

template <class T, u32 ALIGN>
DEVICE Column<T, ALIGN> table_in(const Column<T, ALIGN>&, u8* bytes, u32) {
    return {reinterpret_cast<T*>(bytes)};
}

template <u32... I, class... Parts>
DEVICE Zip<Parts...> table_in(const ZipOf<Indices<I...>, Parts...>&, u8* bytes, u32 len) {
    auto bytes_before = [](u32 part) { return (0 + ... + (I < part ? ITEM_BYTES<Parts> : 0)); };
    return {record(table_in(Parts{}, bytes + len * bytes_before(I), len)...)};
}

// ---- `gather_columns<ASYNC>(to, first, from, origins)` copies item `origins[i]` of a table in
// global memory to place `first + i * WARP` of one in shared memory. With ASYNC it starts the
// copies of the columns that `copy_async` can move, and without it, it copies the other columns
// through registers.

template <bool ASYNC, class T, u32 ALIGN, class Index, u32 N>
DEVICE void gather_columns(const Column<T, ALIGN>& to, i32 first, const Column<T, ALIGN>& from,
                           const Index (&origins)[N]) {
    static_assert(sizeof(T) % ALIGN == 0);
    constexpr bool CAN_BE_ASYNC = ALIGN >= 4;
    if constexpr (ASYNC && CAN_BE_ASYNC) {
        T* target = to.items + first;
        UNROLL
        for (u32 i = 0; i < N; i++) {
            UNROLL
            for (u32 at = 0; at < sizeof(T); at += ALIGN) {
                copy_async<ALIGN>(reinterpret_cast<u8*>(target + i * WARP) + at,
                                  reinterpret_cast<const u8*>(from.items + origins[i]) + at);
            }
        }
    } else if constexpr (!ASYNC && !CAN_BE_ASYNC) {
        // Each access takes a register, so a batch is as many items as make about N accesses.
        constexpr u32 BATCH = max<u32>(N * ALIGN / sizeof(T), 1);
        UNROLL
        for (u32 start = 0; start < N; start += BATCH) {
            T loaded[BATCH];
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                if (start + k < N) loaded[k] = from.get(origins[start + k]);
            }
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                if (start + k < N) to.set(first + i32((start + k) * WARP), loaded[k]);
            }
        }
    }
}

template <bool ASYNC, u32... I, class... Parts, class Origins>
DEVICE void gather_columns(const ZipOf<Indices<I...>, Parts...>& to, i32 first,
                           const ZipOf<Indices<I...>, Parts...>& from, const Origins& origins) {
    (gather_columns<ASYNC>(field<I>(to.parts), first, field<I>(from.parts), origins), ...);
}

// ---- `is_widely_aligned(table)` says whether every column starts where the widest access may.

template <class T, u32 ALIGN>
DEVICE bool is_widely_aligned(const Column<T, ALIGN>& column) {
    return u64(column.items) % WIDEST_ACCESS_BYTES == 0;
}

template <u32... I, class... Parts>
DEVICE bool is_widely_aligned(const ZipOf<Indices<I...>, Parts...>& zip) {
    return (true & ... & is_widely_aligned(field<I>(zip.parts)));
}

// ---- `start_aligned_copy<LEN>(to, from)` has one warp start to copy LEN items of such a table to
// shared memory, with the widest accesses.

template <u32 LEN, class T, u32 ALIGN>
DEVICE void start_aligned_copy(const Column<T, ALIGN>& to, const Column<T, ALIGN>& from) {
    constexpr u32 PIECE = WIDEST_ACCESS_BYTES;
    constexpr u32 BYTES = LEN * sizeof(T);
    static_assert(BYTES % PIECE == 0);
    u32 own = lane_index() * PIECE;
    UNROLL
    for (u32 at = 0; at < BYTES; at += WARP * PIECE) {
        if (at + own >= BYTES) break;
        copy_async<PIECE>(reinterpret_cast<u8*>(to.items) + own + at,
                          reinterpret_cast<const u8*>(from.items) + own + at);
    }
}

template <u32 LEN, u32... I, class... Parts>
DEVICE void start_aligned_copy(const ZipOf<Indices<I...>, Parts...>& to,
                               const ZipOf<Indices<I...>, Parts...>& from) {
    (start_aligned_copy<LEN>(field<I>(to.parts), field<I>(from.parts)), ...);
}

// ---- `copy_table<THREADS>(thread, to, from, len)` copies a table in global memory, with THREADS
// threads of a block. A column moves in aligned pieces that are striped over those, however wide
// its items are.

template <u32 THREADS, class T, u32 ALIGN>
DEVICE void copy_table(u32 thread, const Column<T, ALIGN>& to, const Column<T, ALIGN>& from,
                       u32 len) {
    u8* to_bytes = reinterpret_cast<u8*>(to.items);
    const u8* from_bytes = reinterpret_cast<const u8*>(from.items);
    u32 bytes = len * sizeof(T);
    // Whole vectors are aligned far better than their items are, and move in the widest pieces.
    constexpr u32 WIDEST = WIDEST_ACCESS_BYTES;
    u32 wide_bytes = (u64(to_bytes) | u64(from_bytes)) % WIDEST == 0 ? bytes / WIDEST * WIDEST : 0;
    move_pieces<WIDEST, THREADS>(
        thread, wide_bytes / WIDEST, [&](u32 i) { return to_bytes + i * WIDEST; },
        [&](u32 i) { return from_bytes + i * WIDEST; });
    move_pieces<ALIGN, THREADS>(
        thread, (bytes - wide_bytes) / ALIGN,
        [&](u32 i) { return to_bytes + wide_bytes + i * ALIGN; },
        [&](u32 i) { return from_bytes + wide_bytes + i * ALIGN; });
}

template <u32 THREADS, u32... I, class... Parts>
DEVICE void copy_table(u32 thread, const ZipOf<Indices<I...>, Parts...>& to,
                       const ZipOf<Indices<I...>, Parts...>& from, u32 len) {
    (copy_table<THREADS>(thread, field<I>(to.parts), field<I>(from.parts), len), ...);
}

// ---- The misalignment of a table's first column, as a number of items below WARP.

template <class T, u32 ALIGN>
DEVICE u32 first_misalignment(const Column<T, ALIGN>& column) {
    return misalignment_of(column) % WARP;
}

template <class Numbers, class... Parts>
DEVICE u32 first_misalignment(const ZipOf<Numbers, Parts...>& zip) {
    if constexpr (sizeof...(Parts) > 0) {
        return first_misalignment(field<0>(zip.parts));
    } else {
        return 0;
    }
}
