// Vector accesses: a thread loads or stores a few consecutive items with one instruction,
// where the source or sink allows it. Each kind of source passes the accesses on to the sources
// within it, so a column keeps its vector accesses under a map, a zip or a reversal.
#pragma once
#include "sink.cuh"
#include "thread/bytes.cuh"

// An array that is aligned for the widest access.
template <class T, u32 N>
struct alignas(WIDEST_ACCESS_BYTES) Items {
    T at[N];
    DEVICE T& operator[](u32 i) { return at[i]; }
    DEVICE const T& operator[](u32 i) const { return at[i]; }
};

// The items `make(0)` to `make(N - 1)`.
template <u32 N, class Make>
DEVICE auto make_items(Make make) {
    Items<Plain<decltype(make(0))>, N> items;
    UNROLL
    for (u32 i = 0; i < N; i++) items[i] = make(i);
    return items;
}

// Where each of a thread's ROWS accesses starts. An access has ACCESS_ITEMS items, which is a power
// of two. If ALIGNED, each start is a multiple of that.
template <u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED = true>
struct VectorAccesses {
    u64 start[ROWS];
};

// A striped arrangement of `count` items: in each row, neighbouring threads make neighbouring
// accesses, so that they coalesce.
template <u32 THREADS, u32 ROWS, u32 ACCESS_ITEMS>
struct StripedAccesses {
    u32 covered;  // The items that fill whole accesses. The caller must see to the rest.
    DEVICE explicit StripedAccesses(u32 count) : covered(count - count % ACCESS_ITEMS) {}

    DEVICE u32 offset(u32 row) const { return (row * THREADS + thread_index()) * ACCESS_ITEMS; }
    DEVICE bool has(u32 row) const { return offset(row) < covered; }

    // This thread's accesses, which it may make only if it has row 0. That row stands in for any
    // that it lacks, so that no load waits behind a branch.
    DEVICE VectorAccesses<ROWS, ACCESS_ITEMS> accesses(u64 first) const {
        VectorAccesses<ROWS, ACCESS_ITEMS> accesses;
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            accesses.start[row] = first + offset(has(row) ? row : 0);
        }
        return accesses;
    }
};

// ---- Loads
//
// `load(faults, source, accesses)` returns the items of the accesses, one access after another. It
// starts every load before it calls any function of the user's, so that the loads overlap.

template <class Source, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load_singly(const Faults& faults, const Source& source,
                        const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    return make_items<ROWS * ACCESS_ITEMS>([&](u32 i) {
        return source.at(faults, accesses.start[i / ACCESS_ITEMS] + i % ACCESS_ITEMS);
    });
}

template <class Source, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const Source& source,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    return load_singly(faults, source, accesses);
}

template <class T, u32 ALIGN, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults&, const Column<T, ALIGN>& column,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    constexpr u32 KNOWN = ALIGNED ? ALIGN : access_bytes(sizeof(T), ALIGN);
    Items<T, ROWS * ACCESS_ITEMS> items;
    UNROLL
    for (u32 row = 0; row < ROWS; row++) {
        load_vectorized<ACCESS_ITEMS * sizeof(T), KNOWN>(&items[row * ACCESS_ITEMS],
                                                         column.items + accesses.start[row]);
    }
    return items;
}

template <u32 BITS, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults&, const Packed<BITS>& packed,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    // The symbols of an access take WORDS words once they are shifted to the top of the first.
    // Before that, they may spill into one more.
    constexpr u32 WORDS = (ACCESS_ITEMS * BITS + 31) / 32;
    constexpr bool SPILLS =
        !ALIGNED || (ACCESS_ITEMS * BITS % 32 != 0 && 32 % (ACCESS_ITEMS * BITS) != 0);
    Items<u32, ROWS * ACCESS_ITEMS> symbols;
    UNROLL
    for (u32 row = 0; row < ROWS; row++) {
        u64 bit = accesses.start[row] * BITS;
        u32 words[WORDS + 1] = {};
        auto from_bit = [&](u32 word, u32 shift) {
            return u32((u64(words[word]) << 32 | words[word + 1]) << shift >> 32);
        };
        UNROLL
        for (u32 i = 0; i < WORDS + SPILLS; i++) words[i] = swap_bytes(packed.words[bit / 32 + i]);
        UNROLL
        for (u32 i = 0; i < WORDS; i++) words[i] = from_bit(i, bit % 32);
        UNROLL
        for (u32 i = 0; i < ACCESS_ITEMS; i++) {
            symbols[row * ACCESS_ITEMS + i] = from_bit(i * BITS / 32, i * BITS % 32) >> (32 - BITS);
        }
    }
    return symbols;
}

