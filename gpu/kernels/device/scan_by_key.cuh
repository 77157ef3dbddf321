// A segmented scan: the scan starts afresh at the head of each run of equal keys. It is exclusive
// and starts from `init`, or is inclusive if Init is Absent.
//
// It is the ordinary scan of device/scan.cuh, over pairs of a head flag and a value (Blelloch,
// "Prefix Sums and Their Applications").
//
// Preamble: the types of the arguments, and Budget.
#include "block/fit.cuh"
#include "block/heads.cuh"
#include "block/look_back.cuh"
#include "block/scan.cuh"

using Value = ItemOf<Values>;

// The state of the scan, for a range of consecutive items: the run that is open at their end.
struct OpenRun {
    u32 has_head;  // Whether the run starts among these items.
    Value total;   // Those of its values that are among them, combined.
};
using Aggregate = OpenRun;

struct Args {
    Faults faults;
    TileStatus status;
    Len len;
    Keys keys;
    Values values;
    Equality equality;
    Op op;
    Init init;
    Sink sink;
};

template <class Shape>
struct SharedMemory {
    Tile<Value, Shape> values;
    typename HeadFinder<Keys, Shape>::SharedMemory keys;
    BlockScan<OpenRun, Shape::THREADS> scan;
    LookBack<OpenRun, Shape::THREADS, Shape::RECENT_GROUPS> look_back;
};
using Shape = FittedShape<SharedMemory, Budget>;
using Shared = SharedMemory<Shape>;
constexpr u32 BLOCKS = blocks_per_multiprocessor<Shape, Shared, Aggregate>();

// Scans this thread's values in place, inclusively. `total` starts as that of the open run.
template <class Combine>
DEVICE void scan_values(const TileSpan<Shape>& span, Items<Value, Shape::ITEMS>& values,
                        Flags<Shape> heads, const Absent&, Value total, Combine combine) {
    span.for_each_item([&](u32 i) {
        total = heads >> i & 1 ? values[i] : combine(total, values[i]);
        values[i] = total;
    });
}

// The same, exclusively.
template <class Start, class Combine>
DEVICE void scan_values(const TileSpan<Shape>& span, Items<Value, Shape::ITEMS>& values,
                        Flags<Shape> heads, const Start& init, Value total, Combine combine) {
    if (!(heads & 1)) total = combine(init.get(), total);
    span.for_each_item([&](u32 i) {
        Value value = values[i];
        values[i] = heads >> i & 1 ? init.get() : total;
        total = combine(values[i], value);
    });
}

DEVICE void scan_by_key_tile(const Args& args, Shared& shared, const TileStatus& status,
                             const TileSpan<Shape>& span) {
    const Faults& faults = args.faults;
    auto combine = [&](const Value& left, const Value& right) -> Value {
        return args.op(faults, left, right);
    };
    auto join = [&](const OpenRun& left, const OpenRun& right) {
        return right.has_head ? right : OpenRun{left.has_head, combine(left.total, right.total)};
    };

    // Load.
    shared.values.start_load(faults, args.values, span);
    HeadFinder<Keys, Shape> finder(faults, args.keys, span, shared.keys);
    wait_for_tiles();

    // Flag the heads, and total the run that is open at the end of this thread's items.
    Flags<Shape> heads = finder.flags(faults, args.keys, span, args.equality);
    auto values = shared.values.blocked(span);
    Value total = values[0];
    span.for_each_item([&](u32 i) {
        if (i > 0) total = heads >> i & 1 ? values[i] : combine(total, values[i]);
    });

    // Scan across the block, publish the tile's aggregate, and look back.
    auto threads = shared.scan.scan(OpenRun{heads != 0, total}, join, span.active_threads());
    shared.look_back.publish(status, span.tile, threads.total, join);
    OpenRun prefix = shared.look_back.prefix(status, span.tile, join);

    // Scan. The values are read again, so that they hold no registers during the look-back.
    if (span.thread_items() > 0) {
        values = shared.values.blocked(span);
        Value open_total = span.thread_prefix(prefix, threads.before, join).total;
        scan_values(span, values, heads, args.init, open_total, combine);
        shared.values.set_blocked(span, values);
    }
    sync_block();

    // Store.
    shared.values.store_to(faults, args.sink, span);
}

EAGER_KERNEL(scan_by_key, Args, Shared, Shape::THREADS, BLOCKS) {
    u64 len = first_length(args.faults, args.len);
    TileStatus status = args.status.fitted_to<Len, Shape::TILE>(len);
    shared.look_back.take_tiles<Len>(status, [&](u32 tile) {
        scan_by_key_tile(args, shared, status, TileSpan<Shape>(tile, len));
    });
}
