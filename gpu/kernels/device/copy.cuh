// Writes item i of a source to place i of a sink, which the source may read for item i.
// Preamble: Source, Sink, THREADS, ITEMS (a thread), STRIP.
#include "thread/strips.cuh"

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    u64 len;
};
struct Shared {};

constexpr u32 TILE = THREADS * ITEMS, WIDTH = TAKES_STRIPS<Sink> ? STRIP : 1, ROWS = ITEMS / WIDTH;

KERNEL(copy, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 first = u64(block_index()) * TILE;
    u32 count = u32(lesser<u64>(TILE, args.len - first));

    Deal<THREADS, ROWS, WIDTH> deal(count);
    if (deal.has(0)) {
        auto items = load(faults, args.source, deal.strips(first));
        UNROLL for (u32 row = 0; row < ROWS; row++)
            if (deal.has(row))
                store(faults, args.sink, first + deal.offset(row), make_items<WIDTH>([&](u32 i) { return items[row * WIDTH + i]; }));
    }
    u32 rest = deal.whole + thread_index();
    if (WIDTH > 1 && rest < count) args.sink.put(faults, first + rest, args.source.at(faults, first + rest));
}
