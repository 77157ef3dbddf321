// Sorts many segments that each fit in a tile.
//
// The input is cut into equal shares, one for each block, and a block takes the segments that end
// in its share or at the end of it. It fills one tile after another with as many whole segments as
// fit. In the tile, each key gets the number of its segment as a first field, so one block sort
// orders all of the tile's segments at once. The numbers never go to global memory.
//
// Preamble: those of sort_tile.cuh; Offsets; and BLOCKS, which should fit on a multiprocessor
// together. The table of keys in Pairs is a Zip of a column of numbers, which has no address, and
// the real keys.
#include "sort/block_sort.cuh"
#include "thread/bits.cuh"
#include "warp/search.cuh"

using Tile = SortTile<Pairs, Order, THREADS, ITEMS, BINS>;

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Offsets offsets;
    Packed<1> heads;  // A head flag for each item.
    u64 segments;
    u64 len;
    u64 share_len;
};

struct Shared {
    Tile tile;
    BlockScan<u32, THREADS> scan;
    // `store_tile` writes every column, so the segment numbers need somewhere to go.
    u16 discarded_numbers[Tile::LEN];
};
static_assert(sizeof(Shared) <= SHARED_BUDGET);

// Where a block's work starts, which is at the head of the segment that holds the first item of its
// share.
DEVICE u64 start_of_block(const Args& args, u64 block) {
    u64 share_start = block * args.share_len;
    if (share_start >= args.len) return args.len;
    return args.offsets.at(args.faults,
                           segment_of(args.faults, args.offsets, args.segments, share_start));
}

// Gives a segment number to each slot of a tile that starts at item `start`, where the block has
// `rest` items left. It returns how many of the tile's items make whole segments, and contains one
// barrier.
DEVICE u32 number_segments(const Packed<1>& heads, u64 start, u64 rest, u16* numbers,
                           BlockScan<u32, THREADS>& scan) {
    // The items are in a blocked arrangement here. Bit `31 - i` of `tails` says whether a segment
    // ends with this thread's item i, which is so if the next item is a head.
    static_assert(ITEMS < 32);
    u32 first = thread_index() * ITEMS;
    u32 tails = first + 1 < rest ? bits_from(heads, start + first + 1) & ~(~0u >> ITEMS) : 0;

    // One scan does two jobs. Its low half sums the segments that have ended, and its high half
    // takes the greatest length up to the end of a segment.
    constexpr u32 LEN_SHIFT = 16;
    constexpr u32 COUNT_MASK = (1 << LEN_SHIFT) - 1;
    u32 len_to_last_tail = tails == 0 ? 0 : first + 32 - trailing_zeros(tails);
    auto scanned = scan.scan(len_to_last_tail << LEN_SHIFT | count_ones(tails),
                             [](u32 a, u32 b) { return max(a, b) + (min(a, b) & COUNT_MASK); });

    u32 number = thread_index() == 0 ? 0 : scanned.before & COUNT_MASK;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        numbers[first + i] = u16(number);
        number += tails >> (31 - i) & 1;
    }
    return rest <= Tile::LEN ? u32(rest) : scanned.total >> LEN_SHIFT;
}

KERNEL(segmented_sort, Args, Shared, THREADS, BLOCKS) {
    auto numbers_of = [](Pairs& pairs) -> auto& { return field<0>(field<0>(pairs.parts).parts); };
    auto keys_of = [](Pairs& pairs) -> auto& { return field<1>(field<0>(pairs.parts).parts); };
    auto values_of = [](Pairs& pairs) -> auto& { return field<1>(pairs.parts); };
    Tile& tile = shared.tile;

    u64 start = start_of_block(args, block_index());
    u64 end = start_of_block(args, block_index() + 1);
    while (start < end) {
        Pairs in_global = args.pairs.from(start);
        Pairs in_shared = tile.pairs();
        numbers_of(in_global).items = shared.discarded_numbers;

        // Load as much as fits, and meanwhile find how much of that is whole segments.
        Tile::Slots loaded(min<u64>(Tile::LEN, end - start));
        start_load(values_of(in_shared), values_of(in_global), loaded);
        start_load(keys_of(in_shared), keys_of(in_global), loaded);
        prepare_block_sort(tile);
        u32 len = number_segments(args.heads, start, end - start, numbers_of(in_shared).items,
                                  shared.scan);
        wait_for_copies();
        sync_block();

        // Sort.
        block_sort(tile, Tile::Slots(len), {args.faults, args.order});

        // Store.
        store_tile(tile, len, in_global, [&](u32 rank) { return tile.slot_of(rank); });
        sync_block();
        start += len;
    }
}
