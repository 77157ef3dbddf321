// Gives each thread its items of a tile to look at, however wide they are.
#pragma once
#include "block/tile.cuh"

// A flag mask: bit i belongs to a thread's item i.
template <class Shape>
using Flags = Choose<(Shape::ITEMS > 32), u64, u32>;
static_assert(MOST_ITEMS_PER_THREAD == 8 * sizeof(u64));

// Narrow items pass through shared memory. The whole block makes each call.
template <class Source, class Shape, bool WIDE = IS_WIDE<ItemOf<Source>>>
struct TileInput {
    using T = ItemOf<Source>;
    using Span = TileSpan<Shape>;

    Tile<T, Shape> tile;
    T before_tile;

    // Starts to load the tile, which is there after `wait_for_tiles`.
    DEVICE void start_load(const Faults& faults, const Source& source, const Span& span) {
        tile.start_load(faults, source, span);
    }

    // Also loads the item before the tile, which `predecessor` needs.
    DEVICE void load_predecessor(const Faults& faults, const Source& source, const Span& span) {
        if (thread_index() == 0 && span.tile > 0) before_tile = source.at(faults, span.first - 1);
    }

    // This thread's items, as something to index.
    DEVICE auto blocked(const Faults&, const Source&, const Span& span) const {
        return tile.blocked(span);
    }

    // The item before this thread's, which must exist.
    DEVICE T predecessor(const Faults&, const Source&, const Span& span) const {
        return thread_index() == 0 ? before_tile : tile.items[span.thread_offset() - 1];
    }
};

// Wide items are read where they lie, so there is nothing to load.
template <class Source, class Shape>
struct TileInput<Source, Shape, true> {
    using Span = TileSpan<Shape>;

    struct View {
        const Faults& faults;
        const Source& source;
        u64 first;
        DEVICE decltype(auto) operator[](u32 i) const { return source.at(faults, first + i); }
    };

    DEVICE void start_load(const Faults&, const Source&, const Span&) {}
    DEVICE void load_predecessor(const Faults&, const Source&, const Span&) {}

    DEVICE View blocked(const Faults& faults, const Source& source, const Span& span) const {
        return {faults, source, span.first + span.thread_offset()};
    }

    DEVICE decltype(auto) predecessor(const Faults& faults, const Source& source,
                                      const Span& span) const {
        return source.at(faults, span.first + span.thread_offset() - 1);
    }
};
