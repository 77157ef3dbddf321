// The second launch of a scatter of items that take several stores. In the first, each item
// scattered its own index into `claims`. The item whose index stayed has that place to itself.
//
// Preamble: the types of the arguments, Claim, THREADS and TEAM (the threads that move one item).
#include "warp/team.cuh"

struct Args {
    Faults faults;
    Source source;
    Positions positions;
    Sink sink;
    const Claim* claims;
    Len len;
    u64 places;
};
struct Shared {};

KERNEL(scatter_claimed, Args, Shared, THREADS, 1) {
    Team<TEAM> team;
    u64 len = args.len.get(args.faults);
    for_each_tile<Len, THREADS / TEAM>(len, [&](u64 first) {
        u64 i = first + team.number();
        if (i >= len) return;
        u64 place = args.positions.at(args.faults, i);
        if (place < args.places && args.claims[place] == i) {
            team.move(args.faults, args.source, i, args.sink, place);
        }
    });
}
