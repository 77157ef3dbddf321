// Sorts segments that each fit in a tile. A block has those that hold a stretch of the input, and
// fills one tile after another with as many as fit. There, the first field of each key is the
// number of its segment within the tile, which never goes to global memory. Preamble: Offsets, and
// see sort/tile.cuh.
#include "sort/within_tile.cuh"
#include "thread/bits.cuh"
#include "warp/search.cuh"

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Offsets offsets;
    Packed<1> heads;
    u64 segments, len, stretch;
};

struct Shared {
    TileMemory tile;
    BlockScan<u32, THREADS> scan;
    u16 sorted_numbers[TILE];  // Where `write_out` puts them. Nothing reads them.
};

// Where the segment that holds the start of this stretch starts.
DEVICE u64 edge(const Args& args, u64 stretch) {
    if (stretch * args.stretch >= args.len) return args.len;
    return args.offsets.at(
        args.faults, segment_of(args.faults, args.offsets, args.segments, stretch * args.stretch));
}

// Numbers the segments of up to a tile of the `rest` items from `start` on, and returns how many
// items make whole segments. It holds one barrier.
DEVICE u32 number_segments(const Packed<1>& heads, u64 start, u64 rest, u16* numbers,
                           BlockScan<u32, THREADS>& scan) {
    // Bit `31 - i` says whether a segment ends with this thread's item i.
    static_assert(ITEMS < 32);
    u32 mine = thread_index() * ITEMS;
    u32 ends = mine + 1 < rest ? bits_from(heads, start + mine + 1) & ~(~0u >> ITEMS) : 0;

    // The low half counts ends, and the high half is the length up to the last.
    u32 through_last = ends == 0 ? 0 : mine + 32 - trailing_zeros(ends);
    auto scanned = scan.scan(through_last << 16 | count_ones(ends),
                             [](u32 a, u32 b) { return max(a, b) + (min(a, b) & 0xffff); });
    u32 number = thread_index() == 0 ? 0 : scanned.before & 0xffff;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) numbers[mine + i] = u16(number), number += ends >> (31 - i) & 1;
    return rest <= TILE ? u32(rest) : scanned.total >> 16;
}

KERNEL(segmented_sort, Args, Shared, THREADS, BLOCKS) {
    auto numbers_of = [](Pairs& pairs) -> auto& { return field<0>(field<0>(pairs.parts).parts); };
    auto keys_of = [](Pairs& pairs) -> auto& { return field<1>(field<0>(pairs.parts).parts); };

    for (u64 start = edge(args, block_index()), stop = edge(args, block_index() + 1);
         start < stop;) {
        Pairs to = args.pairs.from(start), tile = shared.tile.pairs();
        numbers_of(to).items = shared.sorted_numbers;

        Slots most(min<u64>(TILE, stop - start));
        fetch_in_order(field<1>(tile.parts), field<1>(to.parts), most);
        fetch_in_order(keys_of(tile), keys_of(to), most);
        prepare_to_sort(shared.tile);
        u32 len =
            number_segments(args.heads, start, stop - start, numbers_of(tile).items, shared.scan);
        wait_for_copies();
        sync_block();

        sort_within_tile({args.faults, args.order}, Slots(len), shared.tile);
        write_out(tile, len, to, [&](u32 i) { return shared.tile.index(i); });
        sync_block();
        start += len;
    }
}
