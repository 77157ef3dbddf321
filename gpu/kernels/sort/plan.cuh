// The plan phase: chooses each segment's split, and lists its chunks and spans as tasks.
#pragma once
#include "sort/choose.cuh"
#include "sort/level.cuh"

DEVICE void list_pieces(const Extent& extent, u32 segment, u32 piece, u32 count, Task* tasks) {
    for (u32 i = thread_index(); i < count; i += THREADS) {
        Offset at = Offset(i) * piece;
        tasks[i] = {extent.start + at, u32(lesser<Offset>(piece, extent.len - at)), segment};
    }
}

DEVICE void plan_segment(const Level& level, u32 segment) {
    const Args& args = level.args;
    Shared& shared = level.shared;
    Extent extent = level.depth == 0 ? Extent{0, Offset(args.len), false} : args.extents[segment];
    Split split = {Method::Settled, 0, {}};
    if (!extent.settled) {
        u64 seed = args.seed + (u64(scramble(args.seed + extent.start + (u64(level.depth) << 48))) << 32);
        Keys keys = field<0>(level.from().parts).from(extent.start);
        split = choose_split(level.judge(), keys, extent.len, args.bucket, seed, shared.tile, shared.split.splitters);
    }

    u32 spans = pieces_of(extent.len, args.span), chunks = extent.settled ? 0 : pieces_of(extent.len, level.chunk());
    if (thread_index() == 0) {
        Progress& progress = level.progress();
        Offset claims[] = {
            atomic_add(&progress.bins, Offset(split.bins)),
            atomic_add(&progress.span_rows, Offset(spans) * split.bins),
            atomic_add(&progress.chunk_rows, Offset(chunks) * split.bins),
            progress.move.add_tasks(spans),
            progress.count.add_tasks(chunks),
        };
        args.segments[segment] = {{extent.start, extent.len, split, claims[0], claims[1], claims[2]}, 0};
        shared.claims[0] = claims[0], shared.claims[1] = claims[3], shared.claims[2] = claims[4];
    }
    sync_block();

    if (split.method >= Method::Splitters) {
        for (u32 bin = thread_index(); bin < split.bins; bin += THREADS) {
            args.splitters[shared.claims[0] + bin] = shared.split.splitters.tree[bin];
            args.has_twin[shared.claims[0] + bin] = shared.split.splitters.has_twin[bin];
        }
    }
    list_pieces(extent, segment, args.span, spans, args.spans + shared.claims[1]);
    list_pieces(extent, segment, level.chunk(), chunks, args.chunks + shared.claims[2]);
}

DEVICE void plan_segments(const Level& level, u32 segments) {
    if (segments == 0) return;
    for (u32 finished = 0;; finished++) {
        u32& ticket = level.shared.drawn[finished % 2].segment;
        if (thread_index() == 0) ticket = level.progress().plan.draw();
        sync_block();
        if (ticket >= segments) return level.progress().plan.report(finished);
        plan_segment(level, ticket);
    }
}
