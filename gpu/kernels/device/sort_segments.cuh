// Sorts the segments that fit in a tile, and lists the longer ones for sort_levels.cuh.
//
// The blocks take equal shares of the items and the segments together, so a stretch of empty
// segments is shared out too. A block fills one tile after another with as many whole segments as
// fit, and one block sort orders all of those at once.
//
// Preamble: Pairs, a Zip of the table of keys and the table of values; Order; Offsets; Offset,
// which holds any position in the input; THREADS; ITEMS per thread; BLOCKS, which should fit on a
// multiprocessor together; and SHARED_BUDGET, the shared memory that the host has allowed for each.
#include "sort/block/sort.cuh"
#include "sort/levels/extent.cuh"
#include "warp/search.cuh"

using Tile = SortTile<Pairs, Order, THREADS, ITEMS>;
using Extent = ExtentOf<Offset>;

// How much the list of long segments holds. It starts at zero.
struct LongSegments {
    u32 count;
    u64 items;
};

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Offsets offsets;
    u64 segments;
    u64 share_len;
    // These are null if no segment is longer than a tile.
    Extent* long_segments;
    LongSegments* listed;
};

// The place where a segment starts.
struct Boundary {
    u64 segment;
    u64 position;
};

struct Shared {
    Tile tile;
    TileSegments<Tile> segments;
    Boundary share[2];  // The start and the end of what is left of this block's share.
    Boundary tile_end;
};
static_assert(sizeof(Shared) <= SHARED_BUDGET);

DEVICE Boundary boundary_of(const Args& args, u64 segment) {
    return {segment, u64(args.offsets.at(args.faults, segment))};
}

// Flags the heads of the whole segments that fit in the `len` items from `start`, and sets
// `tile_end` to where they end. It ends with a barrier.
DEVICE void flag_segments(const Args& args, Shared& shared, Boundary start, u32 len) {
    constexpr u32 BATCH = 2;
    u64 last = shared.share[1].segment;
    bool all_fit = true;
    NO_UNROLL
    for (u64 first = start.segment; all_fit; first += BATCH * THREADS) {
        bool found_the_end = false;
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            u64 segment = first + k * THREADS + thread_index();
            u64 head = boundary_of(args, min(segment, last)).position - start.position;
            u64 end = boundary_of(args, min(segment + 1, last)).position - start.position;
            if (segment < last && end <= len) {
                if (head < end) shared.segments.flag(head);
            } else if (segment <= last && head <= len) {
                shared.tile_end = {segment, start.position + head};
                found_the_end = true;
            }
        }
        all_fit = !sync_block_any(found_the_end);
    }
}

// Gives a long segment the next free range of the alternate buffer, and returns where it ends.
DEVICE Boundary list_long_segment(const Args& args, Boundary start) {
    Boundary end = boundary_of(args, start.segment + 1);
    u64 len = end.position - start.position;
    i64 shift = start.position - atomic_add(&args.listed->items, len);
    u32 index = atomic_add(&args.listed->count, 1u);
    args.long_segments[index] = {Offset(start.position), Offset(len), shift};
    return end;
}

KERNEL(sort_segments, Args, Shared, THREADS, BLOCKS) {
    Tile& tile = shared.tile;

    // Two warps search for the two ends of the share.
    NO_UNROLL
    for (u32 end = warp_index(); end < 2; end += Tile::WARPS) {
        u64 work = (block_index() + end) * args.share_len;
        u64 segment =
            segment_of(args.faults, WorkBefore<Offsets>{args.offsets}, args.segments + 1, work);
        if (lane_index() == 0) shared.share[end] = boundary_of(args, segment);
    }
    sync_block();

    const Boundary& start = shared.share[0];
    NO_UNROLL
    while (start.position < shared.share[1].position) {
        // Load as much as fits, and meanwhile find how much of that is whole segments.
        Tile::Slots loaded(min<u64>(Tile::LEN, shared.share[1].position - start.position));
        start_load(tile.pairs(), args.pairs.from(start.position), loaded);
        prepare_block_sort(tile);
        shared.segments.clear();
        sync_block();
        flag_segments(args, shared, start, loaded.len);
        u32 len = shared.tile_end.position - start.position;
        shared.segments.index(len);
        wait_for_copies();
        sync_block();

        // Sort and store those. If there are none, the next segment is a long one.
        if (len > 0) {
            block_sort(tile, Tile::Slots(len), {args.faults, args.order}, shared.segments);
            store_sorted(args.pairs.from(start.position), tile, len);
            sync_block();
        }
        if (thread_index() == 0) {
            shared.share[0] = len > 0 ? shared.tile_end : list_long_segment(args, shared.tile_end);
        }
        sync_block();
    }
}
