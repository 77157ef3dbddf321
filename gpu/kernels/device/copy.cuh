// Writes item i of a source to place i of a sink, which the source may read for item i.
// Preamble: Source, Sink, THREADS, ITEMS (a thread), ACCESS_ITEMS.
#include "thread/vector_access.cuh"

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    u64 len;
    u64 head;  // Items that go before item 0, which the host has moved to an aligned place.
};
struct Shared {};

constexpr u32 TILE = THREADS * ITEMS, WIDTH = TAKES_VECTOR_STORES<Sink> ? ACCESS_ITEMS : 1,
              ROWS = ITEMS / WIDTH;

KERNEL(copy, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 first = u64(block_index()) * TILE;
    u32 count = u32(min<u64>(TILE, args.len - first));

    StripedAccesses<THREADS, ROWS, WIDTH> deal(count);
    if (deal.has(0)) {
        auto items = load(faults, args.source, deal.strips(first));
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            if (deal.has(row)) {
                store(faults, args.sink, first + deal.offset(row),
                      make_items<WIDTH>([&](u32 i) { return items[row * WIDTH + i]; }));
            }
        }
    }

    // What fills no strip: the last few items, and in the first block the head.
    u32 rest = count - deal.whole, singles = rest + (block_index() == 0 ? u32(args.head) : 0);
    NO_UNROLL
    for (u32 single = thread_index(); single < singles; single += THREADS) {
        i64 i = single < rest ? first + deal.whole + single : i64(single) - singles;
        args.sink.put(faults, i, args.source.at(faults, i));
    }
}
