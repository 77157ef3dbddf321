// What every part of the sort shares. A tile of pairs is copied to shared memory and stays put.
// What gets sorted is one word for each: some bits of its key over its index in the tile. Words
// differ, so sorting them is stable, and whether they are sorted is easy to check.
//
// Preamble: Pairs, the tables of keys and of values; Order; Offset, which holds any position in the
// input; THREADS, ITEMS a thread and BLOCKS a multiprocessor; and BINS, the most ways that one step
// divides items.
#pragma once
#include "block/scan.cuh"

constexpr u32 TILE = THREADS * ITEMS, WARPS = THREADS / WARP;
constexpr u32 INDEX_BITS = 14, INDEX_MASK = (1 << INDEX_BITS) - 1;
static_assert(TILE <= INDEX_MASK && BINS <= THREADS && WARPS <= WARP);

using Keys = Plain<decltype(field<0>(Pairs{}.parts))>;
using Key = Keys::Item;

// A key's rank is the start of its string. It is exact if that is all of the string.
constexpr bool RANKED = Order::BYTES > 0, EXACT = RANKED && Order::BYTES <= 8;
using Rank = Choose<Order::BYTES <= 4, u32, u64>;
constexpr u32 RANK_BITS = 8 * sizeof(Rank);
constexpr Rank TOP_RANK = ~Rank(0) >> (EXACT ? RANK_BITS - 8 * Order::BYTES : 0);

// The least that is enough to compare a key by.
using Probe = Choose<EXACT, Rank, Key>;

struct Judge {
    const Faults& faults;
    const Order& order;

    template <class K>
    DEVICE Rank rank(const K& key) const {
        return order.window(faults, key, 0) >> (EXACT ? 64 - 8 * Order::BYTES : 0);
    }
    template <class K>
    DEVICE auto probe(const K& key) const {
        if constexpr (EXACT && SAME<K, Key>) {
            return rank(key);
        } else {
            return key;
        }
    }
    template <class P>
    DEVICE bool less(const P& a, const P& b) const {
        if constexpr (EXACT && SAME<P, Probe>) {
            return a < b;
        } else {
            return order.less(faults, a, b);
        }
    }
};

// How many neighbouring words one thread sorts in registers. Pairs of them hit different banks.
constexpr u32 STRETCH = ITEMS <= 15 ? 18 : (ITEMS + 4) / 4 * 4 + 2;
// The counters of one bin in a stable deal: one for each warp, and one for padding. It is odd.
constexpr u32 STRIDE = (WARPS + 1) | 1;

struct TileMemory {
    alignas(16) u8 room[TILE * Pairs::BYTES + 16];
    union alignas(16) {
        u32 words[TILE + STRETCH];
        u32 counts[(TILE > BINS * STRIDE ? TILE : BINS * STRIDE) + 3];
        Offset origins[TILE];
    };
    BlockScan<u32, THREADS> scan;
    Rank lows[WARPS], highs[WARPS];
    u32 bits_needed[WARPS], fullest;

    DEVICE Pairs pairs() { return Pairs::in(room, TILE); }
    DEVICE Keys keys() { return Keys::in(room, TILE); }
    DEVICE u32 index(i32 i) const { return opaque(words[i] & INDEX_MASK); }

    DEVICE void clear_counts(u32 count) {
        struct alignas(16) {
            u32 words[4];
        } zeros = {};
        NO_UNROLL
        for (u32 i = 4 * thread_index(); i < count; i += 4 * THREADS) {
            move_aligned<16>(counts + i, &zeros);
        }
    }
};

// Where this thread's items are in a tile. A warp has one share of it, and takes that row by row.
// The last warp that has items pads its share with copies of the last, so that it needs few guards.
struct Slots {
    static constexpr u32 SHARE = ITEMS * WARP;
    u32 len;
    i32 first;  // Signed, so that the compiler folds a row's offset into an address.

    DEVICE explicit Slots(u32 len) : len(len), first(opaque(warp_index() * SHARE + lane_index())) {}
    DEVICE i32 operator[](u32 i) const { return first + i32(i * WARP); }
    DEVICE u32 real(u32 i) const { return min(first + i * WARP, len - 1); }
    DEVICE bool is_padding(u32 i) const { return i32(i * WARP) >= i32(len - first); }
    DEVICE u32 padded_len() const { return (len + SHARE - 1) / SHARE * SHARE; }
    DEVICE bool any() const { return warp_index() * SHARE < len; }

    template <class Visit>
    DEVICE void each(Visit visit) const {
        if (!any()) return;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) visit(i);
    }
};

// Starts to load item `origins[i]` of a table into slot i of a tile.
template <class Table, class Origins>
DEVICE void fetch(const Table& tile, const Table& table, const Slots& slots,
                  const Origins& origins) {
    if (!slots.any()) return;
    tile.template fetch<true>(slots.first, table, origins);
    tile.template fetch<false>(slots.first, table, origins);
}

template <class Table>
DEVICE void fetch_in_order(const Table& tile, const Table& table, const Slots& slots) {
    u32 origins[ITEMS] = {};
    slots.each([&](u32 i) { origins[i] = slots.real(i); });
    fetch(tile, table, slots, origins);
}

DEVICE u32 bit_width(u32 bits) { return 32 - leading_zeros(bits); }
DEVICE u32 bit_width(u64 bits) { return 64 - leading_zeros(bits); }
DEVICE constexpr u32 log2_of(u32 number) { return number == 1 ? 0 : 1 + log2_of(number / 2); }

// Makes the words list the tile in the order that it has.
DEVICE void keep_order(u32 len, TileMemory& memory) {
    NO_UNROLL
    for (u32 i = thread_index(); i < len; i += THREADS) memory.words[i] = i;
    sync_block();
}

// Writes pair `index(i)` of the tile to place `i` of `to`. A warp's stores start on a line, because
// memory is slow to take part of a sector.
template <class Index>
DEVICE void write_out(const Pairs& tile, u32 len, const Pairs& to, Index index) {
    constexpr u32 BATCH = sizeof(Pairs::Item) <= 16 ? 4 : 1;
    NO_UNROLL
    for (i32 first = thread_index() - to.misalignment(); first < i32(len);
         first += BATCH * THREADS) {
        Pairs::Item pairs[BATCH];
        u32 indices[BATCH];
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            indices[k] = first + k * THREADS < len ? index(first + i32(k * THREADS)) : 0;
        }
        UNROLL
        for (u32 k = 0; k < BATCH; k++) pairs[k] = tile.get(indices[k]);
        Pairs row = to.from(first);
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            if (first + k * THREADS < len) row.set(k * THREADS, pairs[k]);
        }
    }
}
