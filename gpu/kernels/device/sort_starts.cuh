// Marks the rows at which the walks of sort/cycles.cuh start. Preamble: Position, THREADS,
// WALK_BYTES.
#include "sort/cycles.cuh"
#include "warp/shuffle.cuh"

struct Args {
    Faults faults;
    Cycles cycles;
    const Position* positions;
};
struct Shared {};

KERNEL(sort_starts, Args, Shared, THREADS, 1) {
    const Cycles& cycles = args.cycles;
    u64 row = u64(block_index()) * THREADS + thread_index();
    LaneMask starts = ballot(row < cycles.len && cycles.starts_walk(args.positions, row));
    if (row < cycles.len && row % Cycles::GROUP == 0) {
        cycles.starts[row / Cycles::GROUP] = u16(starts >> lane_index());
    }
}
