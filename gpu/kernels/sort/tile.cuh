// A tile of key-value pairs in shared memory, and how to load and store one.
//
// The pairs stay in the slots that they are loaded into. What gets sorted is a 32-bit tag for each
// pair. Its high bits come from the key, and its low bits are the pair's slot index. No two tags
// are equal, and ties between keys are broken by the index. So any sort of the tags is stable, and
// comparing neighbours is enough to check one.
#pragma once
#include "block/scan.cuh"
#include "sort/comparator.cuh"
#include "sort/table.cuh"

// The low bits of a tag, which hold the index of a slot.
constexpr u32 INDEX_BITS = 14;
constexpr u32 INDEX_MASK = (1 << INDEX_BITS) - 1;
// This sorts after every real tag.
constexpr u32 MAX_TAG = ~0u;

DEVICE u32 bit_width(u32 bits) { return 32 - leading_zeros(bits); }
DEVICE u32 bit_width(u64 bits) { return 64 - leading_zeros(bits); }
DEVICE constexpr u32 floor_log2(u32 number) { return number == 1 ? 0 : 1 + floor_log2(number / 2); }

// This thread's slots in a tile of `len` items, in a warp-striped arrangement: each warp has
// WARP_ITEMS consecutive slots, and item i of a thread is `i * WARP` slots after its first.
//
// The last warp that has items fills its other slots with padding, which repeats the tile's last
// item. A thread thus has either all of its ITEMS or none, and its loops need one guard in all.
template <u32 ITEMS>
struct WarpStripedSlots {
    static constexpr u32 WARP_ITEMS = ITEMS * WARP;
    u32 len;
    i32 first;  // It is signed so that the compiler can fold `i * WARP` into an address.

    DEVICE explicit WarpStripedSlots(u32 len)
        : len(len), first(opaque(warp_index() * WARP_ITEMS + lane_index())) {}

    DEVICE i32 operator[](u32 i) const { return first + i32(i * WARP); }
    // The slot, or that of the tile's last item if it is padding.
    DEVICE u32 clamped(u32 i) const { return min(first + i * WARP, len - 1); }
    DEVICE bool is_padding(u32 i) const { return i32(i * WARP) >= i32(len - first); }
    DEVICE u32 padded_len() const { return (len + WARP_ITEMS - 1) / WARP_ITEMS * WARP_ITEMS; }
    DEVICE bool warp_has_items() const { return warp_index() * WARP_ITEMS < len; }

    // Calls `visit(i)` for each of this thread's items, padding included.
    template <class Visit>
    DEVICE void for_each(Visit visit) const {
        if (!warp_has_items()) return;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) visit(i);
    }
};

// The shared memory of a tile, and the shape that the block-level parts read from it.
//
// `Table` is a Zip of a table of keys and a table of values. MAX_BINS is the most bins that
// block_rank.cuh is asked for. `Offset` matters only to a kernel that uses `origins`.
template <class Table, class Order, u32 BLOCK_THREADS, u32 ITEMS_PER_THREAD, u32 MAX_BINS,
          class Offset = u32>
struct SortTile {
    static constexpr u32 THREADS = BLOCK_THREADS;
    static constexpr u32 ITEMS = ITEMS_PER_THREAD;
    static constexpr u32 BINS = MAX_BINS;
    static constexpr u32 LEN = THREADS * ITEMS;
    static constexpr u32 WARPS = THREADS / WARP;
    static_assert(LEN <= INDEX_MASK && BINS <= THREADS && WARPS <= WARP);

    // block_rank.cuh gives each bin a counter for each warp, and one for padding. An odd number
    // keeps the threads that scan neighbouring bins in different banks.
    static constexpr u32 COUNTERS_PER_BIN = (WARPS + 1) | 1;
    // The bucket sort takes a counter for each slot.
    static constexpr u32 MAX_COUNTERS = max(LEN, (BINS * COUNTERS_PER_BIN));
    static constexpr u32 COUNTERS_PER_STORE = WIDEST_ACCESS_BYTES / sizeof(u32);
    // The tags that a thread of block_bucket_sort.cuh holds in registers. They are more than ITEMS,
    // since some lanes only hold copies, and at least 18, since they also bound the length of a
    // bin. Twice an odd number keeps the 8-byte accesses of neighbouring threads in different
    // banks.
    static constexpr u32 BLOCKED_TAGS = ITEMS <= 15 ? 18 : (ITEMS + 4) / 4 * 4 + 2;

