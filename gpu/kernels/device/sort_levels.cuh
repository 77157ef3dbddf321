// Sorts an input of any length in one launch, most significant part first. Each level divides
// every segment up to BINS ways, and a bin that fits a tile is finished in shared memory, so 2^28
// items cross device memory three times whatever the width of their keys.
//
// Preamble: see sort/tile.cuh, sort/phase.cuh and sort/level.cuh.
#include "sort/count.cuh"
#include "sort/move.cuh"
#include "sort/plan.cuh"

KERNEL(sort_levels, Args, Shared, THREADS, BLOCKS) {
    NO_UNROLL for (u32 depth = 0;; depth++) {
        Level level{args, shared, depth};
        Progress& progress = level.progress();
        const Pairs& pairs = level.from();
        auto& room = shared.tile.pairs;

        u32 segments = depth == 0 ? 1 : progress.plan.tasks;
        plan_segments(level, segments);
        work_through(progress.finish, args.buckets, TILE, pairs, room, shared.drawn, Finisher{level});
        if (segments == 0) return;
        progress.finish.await(progress.finish.tasks);
        progress.plan.await(segments);

        work_through(progress.count, args.chunks, args.tile, field<0>(pairs.parts), field<0>(room), shared.drawn, Counter{level});
        progress.count.await(progress.count.tasks);

        work_through(progress.move, args.spans, args.tile, pairs, room, shared.drawn, Mover{level});
        progress.move.await(progress.move.tasks);
    }
}
