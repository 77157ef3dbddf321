// The first launch of a segmented reduction that has long segments, which are those of two chunks
// or more. The input is cut into chunks of CHUNK items. A warp takes each, and writes its total if
// it lies within one long segment. Many warps thus share the work of such a segment.
//
// Preamble: the types of the arguments, THREADS, CHUNK, and ROWS and ACCESS_ITEMS for a warp's
// loads.
#include "warp/reduce.cuh"
#include "warp/search.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    Source source;
    Offsets offsets;
    Op op;
    u64 segments;
    T* totals;
    u64 chunks;
};
struct Shared {};

KERNEL(segmented_chunks, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    // Find the chunk's segment.
    u64 chunk = u64(block_index()) * (THREADS / WARP) + warp_index();
    u64 first = chunk * CHUNK;
    if (chunk >= args.chunks) return;
    u64 segment = segment_of(faults, args.offsets, args.segments, first);
    u64 start = args.offsets.at(faults, segment);
    u64 end = args.offsets.at(faults, segment + 1);
    if (end - start < 2 * CHUNK || end < first + CHUNK) return;

    // Reduce the chunk.
    RunningTotal<T> running = {};
    running.add_accesses<ROWS, ACCESS_ITEMS>(faults, args.source, first, CHUNK / ACCESS_ITEMS,
                                             combine);
    if (lane_index() == 0) args.totals[chunk] = running.total;
}
