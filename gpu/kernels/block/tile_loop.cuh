// Takes a block through its tiles, in a kernel where each tile yields some number of results and a
// look-back says where they go. The kernel gives its phases as the methods of a `work` object:
//
//   start_load(span)       Starts to load a tile.
//   process(span, buffer)  Publishes the tile's aggregate, leaves its results in shared memory, and
//                          returns their `TileOutput`. It must contain a barrier.
//   store(output, prefix)  Stores those results. A barrier has passed since `process`.
//
// If an output is deferred, the block processes its next tile before it stores that output.
// Otherwise `store` follows `process` at once. The output of the last tile is never deferred.
#pragma once
#include "block/look_back.cuh"
#include "block/tile.cuh"
#include "block/tile_output.cuh"

// A persistent tile loop: only as many blocks are launched as run at once, and each takes one tile
// after another.
//
// A block that waits in a look-back loads nothing, and the slowest of hundreds of earlier tiles
// decides how long it waits. So a block defers its output whenever it can. By the time it has
// processed another tile, the earlier tiles have long since published, and there is no wait.
template <class Aggregate, class Shape>
struct PersistentTileLoop {
    LookBack<Aggregate, Shape::THREADS, Shape::RECENT_GROUPS> look_back;
    TileOutput deferred[2];

    // The whole block calls it.
    template <class Combine, class Work>
    DEVICE void run(const TileStatus& status, u64 len, Combine combine, Work& work) {
        bool one_tile_each = block_count() >= status.tiles;
        bool defers = false;        // Whether the latest tile's output is deferred.
        bool has_deferred = false;  // Whether the tile before it has results left to store.
        u32 tile = look_back.take_tile(status);
        NO_UNROLL
        for (u32 buffer = 0; tile < status.tiles || has_deferred; buffer ^= 1) {
            // Load and process a tile, unless only a deferred output is left. A block that has just
            // deferred is unlikely to wait, so it has no use for a prefetch.
            bool has_tile = tile < status.tiles;
            TileOutput output = {};
            if (has_tile) {
                work.start_load(TileSpan<Shape>(tile, len, !defers));
                wait_for_tiles();
                output = work.process(TileSpan<Shape>(tile, len), buffer);
            }

            // Later tiles will wait for the one that this block takes next. So it asks early only
            // if it defers, and has no long wait ahead of it.
            defers = has_tile && output.can_be_deferred<Shape>() && tile + 1 < status.tiles &&
                     !one_tile_each;
            if (defers) look_back.request_tile(status);
            if (defers && thread_index() == 0) deferred[buffer] = output;

            // Look back and store: in step 0 for the tile before, if it was deferred, and in step 1
            // for this tile, unless it is. As a loop, `store` is compiled only once.
            u32 end = 1 + (has_tile && !defers);
            NO_UNROLL
            for (u32 step = has_deferred ? 0 : 1; step < end; step++) {
                // The second look-back reuses the shared memory of the first.
                if (step == 1 && has_deferred) sync_block();
                TileOutput due = step == 0 ? deferred[buffer ^ 1] : output;
                work.store(due, look_back.prefix(status, due.tile, combine));
            }

            // Take the next tile.
            if (one_tile_each || !has_tile) return;
            if (!defers) look_back.request_tile(status);
            has_deferred = defers && output.count > 0;
            tile = look_back.requested_tile();
        }
    }
};

// The same phases for a kernel that has a block for every tile, and defers nothing.
template <class Aggregate, class Shape>
struct SingleTile {
    LookBack<Aggregate, Shape::THREADS, Shape::RECENT_GROUPS> look_back;

    template <class Combine, class Work>
    DEVICE void run(const TileStatus& status, u64 len, Combine combine, Work& work) {
        TileSpan<Shape> span(look_back.take_tile(status), len);
        work.start_load(span);
        wait_for_tiles();
        TileOutput output = work.process(span, 0);
        // A tile with no results need not look back, but the last one has the total to report.
        if (output.count == 0 && !span.is_last()) return;
        work.store(output, look_back.prefix(status, span.tile, combine));
    }
};
