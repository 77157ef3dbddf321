// Sorts an input of any length in one launch, most significant part first. Each level divides
// every segment up to BINS ways, and a bin that fits a tile is finished in shared memory, so 2^28
// items cross device memory three times whatever the width of their keys.
//
// Preamble: see sort/tile.cuh and sort/level.cuh.
#include "sort/bins.cuh"
#include "sort/tiles.cuh"

KERNEL(sort_levels, Args, Shared, THREADS, BLOCKS) {
    NO_UNROLL for (Level level{args, shared, 0, false, true};; level.depth++) {
        visit_bins(level);
        if (level.progress().tiles.tasks == 0 && level.next().strays == 0) return;
        if (level.progress().in_place) level.writes_spare = false;
        deal_tiles(level);
        level.reads_spare = level.writes_spare, level.writes_spare = !level.reads_spare;
    }
}
