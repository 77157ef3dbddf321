// Long-lived blocks that take one tile after another, each of which yields some results to store.
// A block that waits to look back loads nothing, and the slowest of hundreds sets that wait. So
// results that fit in a stash stay there for a turn, by when every earlier tile has long posted.
// Preamble: those of sieve.cuh.
#pragma once
#include "block/look_back.cuh"
#include "block/sieve.cuh"

// The shared memory of the turns. The whole block calls `take`.
template <class T>
struct Turns {
    LookBack<T, THREADS> look_back;
    Line stashed[2];

    // `fetch(span)` starts to load a tile. `examine(span, side)` posts its total, lines up its
    // results and returns their `Line`. `finish(line, prefix)` stores them.
    template <class Combine, class Fetch, class Examine, class Finish>
    DEVICE void take(const TileStatus& status, u64 len, Combine combine, Fetch fetch,
                     Examine examine, Finish finish) {
        bool one_each = block_count() == status.tiles, stashes = false, has_stashed = false;
        u32 tile = look_back.take_tile(status);
        NO_UNROLL
        for (u32 side = 0; tile < status.tiles || has_stashed; side ^= 1) {
            bool has_tile = tile < status.tiles;
            Line line = {};
            if (has_tile) {
                fetch(Span(tile, len, !stashes));
                wait_for_tiles();
                line = examine(Span(tile, len), side);
            }

            // A tile is drawn only when no long wait is ahead, since later tiles will wait for it.
            stashes = has_tile && line.count <= STASH && tile + 1 < status.tiles && !one_each;
            if (stashes) look_back.draw_tile(status);
            if (stashes && thread_index() == 0) stashed[side] = line;
            // Finish the stashed tile (0) and this one (1), as each is due. A loop compiles that
            // once.
            NO_UNROLL
            for (u32 i = !has_stashed; i < 1 + (has_tile && !stashes); i++) {
                if (i == 1 && has_stashed) sync_block();
                Line next = i == 0 ? stashed[side ^ 1] : line;
                finish(next, look_back.prefix(status, next.tile, combine));
            }
            if (one_each || !has_tile) return;
            if (!stashes) look_back.draw_tile(status);
            has_stashed = stashes && line.count > 0;
            tile = look_back.drawn_tile();
        }
    }
};
