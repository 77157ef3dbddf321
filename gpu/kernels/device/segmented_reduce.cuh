// Writes `init` and the items of each segment, combined. A warp has a few segments, one to a lane.
// A lane combines a short one by itself, and the whole warp takes each of the others in turn. In a
// segment of two chunks or more, the totals from segmented_chunks.cuh stand for whole chunks.
// Preamble: Source, Offsets, Operator, Init, Sink, THREADS, ROWS, ACCESS_ITEMS, CHUNK and SHORT.
#include "warp/fold.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    Source source;
    Offsets offsets;
    Operator op;
    u64 segments;
    Column<T, 16> totals;
    Init init;
    Sink sink;
    u64 per_warp;
};
struct Shared {};

KERNEL(segmented_reduce, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    u64 segment =
        (u64(block_index()) * (THREADS / WARP) + warp_index()) * args.per_warp + lane_index();
    bool has_one = lane_index() < args.per_warp && segment < args.segments;
    u64 start = has_one ? args.offsets.at(faults, segment) : 0,
        end = has_one ? args.offsets.at(faults, segment + 1) : 0;

    T total = args.init.get();
    bool is_short = end - start <= SHORT;
    if (is_short) {
        for (u32 i = 0; i < u32(end - start); i++) {
            total = combine(total, args.source.at(faults, start + i));
        }
    }

    NO_UNROLL
    for (LaneMask waiting = ballot(!is_short); waiting != 0; waiting &= waiting - 1) {
        u32 owner = trailing_zeros(waiting);
        u64 from = shuffle_item(start, owner), to = shuffle_item(end, owner);
        Running<T> running = {args.init.get(), true};
        // A long segment comes round twice: for what goes before its whole chunks, and what
        // follows.
        NO_UNROLL
        while (true) {
            bool is_long = to - from >= 2 * CHUNK;
            u64 chunk = (from + CHUNK - 1) / CHUNK;
            running.add_range<ROWS, ACCESS_ITEMS>(
                faults, args.source, from, u32((is_long ? chunk * CHUNK : to) - from), combine);
            if (!is_long) break;
            NO_UNROLL
            for (; chunk < to / CHUNK; chunk += min<u64>(to / CHUNK - chunk, 1 << 30)) {
                running.add_strips<ROWS, 1>(faults, args.totals, chunk,
                                            u32(min<u64>(to / CHUNK - chunk, 1 << 30)), combine);
            }
            from = chunk * CHUNK;
        }
        if (lane_index() == owner) total = running.total;
    }
    if (has_one) args.sink.put(faults, segment, total);
}
