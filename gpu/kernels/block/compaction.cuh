// Tile compaction: the flagged items of a tile move side by side in shared memory, so that they can
// be stored with accesses that coalesce. They are the items that a selection keeps, or the first
// keys of runs.
#pragma once
#include "block/tile_input.cuh"
#include "block/tile_output.cuh"

// A `TileInput` whose items can be compacted.
template <class Source, class Shape, bool WIDE = IS_WIDE<ItemOf<Source>>>
struct TileCompaction : TileInput<Source, Shape> {
    using T = ItemOf<Source>;

    DeferredOutput<T, Shape> deferred;

    // Moves this thread's flagged items to their places among the tile's results. `rank` is how
    // many items the lower threads have flagged. This can overwrite the tile, so a barrier must
    // have passed since `blocked`.
    DEVICE void compact(const TileSpan<Shape>&, const Items<T, Shape::ITEMS>& items,
                        Flags<Shape> flags, const TileOutput& output, u32 rank) {
        T* next = deferred.place_for(output, this->tile.items.at) + rank;
        UNROLL
        for (u32 i = 0; i < Shape::ITEMS; i++) {
            if (flags >> i & 1) *next++ = items[i];
        }
    }

    // Stores the results from place `first` of the sink on, as far as it has room. The whole block
    // calls it, and a barrier must have passed since `compact`.
    template <class Sink>
    DEVICE void store_to(const Faults& faults, const Source&, const TileOutput& output,
                         const Sink& sink, u64 first, u64 capacity) {
        const T* results = deferred.place_for(output, this->tile.items.at);
        store_striped<Shape::THREADS>(faults, sink, first, results, 0,
                                      count_that_fits(first, output.count, capacity));
    }
};

// Wide items move straight from the source to the sink. Only their offsets in the tile are
// compacted.
template <class Source, class Shape>
struct TileCompaction<Source, Shape, true> : TileInput<Source, Shape> {
    DeferredOutput<u32, Shape> deferred;
    u32 offsets[Shape::TILE];

    template <class View>
    DEVICE void compact(const TileSpan<Shape>& span, const View&, Flags<Shape> flags,
                        const TileOutput& output, u32 rank) {
        for (; flags != 0; flags &= flags - 1) {
            deferred.place_for(output, offsets)[rank++] =
                span.thread_offset() + trailing_zeros(flags);
        }
    }

    template <class Sink>
    DEVICE void store_to(const Faults& faults, const Source& source, const TileOutput& output,
                         const Sink& sink, u64 first, u64 capacity) {
        constexpr u32 ROWS = ROWS_PER_WARP<ItemOf<Source>>;
        const u32* kept = deferred.place_for(output, offsets);
        u32 count = count_that_fits(first, output.count, capacity);
        NO_UNROLL
        for (u32 start = warp_index() * ROWS; start < count;
             start += Shape::THREADS / WARP * ROWS) {
            u32 i = start + lane_index();
            bool has_item = lane_index() < ROWS && i < count;
            u64 position = u64(output.tile) * Shape::TILE + (has_item ? kept[i] : 0);
            WarpMove<true>{faults, first + i, has_item}.move(source, position, sink);
        }
    }
};
