// The vectors that a sort moves. A table is in global memory, or is a copy of a tile of one in
// shared memory, and is read the same way in both.
#pragma once
#include "item.cuh"

// One vector, whose size and address let items move in pieces of ALIGN bytes.
template <class T, u32 ALIGN> struct Table {
    using Item = T;
    T* items;

    // A tile keeps its offset from a 16-byte boundary, so that all but its ends move 16 at a time.
    template <u32 N> struct alignas(16) Room { u8 bytes[N * sizeof(T) + 16]; };

    static DEVICE void move(T* to, const T* from) {
        UNROLL for (u32 at = 0; at < sizeof(T); at += ALIGN)
            move_aligned<ALIGN>(reinterpret_cast<u8*>(to) + at, reinterpret_cast<const u8*>(from) + at);
    }
    template <class Index> DEVICE T get(Index i) const {
        alignas(ALIGN) T item;
        move(&item, items + i);
        return item;
    }
    template <class Index> DEVICE void set(Index i, const T& item) const {
        alignas(ALIGN) T aligned = item;
        move(items + i, &aligned);
    }

    DEVICE Table from(u64 start) const { return {items + start}; }
    template <class Room> static DEVICE Table in(Room& room) { return {reinterpret_cast<T*>(room.bytes)}; }

    // Starts to copy the first `len` items to `room`, and returns the copy.
    template <u32 THREADS, class Room> DEVICE Table stage(Room& room, u32 len) const {
        const u8* from = reinterpret_cast<const u8*>(items);
        u32 skew = u64(from) % 16, bytes = len * sizeof(T);
        u8* to = room.bytes + skew;
        u32 head = lesser((16 - skew) % 16, bytes), body = (bytes - head) / 16 * 16;
        for (u32 at = head + thread_index() * 16; at < head + body; at += THREADS * 16) copy_async<16>(to + at, from + at);
        u32 end = thread_index() * ALIGN, at = end < head ? end : end + body;
        if (ALIGN < 16 && at < bytes) {
            if constexpr (ALIGN >= 4) copy_async<ALIGN>(to + at, from + at);
            else move_aligned<ALIGN>(to + at, from + at);
        }
        return {reinterpret_cast<T*>(to)};
    }

    template <u32 THREADS> DEVICE void warm(u32 len) const {
        for (u32 at = thread_index() * 128; at < len * sizeof(T); at += THREADS * 128)
            prefetch(reinterpret_cast<const u8*>(items) + at);
    }
};

// Tables side by side, whose items are tuples.
template <class, class... Parts> struct TablesOf;
template <u32... I, class... Parts> struct alignas(8) TablesOf<Indices<I...>, Parts...> {
    using Item = Record<typename Parts::Item...>;
    Record<Parts...> parts;

    template <u32 N> using Room = Record<typename Parts::template Room<N>...>;

    template <class Index> DEVICE Item get(Index i) const { return record(field<I>(parts).get(i)...); }
    template <class Index> DEVICE void set(Index i, const Item& item) const { (field<I>(parts).set(i, field<I>(item)), ...); }

    DEVICE TablesOf from(u64 start) const { return {record(field<I>(parts).from(start)...)}; }
    template <class Room> static DEVICE TablesOf in(Room& room) { return {record(Parts::in(field<I>(room))...)}; }
    template <u32 THREADS, class Room> DEVICE TablesOf stage(Room& room, u32 len) const {
        return {record(field<I>(parts).template stage<THREADS>(field<I>(room), len)...)};
    }
    template <u32 THREADS> DEVICE void warm(u32 len) const { (field<I>(parts).template warm<THREADS>(len), ...); }
};
template <class... Parts> using Tables = TablesOf<IndicesOf<Parts...>, Parts...>;
