// Writes item i of a source to place i of a sink. A thread reads each item before it writes that
// item's place, so the source may read the sink's own memory at the same index.
//
// Preamble: the types of the arguments, THREADS, ITEMS (per thread) and ACCESS_ITEMS.
#include "thread/vector_access.cuh"

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    Len len;
    // The host skips a few items to align the sink. They are copied too, at negative indices.
    u64 skipped;
};
struct Shared {};

constexpr u32 TILE = THREADS * ITEMS;
// The items of one access, and the accesses that each thread makes.
constexpr u32 WIDTH = TAKES_VECTOR_STORES<Sink> ? ACCESS_ITEMS : 1;
constexpr u32 ROWS = ITEMS / WIDTH;

DEVICE void copy_tile(const Args& args, u64 first, u32 count) {
    const Faults& faults = args.faults;

    // Load all of this thread's items, and then store them.
    StripedAccesses<THREADS, ROWS, WIDTH> striped(count);
    if (striped.has(0)) {
        auto items = load(faults, args.source, striped.accesses(first));
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            if (striped.has(row)) {
                store(faults, args.sink, first + striped.offset(row),
                      make_items<WIDTH>([&](u32 i) { return items[row * WIDTH + i]; }));
            }
        }
    }

    // Copy one by one the last few items, which fill no access, and in tile 0 the skipped ones.
    u32 rest = count - striped.covered;
    u32 singles = rest + (first == 0 ? u32(args.skipped) : 0);
    NO_UNROLL
    for (u32 single = thread_index(); single < singles; single += THREADS) {
        i64 i = single < rest ? first + striped.covered + single : i64(single) - singles;
        args.sink.put(faults, i, args.source.at(faults, i));
    }
}

KERNEL(copy, Args, Shared, THREADS, 1) {
    u64 len = args.len.get(args.faults);
    for_each_tile<Len, TILE>(
        len, [&](u64 first) { copy_tile(args, first, u32(min<u64>(TILE, len - first))); });
}
