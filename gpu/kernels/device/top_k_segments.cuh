// Writes the first k keys of each segment's stable sort, with their positions. A warp has a few
// segments, one to a lane. If k is small, a lane takes a short segment by itself, and the whole
// warp takes each of the others in turn. The long ones are left to top_k_chunks.cuh.
//
// Preamble: the types of the arguments; Position, which holds any position and a tile more; Index,
// the type that the sink takes them in; THREADS; BLOCKS (per multiprocessor); MOST_K, ITEMS and
// SAMPLED for a `WarpList`; MOST_LANE_K, the greatest k for which lanes take segments; and SHORT,
// the most keys of a short segment.
#include "warp/top_k.cuh"

using KeyRanking = Ranking<KeyComparator<Order, ItemOf<Keys>>, Position>;
using Entry = KeyRanking::Entry;
using Top = WarpList<KeyRanking, MOST_K, ITEMS, SAMPLED>;

struct Args {
    Faults faults;
    Keys keys;
    Offsets offsets;
    Order order;
    Sink sink;
    u64 segments;
    u64 most_for_warp;  // A segment of more keys than this is long.
    u32 k;
    u32 per_warp;  // The segments of a warp.
};
struct Shared {
    Top::Queue queues[THREADS / WARP];
};

// An insertion sort into a list in this thread's registers, whose worst entry falls off the end.
template <u32 LEN>
DEVICE void select_in_lane(const Args& args, const KeyRanking& ranking, u64 segment, Position start,
                           Position end) {
    auto list = make_items<LEN>([](u32) { return KeyRanking::empty(); });
    for (Position position = start; position < end; position++) {
        Entry entry = ranking.entry_of(args.keys, position);
        UNROLL
        for (u32 i = 0; i < LEN; i++) put_in_order(list[i], entry, ranking.order());
    }
    UNROLL
    for (u32 i = 0; i < LEN; i++) {
        if (i < args.k) ranking.write<Index>(list[i], args.keys, args.sink, segment * args.k + i);
    }
}

KERNEL(top_k_segments, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    KeyRanking ranking = {{faults, args.order}};

    // Find this lane's segment.
    u64 first_segment = (u64(block_index()) * (THREADS / WARP) + warp_index()) * args.per_warp;
    u64 segment = first_segment + lane_index();
    bool has_one = lane_index() < args.per_warp && segment < args.segments;
    Position start = has_one ? Position(args.offsets.at(faults, segment)) : 0;
    Position end = has_one ? Position(args.offsets.at(faults, segment + 1)) : 0;

    // Take the short segments, a lane to each.
    bool is_short = MOST_K <= MOST_LANE_K && end - start <= SHORT;
    if (has_one && is_short)
        select_in_lane<min(MOST_K, MOST_LANE_K)>(args, ranking, segment, start, end);

    // Take the others with the whole warp.
    LaneMask waiting = ballot(has_one && !is_short && end - start <= args.most_for_warp);
    Top top(ranking, args.k);
    NO_UNROLL
    for (; waiting != 0; waiting &= waiting - 1) {
        u32 owner = trailing_zeros(waiting);
        top.select(args.keys, shuffle_item(start, owner), shuffle_item(end, owner),
                   shared.queues[warp_index()]);
        top.write<Index>(args.keys, args.sink, first_segment + owner);
    }
}
