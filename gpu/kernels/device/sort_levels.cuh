// Sorts an input of any length in one launch, most significant part first. Each level divides
// every segment up to BINS ways, and a bin that fits a tile is finished in shared memory, so 2^28
// items cross device memory three times whatever the width of their keys.
//
// Preamble: see sort/tile.cuh and sort/level.cuh.
#include "sort/bins.cuh"
#include "sort/fallback.cuh"
#include "sort/tiles.cuh"

// The last block to end zeroes the counters that the levels have used. If the sort has gone past
// its last level, a segment may have been left unsorted, so that block also finishes it.
DEVICE void leave(const Level& level) {
    Progress* progress = level.args.progress;
    sync_block();
    bool is_last =
        thread_index() == 0 && atomic_add_acq_rel(&progress->ended, 1u) + 1 == block_count();
    if (!sync_block_any(is_last)) return;
    NO_UNROLL
    for (u32 depth = thread_index(); depth <= level.depth + 1; depth += THREADS) {
        progress[depth] = {};
    }
    if (level.depth > LEVELS) finish_by_merging(level);
}

KERNEL(sort_levels, Args, Shared, THREADS, BLOCKS) {
    NO_UNROLL
    for (Level level{args, shared, 0, false, true};; level.depth++) {
        visit_bins(level);
        if (level.progress().tiles.tasks == 0 && level.next().strays == 0) return leave(level);
        if (level.progress().in_place) level.writes_spare = false;
        deal_tiles(level);
        level.reads_spare = level.writes_spare, level.writes_spare = !level.reads_spare;
    }
}
