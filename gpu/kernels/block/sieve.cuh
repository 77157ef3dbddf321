// A tile of which only some items go on, side by side: those that a select keeps, or the first keys
// of runs.
// Preamble: those of tile.cuh, and TEAM.
#pragma once
#include "block/tile.cuh"
#include "warp/team.cuh"

// One bit for each of a thread's items.
using Flags = Choose<(ITEMS > 32), u64, u32>;

// How many of `count` results, from result `first` on, a sink has room for.
DEVICE u32 fitting(u64 first, u32 count, u64 capacity) { return u32(lesser<u64>(count, capacity - lesser(capacity, first))); }

// Narrow items pass through shared memory.
template <class Source, bool WIDE = IS_WIDE<ItemOf<Source>>> struct Sieve {
    using T = ItemOf<Source>;
    Tile<T> tile;

    DEVICE void fetch(const Faults& faults, const Source& source, const Span& span) { tile.fetch(faults, source, span); }
    DEVICE auto mine(const Faults&, const Source&, const Span& span) const { return tile.mine(span); }

    // The item before this thread's. Thread 0 has to go to the source, and should ask early.
    DEVICE T before_tile(const Faults& faults, const Source& source, const Span& span) const {
        return thread_index() == 0 && span.tile > 0 ? T(source.at(faults, span.first - 1)) : T{};
    }
    DEVICE T before_mine(const Faults&, const Source&, const Span& span, const T& before_tile) const {
        return thread_index() == 0 ? before_tile : tile.items[span.offset() - 1];
    }

    // Lines up the flagged items from `slot` on. A barrier must have passed since `mine`.
    DEVICE void keep(const Span&, const Items<T, ITEMS>& items, Flags flags, u32 slot) {
        T* next = tile.items.at + slot;
        UNROLL for (u32 i = 0; i < ITEMS; i++)
            if (flags >> i & 1) *next++ = items[i];
    }

    // Stores the first `count` kept items from place `to` on. A barrier must have passed since `keep`.
    template <class Sink>
    DEVICE void flush(const Faults& faults, const Source&, const Span&, const Sink& sink, u64 to, u32 count) const {
        tile.flush(faults, sink, to, 0, count);
    }
};

// Wide items stay where they are until they move to the sink, and only their positions line up.
template <class Source> struct Sieve<Source, true> {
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

    DEVICE bool before_tile(const Faults&, const Source&, const Span&) const { return false; }
    DEVICE decltype(auto) before_mine(const Faults& faults, const Source& source, const Span& span, bool) const {
        return source.at(faults, span.first + span.offset() - 1);
    }

    DEVICE void keep(const Span& span, const View&, Flags flags, u32 slot) {
        for (; flags != 0; flags &= flags - 1) positions[slot++] = span.offset() + trailing_zeros(flags);
    }

    template <class Sink>
    DEVICE void flush(const Faults& faults, const Source& source, const Span& span, const Sink& sink, u64 to, u32 count) const {
        Team<TEAM> team;
        NO_UNROLL for (u32 i = team.number(); i < count; i += THREADS / TEAM)
            team.move(faults, source, span.first + positions[i], sink, to + i);
    }
};
