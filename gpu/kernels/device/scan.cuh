// A prefix scan in one pass, with a decoupled look-back (see block/look_back.cuh). It is exclusive
// and starts from `init`, or is inclusive if Init is Absent. A tile is read whole before any of it
// is written, so the sink may be the source.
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
    Sink sink;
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

// Scans this thread's items in place, inclusively. If `has_prefix`, `total` starts as all earlier
// items combined.
template <class Combine>
DEVICE void scan_items(const TileSpan<Shape>& span, Items<T, Shape::ITEMS>& items, const Absent&,
                       bool has_prefix, T total, Combine combine) {
    span.for_each_item([&](u32 i) {
        total = i > 0 || has_prefix ? combine(total, items[i]) : items[i];
        items[i] = total;
    });
}

// The same, exclusively.
template <class Value, class Combine>
DEVICE void scan_items(const TileSpan<Shape>& span, Items<T, Shape::ITEMS>& items,
                       const Value& init, bool has_prefix, T total, Combine combine) {
    total = has_prefix ? combine(init.get(), total) : init.get();
    span.for_each_item([&](u32 i) {
        T inclusive = combine(total, items[i]);
        items[i] = total;
        total = inclusive;
    });
}

DEVICE void scan_tile(const Args& args, Shared& shared, const TileStatus& status,
                      const TileSpan<Shape>& span) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    // Load.
    shared.tile.start_load(faults, args.source, span);
    wait_for_tiles();

    // Reduce the tile, publish its aggregate, and look back.
    T thread_total = span.reduce_items(shared.tile.blocked(span), combine);
    Scanned<T> threads = shared.scan.scan(thread_total, combine, span.active_threads());
    shared.look_back.publish(status, span.tile, threads.total, combine);
    T prefix = shared.look_back.prefix(status, span.tile, combine);

    // Scan. The items are read again, so that they hold no registers during the look-back.
    if (span.thread_items() > 0) {
        auto items = shared.tile.blocked(span);
        scan_items(span, items, args.init, span.has_predecessor(),
                   span.thread_prefix(prefix, threads.before, combine), combine);
        shared.tile.set_blocked(span, items);
    }
    sync_block();

    // Store.
    shared.tile.store_to(faults, args.sink, span);
}

EAGER_KERNEL(scan, Args, Shared, Shape::THREADS, BLOCKS) {
    u64 len = first_length(args.faults, args.len);
    TileStatus status = args.status.fitted_to<Len, Shape::TILE>(len);
    shared.look_back.take_tiles<Len>(
        status, [&](u32 tile) { scan_tile(args, shared, status, TileSpan<Shape>(tile, len)); });
}
