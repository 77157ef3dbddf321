// What every part of the sort shares. A tile of pairs is copied to shared memory and stays put.
// What gets sorted is one word for each: some bits of its key over its index in the tile. Words
// differ, so sorting them is stable, and whether they are sorted is easy to check.
//
// Preamble: Pairs, the tables of keys and of values; Order; THREADS, ITEMS a thread and BLOCKS a
// processor; and BINS, the most ways that one step divides items, a power of two up to 2 * THREADS.
#pragma once
#include "block/scan.cuh"

constexpr u32 TILE = THREADS * ITEMS, WARPS = THREADS / WARP;
constexpr u32 INDEX_BITS = 14, INDEX_MASK = (1 << INDEX_BITS) - 1, COARSE_BITS = 32 - INDEX_BITS;
static_assert(TILE <= INDEX_MASK && BINS <= 2 * THREADS && WARPS <= WARP);

using Keys = Plain<decltype(field<0>(Pairs{}.parts))>;
using Key = Keys::Item;

// A key's rank is the start of its string. It is exact if that is all of the string.
constexpr bool RANKED = Order::BYTES > 0, EXACT = RANKED && Order::BYTES <= 8;
using Rank = Choose<Order::BYTES <= 4, u32, u64>;
constexpr u32 RANK_BITS = 8 * sizeof(Rank);

// The least that is enough to compare a key by.
using Probe = Choose<EXACT, Rank, Key>;

struct Judge {
    const Faults& faults;
    const Order& order;

    DEVICE Rank rank(const Key& key) const { return order.window(faults, key, 0) >> (EXACT ? 64 - 8 * Order::BYTES : 0); }
    template <class K> DEVICE auto probe(const K& key) const {
        if constexpr (EXACT && SAME<K, Key>) return rank(key);
        else return key;
    }
    template <class P> DEVICE bool less(const P& a, const P& b) const {
        if constexpr (EXACT && SAME<P, Probe>) return a < b;
        else return order.less(faults, a, b);
    }
};

// How many neighbouring words one thread sorts in registers. Odd, so that lanes hit different banks.
constexpr u32 STRETCH = 15;

struct TileMemory {
    Pairs::Room<TILE> pairs;
    union {
        u32 words[TILE + STRETCH];
        u32 counts[TILE > BINS ? TILE : BINS];
        u32 warp_counts[WARPS][BINS / 2];  // Two 16-bit counts each.
    };
    BlockScan<u32, THREADS> scan;
    Rank lows[WARPS], highs[WARPS];
};

// The index of this thread's item `i`. A warp has one stretch of the tile, and takes it row by row.
DEVICE u32 slot(u32 i) { return (warp_index() * ITEMS + i) * WARP + lane_index(); }
DEVICE bool warp_has_items(u32 len) { return warp_index() * ITEMS * WARP < len; }

DEVICE u32 bit_width(u32 bits) { return 32 - leading_zeros(bits); }
DEVICE u32 bit_width(u64 bits) { return 64 - leading_zeros(bits); }

DEVICE u64 warp_max(u64 value) {
    u32 high = warp_max(u32(value >> 32));
    return u64(high) << 32 | warp_max(value >> 32 == high ? u32(value) : 0u);
}

struct Bounds { Rank low, high; };

// The least and the greatest rank in a tile. It holds one barrier.
DEVICE Bounds bounds_of(const Judge& judge, const Keys& keys, u32 len, TileMemory& memory) {
    Rank low = ~Rank(0), high = 0;
    if (warp_has_items(len)) {
        UNROLL for (u32 i = 0; i < ITEMS; i++) {
            Rank rank = judge.rank(keys.get(lesser(slot(i), len - 1)));
            low = lesser(low, rank), high = greater(high, rank);
        }
    }
    low = ~warp_max(~low), high = warp_max(high);
    if (lane_index() == 0) memory.lows[warp_index()] = low, memory.highs[warp_index()] = high;
    sync_block();
    u32 warp = lesser(lane_index(), WARPS - 1);
    return {~warp_max(~memory.lows[warp]), warp_max(memory.highs[warp])};
}

// Makes the words list the tile in the order that it has.
DEVICE void keep_order(u32 len, TileMemory& memory) {
    for (u32 i = thread_index(); i < len; i += THREADS) memory.words[i] = i;
    sync_block();
}

// Writes the pair that word `i` names to `place(i, word)` of `to`.
template <class Place> DEVICE void write_out(const Pairs& tile, u32 len, const TileMemory& memory, const Pairs& to, Place place) {
    constexpr u32 BATCH = sizeof(Pairs::Item) <= 16 ? 3 : 1;
    NO_UNROLL for (u32 first = thread_index(); first < len; first += BATCH * THREADS) {
        Pairs::Item pairs[BATCH];
        decltype(place(0, 0)) places[BATCH];
        UNROLL for (u32 k = 0; k < BATCH; k++) {
            u32 i = lesser(first + k * THREADS, len - 1), word = memory.words[i];
            pairs[k] = tile.get(word & INDEX_MASK), places[k] = place(i, word);
        }
        UNROLL for (u32 k = 0; k < BATCH; k++)
            if (first + k * THREADS < len) to.set(places[k], pairs[k]);
    }
}
