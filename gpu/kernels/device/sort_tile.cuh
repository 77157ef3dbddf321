// Sorts an input that fits in one tile. Preamble: see sort/tile.cuh.
#include "sort/within_tile.cuh"

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    u64 len;
};

KERNEL(sort_tile, Args, TileMemory, THREADS, 1) {
    Slots slots(args.len);
    fetch_in_order(shared.pairs(), args.pairs, slots);
    prepare_to_sort(shared);
    wait_for_copies();
    sort_within_tile({args.faults, args.order}, slots, shared);
    write_out(shared.pairs(), slots.len, args.pairs, [&](u32 i) { return shared.index(i); });
}
