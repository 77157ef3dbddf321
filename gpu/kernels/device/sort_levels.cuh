// Sorts an input of any length in one launch, with a hybrid of an MSD radix sort (Stehle and
// Jacobsen, "A Memory Bandwidth-Efficient Hybrid Radix Sort on GPUs") and a sample sort (Leischner,
// Osipov and Sanders, "GPU Sample Sort").
//
// A segment is a range of the input that can be sorted on its own. Each level of the recursion
// splits every segment into at most BINS bins. A bin that fits a tile is a bucket, which the next
// level sorts in shared memory. A longer bin becomes a segment of the next level. So 2^28 items
// cross device memory three times, whatever the width of their keys. A level has two phases:
//
// 1. The bin phase (sort/bin_phase.cuh) sorts each bucket. For each longer bin, it chooses a
//    classifier from a sample of the keys: linear binning if they are spread evenly, and splitters
//    otherwise.
// 2. The tile phase (sort/tile_phase.cuh) sorts each tile of each segment by bin, and stores it
//    whole. A bin is then one fragment of every tile, which the next level gathers
//    (sort/fragments.cuh).
//
// The primary buffer is the input, and the alternate buffer is scratch of the same size. A level
// reads one and writes the other. Sorted items that land in the alternate buffer are listed as a
// copy-back range, which the next level copies to the primary buffer.
//
// Preamble: see sort/level.cuh. BLOCKS should fit on a multiprocessor together, and SHARED_BUDGET
// is the shared memory that the host has allowed for each. COUNTER_BYTES is the room at
// `args.counters`.
#include "sort/bin_phase.cuh"
#include "sort/fallback.cuh"
#include "sort/tile_phase.cuh"

static_assert(sizeof(Shared) <= SHARED_BUDGET);
// After the levels that split segments, two more bring everything back to the primary buffer, and
// the last of those reads the counters of a third.
static_assert((LEVELS + 3) * sizeof(LevelCounters) <= COUNTER_BYTES);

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
    for (u32 depth = thread_index(); depth <= level.depth + 1; depth += THREADS) {
        counters[depth] = {};
    }
    if (level.depth > LEVELS) finish_by_merging(level);
}

KERNEL(sort_levels, Args, Shared, THREADS, BLOCKS) {
    Level level = {args, shared, /*depth=*/0, /*reads_alternate=*/false, /*writes_alternate=*/true};
    NO_UNROLL
    while (true) {
        // Sort the buckets, and plan the segments.
        run_bin_phase(level);
        if (level.counters().tiles.added == 0 && level.next_counters().copy_backs == 0) {
            return finish(level);
        }

        // Split the segments.
        if (level.counters().in_place) level.writes_alternate = false;
        run_tile_phase(level);

        // Swap the buffers.
        level.reads_alternate = level.writes_alternate;
        level.writes_alternate = !level.reads_alternate;
        level.depth++;
    }
}
