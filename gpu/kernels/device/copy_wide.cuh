// Copies wide items, with one team of threads to an item.
//
// Preamble: the types of the arguments, THREADS and TEAM (the threads of a team).
#include "warp/team.cuh"

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    u64 len;
};
struct Shared {};

KERNEL(copy_wide, Args, Shared, THREADS, 1) {
    Team<TEAM> team;
    u64 i = u64(block_index()) * (THREADS / TEAM) + team.number();
    if (i < args.len) team.move(args.faults, args.source, i, args.sink, i);
}
