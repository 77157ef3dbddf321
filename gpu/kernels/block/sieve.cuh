// A tile of which only some items go on, side by side: those that a select keeps, or the first keys
// of runs. If they are few they line up in a stash, which frees the tile.
// Preamble: those of tile.cuh, TEAM and STASH.
#pragma once
#include "block/tile.cuh"
#include "warp/team.cuh"

// One bit for each of a thread's items.
using Flags = Choose<(ITEMS > 32), u64, u32>;

// How many of `count` results, from result `first` on, a sink has room for.
DEVICE u32 fitting(u64 first, u32 count, u64 capacity) {
    return u32(min<u64>(count, capacity - min(capacity, first)));
}

// The results of a tile.
struct Line {
    u32 tile, count, side;
    bool has_first;  // For thread 0: whether the first item yields one.
};

// It has two sides, so that it can keep one tile's results while those of the next line up.
template <class T>
struct Stash {
    Items<T, STASH + 1> sides[2];
    DEVICE T* place_of(const Line& line, T* otherwise) {
        return line.count <= STASH ? sides[line.side].at : otherwise;
    }
};

// Narrow items pass through shared memory.
template <class Source, bool WIDE = IS_WIDE<ItemOf<Source>>>
struct Sieve {
    using T = ItemOf<Source>;
    Stash<T> stash;
    T before_tile;
    Tile<T> tile;

    DEVICE void fetch(const Faults& faults, const Source& source, const Span& span) {
        tile.fetch(faults, source, span);
    }
    DEVICE auto mine(const Faults&, const Source&, const Span& span) const {
        return tile.mine(span);
    }

    // The item before this thread's, if `fetch_before` went with the `fetch`.
    DEVICE void fetch_before(const Faults& faults, const Source& source, const Span& span) {
        if (thread_index() == 0 && span.tile > 0) before_tile = source.at(faults, span.first - 1);
    }
    DEVICE T before_mine(const Faults&, const Source&, const Span& span) const {
        return thread_index() == 0 ? before_tile : tile.items[span.offset() - 1];
    }

    // Lines up the flagged items from `slot` on. A barrier must have passed since `mine`.
    DEVICE void keep(const Span&, const Items<T, ITEMS>& items, Flags flags, const Line& line,
                     u32 slot) {
        T* next = stash.place_of(line, tile.items.at) + slot;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            if (flags >> i & 1) *next++ = items[i];
        }
    }

    // Stores those that fit, from place `to` on. A barrier must have passed since `keep`.
    template <class Sink>
    DEVICE void flush(const Faults& faults, const Source&, const Line& line, const Sink& sink,
                      u64 to, u64 capacity) {
        store_line(faults, sink, to, stash.place_of(line, tile.items.at), 0,
                   fitting(to, line.count, capacity));
    }
};

// Wide items stay where they are until they move to the sink, and only their positions line up.
template <class Source>
struct Sieve<Source, true> {
    Stash<u32> stash;
    u32 positions[TILE];

    struct View {
        const Faults& faults;
        const Source& source;
        u64 first;
        DEVICE decltype(auto) operator[](u32 i) const { return source.at(faults, first + i); }
    };

    DEVICE void fetch(const Faults&, const Source&, const Span&) {}
    DEVICE View mine(const Faults& faults, const Source& source, const Span& span) const {
        return {faults, source, span.first + span.offset()};
    }

    DEVICE void fetch_before(const Faults&, const Source&, const Span&) {}
    DEVICE decltype(auto) before_mine(const Faults& faults, const Source& source,
                                      const Span& span) const {
        return source.at(faults, span.first + span.offset() - 1);
    }

    DEVICE void keep(const Span& span, const View&, Flags flags, const Line& line, u32 slot) {
        for (; flags != 0; flags &= flags - 1) {
            stash.place_of(line, positions)[slot++] = span.offset() + trailing_zeros(flags);
        }
    }

    template <class Sink>
    DEVICE void flush(const Faults& faults, const Source& source, const Line& line,
                      const Sink& sink, u64 to, u64 capacity) {
        Team<TEAM> team;
        NO_UNROLL
        for (u32 i = team.number(); i < fitting(to, line.count, capacity); i += THREADS / TEAM) {
            team.move(faults, source, u64(line.tile) * TILE + stash.place_of(line, positions)[i],
                      sink, to + i);
        }
    }
};
