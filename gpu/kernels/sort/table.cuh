// The vectors that a sort moves. A table is in global memory, or is a tile of one in shared
// memory, and is read the same way in both.
#pragma once
#include "item.cuh"

// One vector, whose size and address let items move in pieces of ALIGN bytes.
template <class T, u32 ALIGN>
struct Table {
    using Item = T;
    static constexpr u32 BYTES = sizeof(T);
    T* items;

    static DEVICE void move(T* to, const T* from) {
        UNROLL
        for (u32 at = 0; at < sizeof(T); at += ALIGN) {
            move_aligned<ALIGN>(reinterpret_cast<u8*>(to) + at,
                                reinterpret_cast<const u8*>(from) + at);
        }
    }
    template <class Index>
    DEVICE T get(Index i) const {
        alignas(ALIGN) T item;
        move(&item, items + i);
        return item;
    }
    template <class Index>
    DEVICE void set(Index i, const T& item) const {
        alignas(ALIGN) T aligned = item;
        move(items + i, &aligned);
    }

    // Copies item `origins[i]` of a table in global memory to place `first + i * WARP` of this
    // tile. It takes two calls: one that starts what can be asynchronous, and one that does the
    // rest.
    template <bool ASYNC, class Index, u32 N>
    DEVICE void fetch(i32 first, const Table& table, const Index (&origins)[N]) const {
        T* to = items + first;
        if constexpr (ASYNC && ALIGN >= 4) {
            UNROLL
            for (u32 i = 0; i < N; i++) {
                UNROLL
                for (u32 at = 0; at < sizeof(T); at += ALIGN) {
                    copy_async<ALIGN>(reinterpret_cast<u8*>(to + i * WARP) + at,
                                      reinterpret_cast<const u8*>(table.items + origins[i]) + at);
                }
            }
        } else if constexpr (!ASYNC && ALIGN < 4) {
            constexpr u32 BATCH = max<u32>(N * ALIGN / sizeof(T), 1);
            UNROLL
            for (u32 start = 0; start < N; start += BATCH) {
                T loaded[BATCH];
                UNROLL
                for (u32 k = 0; k < BATCH; k++) {
                    if (start + k < N) loaded[k] = table.get(origins[start + k]);
                }
                UNROLL
                for (u32 k = 0; k < BATCH; k++) {
                    if (start + k < N) set(first + i32((start + k) * WARP), loaded[k]);
                }
            }
        }
    }

    DEVICE Table from(i64 start) const { return {items + start}; }
    // A tile of `len` items, a multiple of 16, in aligned bytes.
    static DEVICE Table in(u8* room, u32) { return {reinterpret_cast<T*>(room)}; }

    // How many items it starts after a place where a warp's stores would fill whole lines.
    DEVICE u32 misalignment() const { return u32(u64(items)) / u32(sizeof(T)) % WARP; }
};

// Tables side by side, whose items are tuples.
template <class, class... Parts>
struct TablesOf;
template <u32... I, class... Parts>
struct alignas(8) TablesOf<Indices<I...>, Parts...> {
    using Item = Record<typename Parts::Item...>;
    static constexpr u32 BYTES = (0 + ... + Parts::BYTES);
    Record<Parts...> parts;

    template <class Index>
    DEVICE Item get(Index i) const {
        return record(field<I>(parts).get(i)...);
    }
    template <class Index>
    DEVICE void set(Index i, const Item& item) const {
        (field<I>(parts).set(i, field<I>(item)), ...);
    }
    template <bool ASYNC, class Origins>
    DEVICE void fetch(i32 first, const TablesOf& tables, const Origins& origins) const {
        (field<I>(parts).template fetch<ASYNC>(first, field<I>(tables.parts), origins), ...);
    }

    DEVICE TablesOf from(i64 start) const { return {record(field<I>(parts).from(start)...)}; }
    static DEVICE TablesOf in(u8* room, u32 len) {
        auto bytes_before = [](u32 part) { return (0 + ... + (I < part ? Parts::BYTES : 0)); };
        return {record(Parts::in(room + len * bytes_before(I), len)...)};
    }
    DEVICE u32 misalignment() const {
        if constexpr (sizeof...(I) > 0) {
            return field<0>(parts).misalignment();
        } else {
            return 0;
        }
    }
};
template <class... Parts>
using Tables = TablesOf<IndicesOf<Parts...>, Parts...>;
