// The first launch of a set operation: cuts the balanced path at each edge of a tile.
//
// Preamble: the types of the arguments, THREADS, and STRIDE (the distance between the edges).
#include "source.cuh"
#include "thread/balanced_path.cuh"

using Key = ItemOf<FirstKeys>;

struct Args {
    Faults faults;
    FirstKeys first_keys;
    SecondKeys second_keys;
    Less less;
    u64 first_len, second_len;
    Cut<u64>* cuts;
};
struct Shared {};

KERNEL(set_cuts, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 len = args.first_len + args.second_len;
    u64 edge = u64(block_index()) * THREADS + thread_index();
    if (edge * STRIDE >= len + STRIDE) return;
    args.cuts[edge] = balanced_path(
        args.first_len, args.second_len, min(edge * STRIDE, len),
        [&](u64 i) -> Key { return args.first_keys.at(faults, i); },
        [&](u64 i) -> Key { return args.second_keys.at(faults, i); },
        [&](const Key& a, const Key& b) { return args.less(faults, a, b); });
}