    using Pairs = Table;
    using Keys = Plain<decltype(field<0>(Pairs{}.parts))>;
    using Comparator = KeyComparator<Order, ItemOf<Keys>>;
    using RadixKey = typename Comparator::RadixKey;
    using Slots = WarpStripedSlots<ITEMS>;
    // One number for each of a thread's slots.
    using PerSlot = u32[ITEMS];

    // The extra bytes keep the array from being empty when the pairs have no size.
    alignas(16) u8 pair_bytes[LEN * ITEM_BYTES<Pairs> + 16];
    // A tile needs these one after another, so a barrier must pass between their uses.
    union alignas(16) {
        Offset origins[LEN];
        u32 counters[MAX_COUNTERS + COUNTERS_PER_STORE - 1];
        u32 tags[LEN + BLOCKED_TAGS];
    };
    BlockScan<u32, THREADS> scan;
    // Where warps leave their parts of a reduction over the block.
    RadixKey warp_lows[WARPS];
    RadixKey warp_highs[WARPS];
    u32 warp_varying_bits[WARPS];
    u32 longest_bin;

    DEVICE Pairs pairs() { return table_in(Pairs{}, pair_bytes, LEN); }
    DEVICE Keys keys() { return table_in(Keys{}, pair_bytes, LEN); }
    template <class Index>
    DEVICE ItemOf<Keys> key(Index slot) {
        return keys().get(slot);
    }

    // The slot of the pair that has rank `rank` in the order that the tags are in.
    DEVICE u32 slot_of(i32 rank) const { return opaque(tags[rank] & INDEX_MASK); }

    // Zeroes the first `count` counters, and up to three more. A barrier must follow.
    DEVICE void clear_counters(u32 count) {
        struct alignas(16) {
            u32 counters[COUNTERS_PER_STORE];
        } zeros = {};
        NO_UNROLL
        for (u32 i = COUNTERS_PER_STORE * thread_index(); i < count;
             i += COUNTERS_PER_STORE * THREADS) {
            move_aligned<16>(counters + i, &zeros);
        }
    }

    // Makes the first `len` tags list the slots in order. It ends with a barrier.
    DEVICE void set_identity_order(u32 len) {
        NO_UNROLL
        for (u32 i = thread_index(); i < len; i += THREADS) tags[i] = i;
        sync_block();
    }
};

// Starts to load item `origins[i]` of a table in global memory into this thread's slot i of a table
// in shared memory. The thread must call `wait_for_copies` before anything reads the slots.
template <class Table, u32 ITEMS, class Origins>
DEVICE void start_gather(const Table& to, const Table& from, const WarpStripedSlots<ITEMS>& slots,
                         const Origins& origins) {
    if (!slots.warp_has_items()) return;
    // The asynchronous copies go first, so that they are in flight during the others.
    gather_columns<true>(to, slots.first, from, origins);
    gather_columns<false>(to, slots.first, from, origins);
}

// The same for the first `slots.len` items of `from`, in order.
template <class Table, u32 ITEMS>
DEVICE void start_load(const Table& to, const Table& from, const WarpStripedSlots<ITEMS>& slots) {
    u32 origins[ITEMS] = {};
    slots.for_each([&](u32 i) { origins[i] = slots.clamped(i); });
    start_gather(to, from, slots, origins);
}

// Writes the pair in slot `slot_of(rank)` to place `rank` of `to`, for each rank below `len`.
template <class Tile, class SlotOf>
DEVICE void store_tile(Tile& tile, u32 len, const typename Tile::Pairs& to, SlotOf slot_of) {
    using Pair = ItemOf<typename Tile::Pairs>;
    constexpr u32 THREADS = Tile::THREADS;
    constexpr u32 BATCH = sizeof(Pair) <= 16 ? 4 : 1;

    // Memory is slow to take part of a sector, so the threads are shifted until each warp's stores
    // start on a cache line. A negative rank wraps round to a huge one, which the guards skip.
    NO_UNROLL
    for (i32 first = thread_index() - first_misalignment(to); first < i32(len);
         first += BATCH * THREADS) {
        Pair pairs[BATCH];
        u32 slots[BATCH];
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            slots[k] = first + k * THREADS < len ? slot_of(first + i32(k * THREADS)) : 0;
        }
        UNROLL
        for (u32 k = 0; k < BATCH; k++) pairs[k] = tile.pairs().get(slots[k]);
        auto target = to.from(first);
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            if (first + k * THREADS < len) target.set(k * THREADS, pairs[k]);
        }
    }
}