// Symbols of eight bits are bytes.
template <u32 ROWS, bool ALIGNED>
DEVICE auto load(const Faults&, const Packed<8>& packed,
                 const VectorAccesses<ROWS, 1, ALIGNED>& accesses) {
    const u8* bytes = reinterpret_cast<const u8*>(packed.words);
    return make_items<ROWS>([&](u32 row) -> u32 { return bytes[accesses.start[row]]; });
}

template <class Source, class Function, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const Map<Source, Function>& map,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    if constexpr (IS_WIDE<ItemOf<Source>>) {
        return load_singly(faults, map, accesses);
    } else {
        auto inputs = load(faults, map.source, accesses);
        return make_items<ROWS * ACCESS_ITEMS>(
            [&](u32 i) { return map.function(faults, inputs[i]); });
    }
}

template <u32 I, class T, u32 N>
DEVICE auto field_of_items(const Items<T, N>& items) {
    return make_items<N>([&](u32 i) { return field<I>(items[i]); });
}

template <u32 I, class Source, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const FieldOf<I, Source>& fields,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    return field_of_items<I>(load(faults, fields.source, accesses));
}

template <u32 N, class... T>
DEVICE auto zip_items(const Items<T, N>&... fields) {
    return make_items<N>([&](u32 i) { return record(fields[i]...); });
}

// Whether a source's items lie in memory, in their order.
template <class Source>
constexpr bool IS_STORED = false;
template <class T, u32 ALIGN>
constexpr bool IS_STORED<Column<T, ALIGN>> = true;
template <u32 BITS>
constexpr bool IS_STORED<Packed<BITS>> = true;

// Loads a stored source now. Any other gives nothing, and `finish_load` loads it.
struct NotLoaded {};
template <class Source, class Accesses>
DEVICE auto start_load_if_stored(const Faults& faults, const Source& source,
                                 const Accesses& accesses) {
    if constexpr (IS_STORED<Source>) {
        return load(faults, source, accesses);
    } else {
        return NotLoaded{};
    }
}
template <class Source, class Accesses, class Started>
DEVICE auto finish_load(const Faults& faults, const Source& source, const Accesses& accesses,
                        const Started& started) {
    if constexpr (IS_STORED<Source>) {
        return started;
    } else {
        return load(faults, source, accesses);
    }
}

// Calls `finish_load` for each part of a zip, and zips the items. It must not be a lambda, because
// NVRTC 12.0 expands the enclosing function's parameter packs wrongly in a variadic one.
template <u32... I, class... Parts, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED, class... Started>
DEVICE auto finish_loads(const Faults& faults, const ZipOf<Indices<I...>, Parts...>& zip,
                         const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses,
                         const Started&... started) {
    return zip_items<ROWS * ACCESS_ITEMS>(
        finish_load(faults, field<I>(zip.parts), accesses, started)...);
}

// The stored parts are loaded first. Another may have to wait for loads of its own, as a gather
// does, and the compiler moves no load ahead of a gather's check.
template <u32... I, class... Parts, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const ZipOf<Indices<I...>, Parts...>& zip,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    return finish_loads(faults, zip, accesses,
                        start_load_if_stored(faults, field<I>(zip.parts), accesses)...);
}

template <class Source, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const Window<Source>& window,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    VectorAccesses<ROWS, ACCESS_ITEMS, false> shifted;
    UNROLL
    for (u32 row = 0; row < ROWS; row++) shifted.start[row] = window.start + accesses.start[row];
    return load(faults, window.source, shifted);
}

