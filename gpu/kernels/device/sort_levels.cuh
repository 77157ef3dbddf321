// Sorts inputs of any length in one launch, with a hybrid of an MSD radix sort and a sample sort.
// sort/README.md has the design. Each level of the recursion has two phases:
//
// 1. The part phase (sort/levels/part_phase.cuh) sorts each part that fits a tile. For each longer
//    one, it chooses a classifier from a sample of the keys.
// 2. The tile phase (sort/levels/tile_phase.cuh) sorts each tile of those segments by bin, and
//    packs their bins into the parts of the next level.
//
// Preamble: see sort/levels/level.cuh. BLOCKS should fit on a multiprocessor together, and
// SHARED_BUDGET is the shared memory that the host has allowed for each. COUNTER_BYTES is the room
// at `args.counters`.
#include "sort/levels/fallback.cuh"
#include "sort/levels/part_phase.cuh"
#include "sort/levels/tile_phase.cuh"

static_assert(sizeof(Shared) <= SHARED_BUDGET);
// After the levels that split segments, two more bring everything back to the primary buffer.
static_assert((LEVELS + 2) * sizeof(LevelCounters) <= COUNTER_BYTES);

// The last block to finish zeroes the counters that the levels have used, for the next launch. If
// the sort has gone past its last level, a segment may have been left unsorted, so that block also
// runs the fallback.
DEVICE void finish(const Level& level) {
    LevelCounters* counters = level.args.counters;
    sync_block();
    bool is_last = thread_index() == 0 &&
                   atomic_add_acq_rel(&counters[0].finished_blocks, 1u) + 1 == block_count();
    if (!sync_block_any(is_last)) return;
    NO_UNROLL
    for (u32 depth = thread_index(); depth <= level.depth; depth += THREADS) {
        counters[depth] = {};
    }
    if (level.depth <= LEVELS) return;
    NO_UNROLL
    for (u32 i = 0; i < level.input_count(); i++) finish_by_merging(level, level.input(i));
}

KERNEL(sort_levels, Args, Shared, THREADS, BLOCKS) {
    Level level = {args, shared, 0};
    shared.runner.start(level.counters().parts);
    NO_UNROLL
    for (; run_part_phase(level); level.depth++) run_tile_phase(level);
    finish(level);
}
