// Returns the position of the least key, and of the first such key if several tie.
//
// Preamble: the types of the arguments; THREADS, ROWS and ACCESS_ITEMS for the grid-stride loop;
// BLOCKS, the blocks on a multiprocessor; and RECENT_GROUPS for the look-back.
#include "block/grid_stride.cuh"
#include "block/look_back.cuh"
#include "block/scan.cuh"

using Key = ItemOf<Source>;

struct Candidate {
    u64 position;
    Key key;
};
using Aggregate = Candidate;

struct Args {
    Faults faults;
    TileStatus status;  // Each block counts as one tile.
    u64 len;
    Source source;
    Less less;
    Result result;
};
struct Shared {
    BlockScan<Candidate, THREADS> scan;
    LookBack<Candidate, THREADS, RECENT_GROUPS> look_back;
};

KERNEL(min_index, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    // Positions break ties, so the order in which candidates meet does not matter.
    auto better = [&](const Candidate& a, const Candidate& b) {
        Candidate earlier = a.position < b.position ? a : b;
        Candidate later = a.position < b.position ? b : a;
        return args.less(faults, later.key, earlier.key) ? later : earlier;
    };

    // Find the block's best. Every thread starts from the first key, so that each has a candidate.
    Candidate best = {0, args.source.at(faults, 0)};
    auto consider = [&](u64 position, const Key& key) {
        if (args.less(faults, key, best.key)) best = {position, key};
    };
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(faults, args.source, args.len, consider);
    best = shared.scan.scan(best, better).total;

    // Publish it. Blocks are numbered as they finish, and the last looks back over the others.
    u32 number = shared.look_back.take_tile(args.status);
    shared.look_back.publish(args.status, number, best, better);
    if (number + 1 < block_count()) return;
    Candidate others = shared.look_back.prefix(args.status, number, better);
    if (thread_index() == 0) {
        args.result.write(faults, (number > 0 ? better(others, best) : best).position);
    }
}
