// Writes the total of each chunk that lies within a long segment, a warp to a chunk.
// Preamble: Source, Offsets, Operator, THREADS, ROWS, ACCESS_ITEMS and CHUNK.
#include "warp/fold.cuh"
#include "warp/search.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    Source source;
    Offsets offsets;
    Operator op;
    u64 segments;
    T* totals;
    u64 chunks;
};
struct Shared {};

KERNEL(segmented_chunks, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    u64 chunk = u64(block_index()) * (THREADS / WARP) + warp_index(), first = chunk * CHUNK;
    if (chunk >= args.chunks) return;
    u64 segment = segment_of(faults, args.offsets, args.segments, first);
    u64 start = args.offsets.at(faults, segment), end = args.offsets.at(faults, segment + 1);
    if (end - start < 2 * CHUNK || end < first + CHUNK) return;

    Running<T> running = {};
    running.add_strips<ROWS, ACCESS_ITEMS>(faults, args.source, first, CHUNK / ACCESS_ITEMS,
                                           combine);
    if (lane_index() == 0) args.totals[chunk] = running.total;
}
