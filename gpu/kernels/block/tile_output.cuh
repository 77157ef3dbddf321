// The results of a tile, where each tile yields a different number of them.
//
// They wait side by side in shared memory until the look-back says where they go. If they are many,
// they overwrite the tile's own items. If they are at most Shape::DEFERRED_ITEMS, they go to a
// small buffer instead. The block can then load its next tile first, and store them afterwards:
// their output is deferred. tile_loop.cuh says why that is faster.
#pragma once
#include "thread/vector_access.cuh"

// Describes the results of one tile.
struct TileOutput {
    u32 tile;
    u32 count;
    u32 buffer;  // Which of the two buffers of a `DeferredOutput` is this tile's.
    // Whether the tile's first item yields a result. Only thread 0 knows, and only kernels that
    // need it set it.
    bool first_item_has_result;

    template <class Shape>
    DEVICE bool can_be_deferred() const {
        return count <= Shape::DEFERRED_ITEMS;
    }
};

// There are two buffers, since one tile's results are still here when the next tile's arrive.
template <class T, class Shape>
struct DeferredOutput {
    // The extra item keeps the array from being empty.
    Items<T, Shape::DEFERRED_ITEMS + 1> buffers[2];

    // Where the results wait: here if they fit, and otherwise in `tile`.
    DEVICE T* place_for(const TileOutput& output, T* tile) {
        return output.can_be_deferred<Shape>() ? buffers[output.buffer].at : tile;
    }
};

// How many of `count` results, from result `first` on, fit in a sink that has `capacity` places.
DEVICE u32 count_that_fits(u64 first, u32 count, u64 capacity) {
    return u32(min<u64>(count, capacity - min(capacity, first)));
}
