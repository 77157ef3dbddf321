// Flags the rows at which the walks of sort/wide/cycle_leader.cuh start, with a thread for each
// row.
//
// Preamble: RowIndex and THREADS.
#include "sort/wide/cycle_leader.cuh"
#include "warp/shuffle.cuh"

struct Args {
    Faults faults;
    Cycles cycles;
    const RowIndex* indices;  // The sorted row indices.
};
struct Shared {};

KERNEL(sort_walk_starts, Args, Shared, THREADS, 1) {
    const Cycles& cycles = args.cycles;
    u64 row = u64(block_index()) * THREADS + thread_index();
    LaneMask starts = ballot(row < cycles.len && cycles.starts_walk(args.indices, row));
    if (row < cycles.len && row % Cycles::GROUP_ROWS == 0) {
        cycles.walk_starts[row / Cycles::GROUP_ROWS] = u16(starts >> lane_index());
    }
}
