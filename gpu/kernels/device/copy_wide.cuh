// A copy of wide items: one team to an item.
// Preamble: Source, Sink, THREADS, TEAM.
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
