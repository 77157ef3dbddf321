// The first launch of a scatter-reduce into a few places, under any operator. It uses no atomics,
// and keeps the items of a place in order. Each block takes an equal share of consecutive items,
// and leaves a total for each place, which scatter_reduce_totals.cuh combines.
//
// A block goes through its share in tiles. Each warp has consecutive items of a tile, and a slot of
// its own for each place. The tiles are combined pairwise, so that the rounding error of a float
// sum grows only with the logarithm of the length.
//
// Preamble: the types of the arguments (Source zips the items, their positions and whether to keep
// them); THREADS; BLOCKS (per multiprocessor); ROWS, the items that a thread loads at once; SLOTS,
// the most places; and TILE.
#include "scatter/partial_total.cuh"
#include "thread/bit_width.cuh"
#include "thread/vector_access.cuh"
#include "warp/shuffle.cuh"

using Entry = ItemOf<Source>;
using T = Plain<decltype(field<0>(Entry{}))>;
using Position = Wrapping<Plain<decltype(field<1>(Entry{}))>>;
using Partial = PartialTotal<T>;
constexpr u32 WARPS = THREADS / WARP;

struct Args {
    Faults faults;
    Source source;
    Op op;
    Len len;
    Partial* totals;  // As `[place][block]`.
    // As `[level][block][place]`. If bit k of the number of tiles so far is set, level k has the
    // total of 2^k of them.
    Partial* earlier_tiles;
    u64 places;
};
struct WarpSlots {
    Items<T, SLOTS> totals;
    bool any[SLOTS];
};
struct Shared {
    WarpSlots slots[WARPS];
};

// The lanes that have the same place as this one, among those that have an item.
DEVICE LaneMask peers_of(u32 place, bool has_item, u32 places) {
    // The time of `match_any` grows with the number of places, and that of ballots with its bits.
    constexpr u32 MOST_MATCHED_PLACES = 12;
    LaneMask peers = ballot(has_item);
    if (places <= MOST_MATCHED_PLACES) {
        peers &= match_any(has_item ? place : 0);
    } else {
        NO_UNROLL
        for (u32 bit = 1; bit < places; bit *= 2) {
            LaneMask set = ballot(place & bit);
            peers &= place & bit ? set : ~set;
        }
    }
    return has_item ? peers : 0;
}

// Adds up to one item a lane to the warp's slots. The lanes of each place form a list, which they
// scan by pointer jumping (Wyllie, "The Complexity of Parallel Computations"). The last of each
// then has their total.
template <class Combine>
DEVICE void add_lanes(WarpSlots& slots, T item, u32 place, LaneMask peers, Combine combine) {
    u32 lane = lane_index();
    LaneMask below = peers & lanes_below();
    u32 rank = count_ones(below);
    u32 previous = WARP - 1 - leading_zeros(below | 1);
    u32 most_rank = warp_max(rank);
    NO_UNROLL
    for (u32 distance = 1; distance <= most_rank; distance *= 2) {
        T earlier = shuffle_item(item, previous);
        previous = shuffle(previous, previous);
        if (rank >= distance) item = combine(earlier, item);
    }
    if (peers >> lane == 1) {
        Column<T, WIDEST_ACCESS_BYTES> totals = {slots.totals.at};
        totals.set(place, slots.any[place] ? combine(totals.get(place), item) : item);
        slots.any[place] = true;
    }
    sync_warp();
}

// Adds the `count` items from position `first` on to the warp's slots.
template <class Combine>
DEVICE void add_items(const Args& args, WarpSlots& slots, u64 first, u32 count, Combine combine) {
    Position greatest_position = 0;
    NO_UNROLL
    for (u32 done = 0; done < count; done += ROWS * WARP) {
        auto offset_of = [&](u32 row) { return done + row * WARP + lane_index(); };
        VectorAccesses<ROWS, 1> accesses;
        UNROLL
        for (u32 row = 0; row < ROWS; row++)
            accesses.start[row] = first + min(offset_of(row), count - 1);
        auto entries = load(args.faults, args.source, accesses);
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            Position position = field<1>(entries[row]);
            bool is_kept = offset_of(row) < count && field<2>(entries[row]);
            if (is_kept) greatest_position = max(greatest_position, position);
            LaneMask peers = peers_of(position, is_kept && position < args.places, args.places);
            add_lanes(slots, field<0>(entries[row]), position, peers, combine);
        }
    }
    args.faults.in_range(greatest_position, args.places);
}

// Takes a place's total of tile number `tile` out of the warps' slots, and joins it to the earlier
// tiles, as a binary counter carries. After the last tile it joins them all.
template <class Combine>
DEVICE void end_tile(const Args& args, Shared& shared, u32 place, u32 tile, bool is_last,
                     Combine combine) {
    Partial partial = {};
    NO_UNROLL
    for (WarpSlots& slots : shared.slots) {
        if (slots.any[place]) partial = partial.then({slots.totals[place], true}, combine);
        slots.any[place] = false;
    }
    auto earlier = [&](u32 level) -> Partial& {
        return args
            .earlier_tiles[(u64(level) * block_count() + block_index()) * args.places + place];
    };
    u32 levels = is_last ? bit_width(tile) : trailing_zeros(~tile);
    NO_UNROLL
    for (u32 level = 0; level < levels; level++) {
        if (tile >> level & 1) partial = earlier(level).then(partial, combine);
    }
    (is_last ? args.totals[u64(place) * block_count() + block_index()] : earlier(levels)) = partial;
}

KERNEL(scatter_reduce_ordered, Args, Shared, THREADS, BLOCKS) {
    auto combine = [&](const T& left, const T& right) -> T {
        return args.op(args.faults, left, right);
    };
    WarpSlots& slots = shared.slots[warp_index()];
    for (u32 place = lane_index(); place < args.places; place += WARP) slots.any[place] = false;
    sync_warp();

    // A share is a whole number of items for each thread.
    u64 len = args.len.get(args.faults);
    u64 threads = u64(block_count()) * THREADS;
    u64 share_len = (len + threads - 1) / threads * THREADS;
    u64 first = min(block_index() * share_len, len);
    u64 end = min(first + share_len, len);

    NO_UNROLL
    for (u32 tile = 0;; tile++, first += TILE) {
        u32 tile_len = min<u64>(end - first, TILE);
        u32 warp_len = (tile_len + THREADS - 1) / THREADS * WARP;
        u32 before = min(warp_index() * warp_len, tile_len);
        add_items(args, slots, first + before, min(warp_len, tile_len - before), combine);
        sync_block();

        bool is_last = first + tile_len == end;
        NO_UNROLL
        for (u32 place = thread_index(); place < args.places; place += THREADS) {
            end_tile(args, shared, place, tile, is_last, combine);
        }
        if (is_last) return;
        sync_block();
    }
}
