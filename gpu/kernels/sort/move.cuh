// The move and finish phases, which are the ones that write items.
#pragma once
#include "sort/finish.cuh"
#include "sort/level.cuh"

// Writes a tile as it is.
DEVICE void copy_out(const Pairs& tile, u32 len, const Pairs& to) {
    for (u32 i = thread_index(); i < len; i += THREADS) to.set(i, tile.get(i));
}

// Sorts each tile of a span by bin, and appends each bin's items to that bin on the other side.
struct Mover {
    const Level& level;
    Split split;
    Offset position;  // Of the tile.
    Offset ends[2];   // Where the next items of this thread's two bins go.

    DEVICE void prepare(const Task& task, u32 at) {
        position = task.start + at;
        if (at > 0) return;
        const Args& args = level.args;
        Plan plan = args.segments[task.segment].plan;
        split = plan.split;
        level.load_splitters(plan);
        UNROLL for (u32 which = 0; which < 2; which++) {
            u32 bin = 2 * thread_index() + which;
            ends[which] = bin >= split.bins ? 0
                : args.bin_starts[plan.first_bin + bin] + args.chunk_rows[level.chunk_row(plan, position) + bin]
                    + args.span_rows[level.span_row(plan, position) + bin];
        }
    }

    DEVICE void work(const Task&, const Pairs& tile, u32 len) {
        if (split.method == Method::Settled) return copy_out(tile, len, level.to().from(position));
        Shared& shared = level.shared;
        u32 words[ITEMS];
        if (warp_has_items(len)) {
            classify(level.judge(), split, shared.split.splitters, field<0>(tile.parts), len, words);
            UNROLL for (u32 i = 0; i < ITEMS; i++) words[i] = (slot(i) < len ? words[i] : split.bins - 1) << INDEX_BITS | slot(i);
        }
        // Padding swells the last count, but only a span's last tile has any.
        u32 counts[2] = {};
        sort_by_digit(words, len, INDEX_BITS, split.bins, shared.tile, [&](u32 which, u32 start, u32 count) {
            shared.split.shifts[2 * thread_index() + which] = ends[which] - start;
            counts[which] = count;
        });
        ends[0] += counts[0], ends[1] += counts[1];
        write_out(tile, len, shared.tile, level.to(), [&](u32 i, u32 word) { return Offset(shared.split.shifts[word >> INDEX_BITS] + i); });
    }

    DEVICE void close(const Task&) {}
};

// Sorts each bucket into its place in the input. A bucket's `segment` says whether it is settled.
struct Finisher {
    const Level& level;

    DEVICE void prepare(const Task&, u32) {}
    DEVICE void work(const Task& task, const Pairs& tile, u32 len) {
        Pairs to = level.args.pairs.from(task.start);
        if (task.segment) copy_out(tile, len, to);
        else finish_tile(level.judge(), tile, len, level.shared.tile, level.shared.repairs, to);
    }
    DEVICE void close(const Task&) {}
};
