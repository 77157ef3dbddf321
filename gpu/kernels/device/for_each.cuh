// Calls a function with effects once for each item of a source, in a grid-stride loop.
//
// A thread has one item at a time, and the warps are numbered across the blocks first. So a short
// input is spread over every multiprocessor, even where only the device knows its length.
//
// Preamble: the types of the arguments, and THREADS.
#include "source.cuh"

struct Args {
    Faults faults;
    Source source;
    Effect effect;
    Len len;
};
struct Shared {};

KERNEL(for_each, Args, Shared, THREADS, 1) {
    u64 len = args.len.get(args.faults);
    u64 warp = u64(thread_index() / WARP) * block_count() + block_index();
    u64 stride = u64(block_count()) * THREADS;
    NO_UNROLL
    for (u64 i = warp * WARP + thread_index() % WARP; i < len; i += stride) {
        args.effect(args.faults, args.source.at(args.faults, i));
    }
}
