// Writes `init` and the items of each segment, combined. A warp has a few segments, one to a lane.
// A lane reduces a short segment by itself, and the whole warp takes each of the others in turn. In
// a long segment, the totals from segmented_chunks.cuh stand in for its whole chunks.
//
// Preamble: the types of the arguments; THREADS; SHORT (the most items of a short segment); CHUNK;
// and ROWS and ACCESS_ITEMS for a warp's loads.
#include "warp/reduce.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    Source source;
    Offsets offsets;
    Op op;
    u64 segments;
    Column<T, WIDEST_ACCESS_BYTES> totals;
    Init init;
    Sink sink;
    u64 per_warp;  // The segments of a warp.
};
struct Shared {};

// The most totals of chunks that are added in one call, which counts them in 32 bits.
constexpr u64 MOST_CHUNKS = 1 << 30;

KERNEL(segmented_reduce, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    // Find this lane's segment.
    u64 segment =
        (u64(block_index()) * (THREADS / WARP) + warp_index()) * args.per_warp + lane_index();
    bool has_one = lane_index() < args.per_warp && segment < args.segments;
    u64 start = has_one ? args.offsets.at(faults, segment) : 0;
    u64 end = has_one ? args.offsets.at(faults, segment + 1) : 0;

    // Reduce the short segments, a lane to each.
    T total = args.init.get();
    bool is_short = end - start <= SHORT;
    if (is_short) {
        for (u32 i = 0; i < u32(end - start); i++) {
            total = combine(total, args.source.at(faults, start + i));
        }
    }

    // Reduce the others with the whole warp.
    NO_UNROLL
    for (LaneMask waiting = ballot(!is_short); waiting != 0; waiting &= waiting - 1) {
        u32 owner = trailing_zeros(waiting);
        u64 from = shuffle_item(start, owner);
        u64 to = shuffle_item(end, owner);
        RunningTotal<T> running = {args.init.get(), true};
        // A long segment goes through this loop twice: first for its whole chunks and the items
        // before them, and then for the items after them.
        NO_UNROLL
        while (true) {
            bool is_long = to - from >= 2 * CHUNK;
            u64 chunk = (from + CHUNK - 1) / CHUNK;
            running.add_range<ROWS, ACCESS_ITEMS>(
                faults, args.source, from, u32((is_long ? chunk * CHUNK : to) - from), combine);
            if (!is_long) break;
            NO_UNROLL
            for (; chunk < to / CHUNK; chunk += min<u64>(to / CHUNK - chunk, MOST_CHUNKS)) {
                running.add_accesses<ROWS, 1>(faults, args.totals, chunk,
                                              u32(min<u64>(to / CHUNK - chunk, MOST_CHUNKS)),
                                              combine);
            }
            from = chunk * CHUNK;
        }
        if (lane_index() == owner) total = running.total;
    }
    if (has_one) args.sink.put(faults, segment, total);
}
