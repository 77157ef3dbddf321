// Copies wide items, with one team of threads to an item.
//
// Preamble: the types of the arguments, THREADS and TEAM (the threads of a team).
#include "warp/team.cuh"

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    Len len;
};
struct Shared {};

KERNEL(copy_wide, Args, Shared, THREADS, 1) {
    Team<TEAM> team;
    u64 len = args.len.get(args.faults);
    for_each_tile<Len, THREADS / TEAM>(len, [&](u64 first) {
        u64 i = first + team.number();
        if (i < len) team.move(args.faults, args.source, i, args.sink, i);
    });
}
