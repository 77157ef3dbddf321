// For each edge of a tile of a merge, writes how many items of the first input go before it.
// Preamble: FirstKeys, SecondKeys, Less, THREADS and TILE.
#include "thread/merge_path.cuh"

struct Args {
    Faults faults;
    FirstKeys first;
    SecondKeys second;
    Less less;
    u64 first_len, second_len;
    u64* cuts;
};
struct Shared {};

KERNEL(merge_cuts, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 edge = u64(block_index()) * THREADS + thread_index(), len = args.first_len + args.second_len;
    if (edge * TILE >= len + TILE) return;
    args.cuts[edge] = merge_path(args.first_len, args.second_len, lesser(edge * TILE, len), [&](u64 b, u64 a) {
        return args.less(faults, args.second.at(faults, b), args.first.at(faults, a));
    });
}
