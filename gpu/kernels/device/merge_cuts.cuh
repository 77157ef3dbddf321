// The first launch of a merge: cuts the merge path at each edge of a tile of the output. A cut is
// the number of items of the first input that go before that edge.
//
// If the inputs are not sorted, neighbouring cuts can cross or lie too far apart, and the tiles
// would then lose some items and repeat others. `disordered` says whether that happened anywhere.
//
// Preamble: the types of the arguments, THREADS, and TILE (the items in a tile of merge.cuh).
#include "thread/merge_path.cuh"
#include "warp/shuffle.cuh"

struct Args {
    Faults faults;
    FirstKeys first_keys;
    SecondKeys second_keys;
    Less less;
    u64 first_len, second_len;
    u64* cuts;
    u32* disordered;
    // This is zero between launches. The low half counts finished blocks, and the high half those
    // among them that found disorder.
    u64* tally;
};
struct Shared {};

// Lane 0 repeats the last edge of the warp before, so that both edges of every tile are in one
// warp.
constexpr u32 TILES_PER_WARP = WARP - 1;
constexpr u32 TILES_PER_BLOCK = THREADS / WARP * TILES_PER_WARP;

KERNEL(merge_cuts, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 len = args.first_len + args.second_len;

    // Search for one cut in each thread.
    u64 warp = u64(block_index()) * (THREADS / WARP) + warp_index();
    u64 edge = warp * TILES_PER_WARP + lane_index();
    u64 done = min(edge * TILE, len);
    u64 cut = merge_path(args.first_len, args.second_len, done, [&](u64 b, u64 a) {
        return args.less(faults, args.second_keys.at(faults, b), args.first_keys.at(faults, a));
    });
    if (edge * TILE < len + TILE && (lane_index() > 0 || edge == 0)) args.cuts[edge] = cut;

    // Check that no cut rises by more than its tile has items. If one falls, the difference wraps
    // round to a huge number, and fails the same test.
    bool found = sync_block_any(cut - shuffle_item_up(cut, 1) > done - shuffle_item_up(done, 1));
    if (thread_index() > 0) return;

    // The last block to finish reports for all, and resets the tally.
    u64 own = u64(found) << 32 | 1;
    u64 tally = atomic_add(args.tally, own) + own;
    if (u32(tally) < block_count()) return;
    *args.disordered = u32(tally >> 32);
    store_relaxed(args.tally, u64(0));
}
