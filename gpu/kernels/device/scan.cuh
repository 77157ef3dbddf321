// Running totals: exclusive from `init`, or inclusive if Init is Absent. A tile is read whole
// before any of it is written, so the sink may be the source. Preamble: Source, Operator, Init,
// Sink, BLOCKS and those of tile.cuh.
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
    Sink sink;
};
struct Shared {
    Tile<T> tile;
    BlockScan<T, THREADS> block;
    LookBack<T, THREADS> look_back;
};

// Each turns a thread's items into their totals. `before` combines all earlier items, if `any`.
template <class Combine>
DEVICE void run_totals(const Span& span, Items<T, ITEMS>& items, const Absent&, bool any, T before,
                       Combine combine) {
    span.each(
        [&](u32 i) { items[i] = before = i > 0 || any ? combine(before, items[i]) : items[i]; });
}

template <class Value, class Combine>
DEVICE void run_totals(const Span& span, Items<T, ITEMS>& items, const Value& init, bool any,
                       T before, Combine combine) {
    before = any ? combine(init.get(), before) : init.get();
    span.each([&](u32 i) {
        T through = combine(before, items[i]);
        items[i] = before;
        before = through;
    });
}

KERNEL(scan, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    Span span(shared.look_back.take_tile(args.status), args.len);
    shared.tile.fetch(faults, args.source, span);
    wait_for_tiles();

    auto threads =
        shared.block.scan(span.fold(shared.tile.mine(span), combine), combine, span.holders());
    shared.look_back.publish(args.status, span.tile, threads.total, combine);
    T prefix = shared.look_back.prefix(args.status, span.tile, combine);

    if (span.mine() > 0) {
        auto items = shared.tile.mine(span);
        run_totals(span, items, args.init, span.follows_any(),
                   span.before_mine(prefix, threads.before, combine), combine);
        shared.tile.set_mine(span, items);
    }
    sync_block();
    shared.tile.flush(faults, args.sink, span);
}
