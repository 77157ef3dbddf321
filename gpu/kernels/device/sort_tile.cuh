// Sorts an input that fits in one tile. Preamble: see sort/tile.cuh.
#include "sort/finish.cuh"

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    u64 len;
};

struct Shared {
    TileMemory tile;
    Repairs repairs;
};

KERNEL(sort_tile, Args, Shared, THREADS, 1) {
    Pairs tile = args.pairs.stage<THREADS>(shared.tile.pairs, args.len);
    wait_for_copies();
    sync_block();
    finish_tile({args.faults, args.order}, tile, args.len, shared.tile, shared.repairs, args.pairs);
}
