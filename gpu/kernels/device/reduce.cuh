// Combines `init` and then all items. Every tile posts its total, and only the last looks back.
// Preamble: Source, Operator, Init, BLOCKS and those of tile.cuh.
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/tile.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Source source;
    Operator op;
    Init init;
    Result result;
};
struct Shared {
    Tile<T> tile;
    BlockScan<T, THREADS> block;
    LookBack<T, THREADS> look_back;
};

KERNEL(reduce, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    Span span(shared.look_back.take_tile(args.status), args.len);
    shared.tile.fetch(faults, args.source, span);
    wait_for_tiles();

    T total = shared.block.scan(span.fold(shared.tile.mine(span), combine), combine, span.holders())
                  .total;
    shared.look_back.publish(args.status, span.tile, total, combine);
    if (!span.is_last()) return;

    T prefix = shared.look_back.prefix(args.status, span.tile, combine);
    if (thread_index() == 0) {
        args.result.write(combine(args.init.get(), span.tile > 0 ? combine(prefix, total) : total));
    }
}
