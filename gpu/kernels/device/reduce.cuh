// Reduction in one launch: returns `init` and then all items, combined. Every tile publishes its
// aggregate as in a scan, but only the last tile looks back.
//
// Preamble: the types of the arguments, and Budget.
#include "block/fit.cuh"
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/tile.cuh"

using T = ItemOf<Source>;
using Aggregate = T;

struct Args {
    Faults faults;
    TileStatus status;
    Len len;
    Source source;
    Op op;
    Init init;
    Result result;
};

template <class Shape>
struct SharedMemory {
    Tile<T, Shape> tile;
    BlockScan<T, Shape::THREADS> scan;
    LookBack<T, Shape::THREADS, Shape::RECENT_GROUPS> look_back;
};
using Shape = FittedShape<SharedMemory, Budget>;
using Shared = SharedMemory<Shape>;
constexpr u32 BLOCKS = blocks_per_multiprocessor<Shape, Shared, Aggregate>();

DEVICE void reduce_tile(const Args& args, Shared& shared, const TileStatus& status,
                        const TileSpan<Shape>& span) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    // Load.
    shared.tile.start_load(faults, args.source, span);
    wait_for_tiles();

    // Reduce the tile, and publish its aggregate.
    T thread_total = span.reduce_items(shared.tile.blocked(span), combine);
    T aggregate = shared.scan.scan(thread_total, combine, span.active_threads()).total;
    shared.look_back.publish(status, span.tile, aggregate, combine);
    if (!span.is_last()) return;

    // Look back, and return the result.
    T prefix = shared.look_back.prefix(status, span.tile, combine);
    if (thread_index() == 0) {
        T total = span.tile > 0 ? combine(prefix, aggregate) : aggregate;
        args.result.write(faults, combine(args.init.get(), total));
    }
}

EAGER_KERNEL(reduce, Args, Shared, Shape::THREADS, BLOCKS) {
    u64 len = first_length(args.faults, args.len);
    if (IS_ON_DEVICE<Len> && len == 0 && block_index() == 0 && thread_index() == 0) {
        args.result.write(args.faults, args.init.get());
    }
    TileStatus status = args.status.fitted_to<Len, Shape::TILE>(len);
    shared.look_back.take_tiles<Len>(
        status, [&](u32 tile) { reduce_tile(args, shared, status, TileSpan<Shape>(tile, len)); });
}