template <class Source, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const Rev<Source>& rev,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    VectorAccesses<ROWS, ACCESS_ITEMS, false> mirrored;
    UNROLL
    for (u32 row = 0; row < ROWS; row++) {
        mirrored.start[row] = rev.len - ACCESS_ITEMS - accesses.start[row];
    }
    // The items of each access arrive in reverse order.
    auto backwards = load(faults, rev.source, mirrored);
    return make_items<ROWS * ACCESS_ITEMS>(
        [&](u32 i) { return backwards[i ^ (ACCESS_ITEMS - 1)]; });
}

// A position that is out of range raises a fault and reads item 0 instead, which keeps the loads
// free of branches. One check, of the greatest position, covers them all.
template <class Source, class Positions, u32 ROWS, u32 ACCESS_ITEMS, bool ALIGNED>
DEVICE auto load(const Faults& faults, const Gather<Checked<Source>, Positions>& gather,
                 const VectorAccesses<ROWS, ACCESS_ITEMS, ALIGNED>& accesses) {
    auto positions = load(faults, gather.positions, accesses);
    constexpr u32 COUNT = ROWS * ACCESS_ITEMS;
    auto greatest = positions[0];
    UNROLL
    for (u32 i = 1; i < COUNT; i++) greatest = max(greatest, positions[i]);
    if (!faults.in_range(greatest, gather.source.len)) {
        if (gather.source.len == 0) return Items<ItemOf<Source>, COUNT>{};
        UNROLL
        for (u32 i = 0; i < COUNT; i++)
            positions[i] = positions[i] < gather.source.len ? positions[i] : 0;
    }
    VectorAccesses<COUNT, 1> singles;
    UNROLL
    for (u32 i = 0; i < COUNT; i++) singles.start[i] = positions[i];
    return load(faults, gather.source.source, singles);
}

// ---- Stores
//
// `store(faults, sink, start, items)` puts N consecutive items. `start` is a multiple of N.

template <class Sink, class T, u32 N>
DEVICE void store(const Faults& faults, const Sink& sink, u64 start, const Items<T, N>& items) {
    UNROLL
    for (u32 i = 0; i < N; i++) sink.put(faults, start + i, items[i]);
}

template <class T, u32 ALIGN, u32 N>
DEVICE void store(const Faults&, const Column<T, ALIGN>& column, u64 start,
                  const Items<T, N>& items) {
    move_vectorized<N * sizeof(T), ALIGN>(column.items + start, &items);
}

template <class Function, class Sink, class T, u32 N>
DEVICE void store(const Faults& faults, const Mapped<Function, Sink>& mapped, u64 start,
                  const Items<T, N>& items) {
    if constexpr (IS_WIDE<decltype(mapped.function(faults, items[0]))>) {
        NO_UNROLL
        for (u32 i = 0; i < N; i++) mapped.put(faults, start + i, items[i]);
    } else {
        store(faults, mapped.sink, start,
              make_items<N>([&](u32 i) { return mapped.function(faults, items[i]); }));
    }
}

template <u32... I, class... Parts, class T, u32 N>
DEVICE void store(const Faults& faults, const ZipOf<Indices<I...>, Parts...>& zip, u64 start,
                  const Items<T, N>& items) {
    (store(faults, field<I>(zip.parts), start, field_of_items<I>(items)), ...);
}

// The sink's address, counted in items. Modulo WARP, that is how far it starts past a place from
// which a warp's stores would fill whole cache lines.
template <class Sink>
DEVICE u32 misalignment_of(const Sink&) {
    return 0;
}
template <class T, u32 ALIGN>
DEVICE u32 misalignment_of(const Column<T, ALIGN>& column) {
    return u32(u64(column.items)) / u32(sizeof(T));
}

// Whether a sink stores the items of an access with one instruction. If not, a striped arrangement
// of single items coalesces better.
template <class Sink>
constexpr bool TAKES_VECTOR_STORES = true;
template <class T, u32 ALIGN>
constexpr bool TAKES_VECTOR_STORES<Column<T, ALIGN>> = ALIGN == WIDEST_ACCESS_BYTES;
template <class Function, class Sink>
constexpr bool TAKES_VECTOR_STORES<Mapped<Function, Sink>> = TAKES_VECTOR_STORES<Sink>;
template <class Order, class... Parts>
constexpr bool TAKES_VECTOR_STORES<ZipOf<Order, Parts...>> =
    (true && ... && TAKES_VECTOR_STORES<Parts>);
