// A tile of key-value pairs in shared memory, and how to load and store one.
//
// The pairs stay in the slots that they are loaded into. What gets sorted is a 32-bit tag for each
// pair. Its high bits come from the key, and its low bits are the pair's slot index. Equal keys
// must end up in the order of their slots, so comparing neighbours is enough to check a stable
// sort.
#pragma once
#include "block/scan.cuh"
#include "sort/block/table.cuh"
#include "sort/keys/comparator.cuh"
#include "sort/keys/linear_binning.cuh"
#include "sort/keys/varying_bits.cuh"

// The low bits of a tag, which hold the index of a slot.
constexpr u32 INDEX_BITS = 14;
constexpr u32 INDEX_MASK = (1 << INDEX_BITS) - 1;
// This sorts after every real tag.
constexpr u32 MAX_TAG = ~0u;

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
// `Table` is a Zip of a table of keys and a table of values. `Offset` matters only to a kernel that
// uses `origins`.
template <class Table, class Order, u32 BLOCK_THREADS, u32 ITEMS_PER_THREAD, class Offset = u32>
struct SortTile {
    static constexpr u32 THREADS = BLOCK_THREADS;
    static constexpr u32 ITEMS = ITEMS_PER_THREAD;
    static constexpr u32 LEN = THREADS * ITEMS;
    static constexpr u32 WARPS = THREADS / WARP;
    static_assert(LEN + WARP <= INDEX_MASK && WARPS <= WARP && ITEMS % 2 == 1 && ITEMS < 32);

    // The tags that a thread of bucket_sort.cuh holds in registers. They are more than ITEMS, since
    // some lanes only hold copies, and at least 18, since they also bound the length of a bin.
    // Twice an odd number keeps the 8-byte accesses of neighbouring threads in different banks.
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
        Offset origins[LEN + 1];
        // The last WARP counters are for padding, one to a lane. Nothing reads what they count.
        u32 counters[LEN + WARP];
        u32 tags[LEN + BLOCKED_TAGS];
    };
    BlockScan<u32, THREADS> scan;
    // Where warps leave their parts of a reduction over the block.
    KeyRange<RadixKey> warp_ranges[WARPS];
    u32 warp_max_counts[WARPS];
    // What survey.cuh finds.
    VaryingBits<RadixKey> varying_bits[max(Comparator::WORDS, 1u)];
    u32 longest_match;
    u32 longest_in_every_warp;

    DEVICE Pairs pairs() { return table_in(Pairs{}, pair_bytes, LEN); }
    DEVICE Keys keys() { return table_in(Keys{}, pair_bytes, LEN); }
    template <class Index>
    DEVICE ItemOf<Keys> key(Index slot) {
        return keys().get(slot);
    }

    // The slot of the pair that has rank `rank` in the order that the tags are in.
    DEVICE u32 slot_of(i32 rank) const { return opaque(tags[rank] & INDEX_MASK); }

    // Zeroes at least the first `count` counters, and those for padding. A barrier must follow.
    DEVICE void clear_counters(u32 count) {
        constexpr u32 PER_STORE = WIDEST_ACCESS_BYTES / sizeof(u32);
        struct alignas(16) {
            u32 counters[PER_STORE];
        } zeros = {};
        NO_UNROLL
        for (u32 i = PER_STORE * thread_index(); i < count; i += PER_STORE * THREADS) {
            move_aligned<16>(counters + i, &zeros);
        }
        if (thread_index() < WARP) counters[LEN + thread_index()] = 0;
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

// The same for the first `slots.len` items of `from`, in order. Here a thread may copy the items of
// other lanes, so the warp must meet at a barrier after `wait_for_copies`.
template <class Table, u32 ITEMS>
DEVICE void start_load(const Table& to, const Table& from, const WarpStripedSlots<ITEMS>& slots) {
    constexpr u32 WARP_ITEMS = WarpStripedSlots<ITEMS>::WARP_ITEMS;
    u32 first = warp_index() * WARP_ITEMS;
    if (first + WARP_ITEMS <= slots.len && is_widely_aligned(from)) {
        return start_aligned_copy<WARP_ITEMS>(to.from(first), from.from(first));
    }
    u32 origins[ITEMS] = {};
    slots.for_each([&](u32 i) { origins[i] = slots.clamped(i); });
    start_gather(to, from, slots, origins);
}

// Writes the item in slot `slot_of(rank)` of a table in shared memory to place `rank` of `to`, for
// each rank below `len`.
template <u32 THREADS, class Table, class SlotOf>
DEVICE void store_tile(const Table& to, const Table& from, u32 len, SlotOf slot_of) {
    using Item = ItemOf<Table>;
    constexpr u32 BATCH = sizeof(Item) <= 16 ? 3 : 1;

    // Memory is slow to take part of a sector, so the items before the first whole cache line go
    // apart.
    u32 head = min((WARP - first_misalignment(to)) % WARP, len);
    if (thread_index() < head) to.set(thread_index(), from.get(slot_of(thread_index())));

    // Whole batches need no guards.
    i32 rank = head + thread_index();
    auto target = to.from(rank);
    NO_UNROLL
    for (; rank + (BATCH - 1) * THREADS < len; rank += BATCH * THREADS) {
        u32 slots[BATCH];
        Item items[BATCH];
        UNROLL
        for (u32 k = 0; k < BATCH; k++) slots[k] = slot_of(rank + i32(k * THREADS));
        UNROLL
        for (u32 k = 0; k < BATCH; k++) items[k] = from.get(slots[k]);
        UNROLL
        for (u32 k = 0; k < BATCH; k++) target.set(k * THREADS, items[k]);
        target = target.from(BATCH * THREADS);
    }
    NO_UNROLL
    for (; rank < i32(len); rank += THREADS) to.set(rank, from.get(slot_of(rank)));
}

// Writes the tile's first `len` pairs in the order of its tags.
template <class Tile>
DEVICE void store_sorted(const typename Tile::Pairs& to, Tile& tile, u32 len) {
    store_tile<Tile::THREADS>(to, tile.pairs(), len, [&](i32 rank) { return tile.slot_of(rank); });
}

// The range of a tile's radix keys. It contains one barrier, and before that reads only this
// thread's slots.
template <class Tile>
DEVICE KeyRange<typename Tile::RadixKey> key_range(Tile& tile, const typename Tile::Slots& slots,
                                                   const typename Tile::Comparator& comparator) {
    using RadixKey = typename Tile::RadixKey;
    RadixKey low = ~RadixKey(0);
    RadixKey high = 0;
    slots.for_each([&](u32 i) {
        RadixKey radix_key = comparator.radix_key(tile.key(slots[i]));
        low = min(low, radix_key);
        high = max(high, radix_key);
    });
    low = warp_min(low);
    high = warp_max(high);
    if (lane_index() == 0) tile.warp_ranges[warp_index()] = {low, high - low};
    sync_block();

    auto range = tile.warp_ranges[min(lane_index(), Tile::WARPS - 1)];
    low = warp_min(range.low);
    return {low, warp_max(range.high()) - low};
}
