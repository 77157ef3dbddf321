// For each edge of a tile of a merge, writes how many items of the first input go before it.
//
// If the inputs are not sorted, neighbouring cuts can cross or lie too far apart, and the tiles
// would then lose some items and repeat others. `disordered` says whether that happened anywhere.
// Preamble: FirstKeys, SecondKeys, Less, THREADS and TILE.
#include "thread/merge_path.cuh"
#include "warp/shuffle.cuh"

struct Args {
    Faults faults;
    FirstKeys first;
    SecondKeys second;
    Less less;
    u64 first_len, second_len;
    u64* cuts;
    u32* disordered;
    // Zero between launches. The low half counts finished blocks, and the high half those among
    // them that found disorder.
    u64* tally;
};
struct Shared {};

KERNEL(merge_cuts, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 len = args.first_len + args.second_len;

    // Lane 0 repeats the last edge of the warp before, so both edges of every tile are in one warp.
    u64 warp = u64(block_index()) * (THREADS / WARP) + warp_index();
    u64 edge = warp * (WARP - 1) + lane_index();
    u64 done = min(edge * TILE, len);
    u64 cut = merge_path(args.first_len, args.second_len, done, [&](u64 b, u64 a) {
        return args.less(faults, args.second.at(faults, b), args.first.at(faults, a));
    });
    if (edge * TILE < len + TILE && (lane_index() > 0 || edge == 0)) args.cuts[edge] = cut;

    // A cut that falls wraps round to a huge step.
    bool found = sync_block_any(cut - shuffle_item_up(cut, 1) > done - shuffle_item_up(done, 1));
    if (thread_index() > 0) return;
    u64 own = u64(found) << 32 | 1;
    u64 tally = atomic_add(args.tally, own) + own;
    if (u32(tally) < block_count()) return;
    *args.disordered = u32(tally >> 32);
    store_relaxed(args.tally, u64(0));
}
