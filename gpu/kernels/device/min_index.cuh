// Answers the position of the first key that none goes before.
// Preamble: Source, Less, BLOCKS and those of grid_stride.cuh.
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/grid_stride.cuh"

using Key = ItemOf<Source>;

struct Best {
    u64 position;
    Key key;
};

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Source source;
    Less less;
    Result result;
};
struct Shared {
    BlockScan<Best, THREADS> block;
    LookBack<Best, THREADS> look_back;
};

KERNEL(min_index, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto better = [&](const Best& a, const Best& b) {
        Best earlier = a.position < b.position ? a : b, later = a.position < b.position ? b : a;
        return args.less(faults, later.key, earlier.key) ? later : earlier;
    };

    // Every thread starts from the first key, so none is left with nothing.
    Best best = {0, args.source.at(faults, 0)};
    grid_stride_loop(faults, args.source, args.len, [&](u64 position, const Key& key) {
        if (args.less(faults, key, best.key)) best = {position, key};
    });
    best = shared.block.scan(best, better).total;

    // Blocks are numbered as they finish, and the last gathers the others.
    u32 number = shared.look_back.take_tile(args.status);
    shared.look_back.publish(args.status, number, best, better);
    if (number + 1 < block_count()) return;
    Best others = shared.look_back.prefix(args.status, number, better);
    if (thread_index() == 0) args.result.write((number > 0 ? better(others, best) : best).position);
}
