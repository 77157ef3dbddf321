// The second launch of a scatter of items that take several stores. In the first, each item
// scattered its own number, counted from 1, into `claims`. The item whose number stayed has that
// place to itself.
//
// With BY_PLACE, the claims started at zero, and the kernel goes through the places. It thus writes
// in order and reads at random, which costs less than the reverse. Otherwise it goes through the
// items.
//
// Preamble: the types of the arguments, Claim, THREADS and BY_PLACE.
#include "warp/rows.cuh"

constexpr u32 ROWS = ROWS_PER_WARP<ItemOf<Source>>;
constexpr u32 TILE = THREADS / WARP * ROWS;

struct Args {
    Faults faults;
    Source source;
    Positions positions;
    Keep keep;
    Sink sink;
    const Claim* claims;
    Len len;
    u64 places;
};
struct Shared {};

KERNEL(scatter_claimed, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 count = BY_PLACE ? args.places : args.len.get(faults);
    for_each_tile<Len, TILE>(count, [&](u64 first) {
        u64 i = first + warp_index() * ROWS + lane_index();
        bool exists = lane_index() < ROWS && i < count;
        if constexpr (BY_PLACE) {
            u64 claim = exists ? args.claims[i] : 0;
            WarpMove<true>{faults, i, claim > 0}.move(args.source, claim - 1, args.sink);
        } else {
            bool is_kept = exists && args.keep.at(faults, i);
            u64 place = is_kept ? args.positions.at(faults, i) : args.places;
            bool has_place = place < args.places && args.claims[place] == i + 1;
            WarpMove<false>{faults, place, has_place}.move(args.source, i, args.sink);
        }
    });
}
