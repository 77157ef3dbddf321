// Sorts an input that fits in one tile, with one block.
//
// Preamble: Pairs, a Zip of the table of keys and the table of values; Order; THREADS; ITEMS per
// thread; BINS, the most bins of a radix pass; and SHARED_BUDGET, the shared memory that the host
// has allowed for.
#include "sort/block_sort.cuh"

using Tile = SortTile<Pairs, Order, THREADS, ITEMS, BINS>;

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    u64 len;
};
struct Shared {
    Tile tile;
};
static_assert(sizeof(Shared) <= SHARED_BUDGET);

KERNEL(sort_tile, Args, Shared, THREADS, 1) {
    Tile& tile = shared.tile;

    // Load.
    Tile::Slots slots(args.len);
    start_load(tile.pairs(), args.pairs, slots);
    prepare_block_sort(tile);
    wait_for_copies();

    // Sort.
    block_sort(tile, slots, {args.faults, args.order});

    // Store.
    store_tile(tile, slots.len, args.pairs, [&](u32 rank) { return tile.slot_of(rank); });
}
