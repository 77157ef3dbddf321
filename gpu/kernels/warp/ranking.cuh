// What the top-k kernels compare, load and write.
#pragma once
#include "sort/keys/comparator.cuh"
#include "thread/vector_access.cuh"
#include "warp/shuffle.cuh"

// Keys with their positions, in the order of a stable sort. `Comparator` is a `KeyComparator`.
template <class Comparator, class Position>
struct Ranking {
    using Comparand = typename Comparator::Comparand;
    struct Entry {
        Comparand key;
        Position position;
    };
    static constexpr Position NOWHERE = ~Position(0);
    static constexpr bool HAS_RADIX_KEY = Comparator::HAS_RADIX_KEY;

    Comparator comparator;

    // The entry that stands for no key, and goes after all others.
    static DEVICE Entry empty() {
        Entry entry = {{}, NOWHERE};
        if constexpr (HAS_RADIX_KEY) {
            UNROLL
            for (auto& word : entry.key.at) word = ~word;
        }
        return entry;
    }

    // Whatever a user's comparator says, exactly one of two keys goes before the other. So the two
    // lanes of an exchange agree, and no entry is lost or doubled.
    DEVICE bool precedes(const Entry& a, const Entry& b) const {
        if constexpr (!HAS_RADIX_KEY) {
            if (a.position == NOWHERE || b.position == NOWHERE) return a.position != NOWHERE;
        } else if constexpr (sizeof(Entry) == sizeof(u64)) {
            // One wide comparison takes fewer instructions than two narrow ones.
            return (u64(a.key.at[0]) << 32 | a.position) < (u64(b.key.at[0]) << 32 | b.position);
        }
        return comparator.precedes(a.key, b.key, a.position < b.position);
    }

    // The same as a function, which a network takes.
    DEVICE auto order() const {
        return [this](const Entry& a, const Entry& b) { return precedes(a, b); };
    }

    template <class Source>
    DEVICE Entry entry_of(const Source& source, Position position) const {
        return {comparator.comparand(source.at(comparator.faults, position)), position};
    }

    // This lane's keys of the striped tile that starts at `first`. A load that would be at `end` or
    // past it repeats the key before `end`.
    //
    // A loop should load each tile in the step before the one that uses it. The compiler otherwise
    // saves registers by having only two of the loads in flight.
    template <u32 ITEMS, class Source>
    DEVICE auto load_tile(const Source& source, Position first, Position end) const {
        Position own_first = first + lane_index();
        VectorAccesses<ITEMS, 1> accesses;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) accesses.start[i] = min(own_first + i * WARP, end - 1);
        auto keys = load(comparator.faults, source, accesses);
        // This keeps the loads from being moved to that later step.
        sync_warp();
        return keys;
    }

    // Calls `visit(first, keys)` for each tile of `start..end`, while the next is being loaded.
    // There must be at least one key.
    template <u32 ITEMS, class Source, class Visit>
    DEVICE void for_each_tile(const Source& source, Position start, Position end,
                              Visit visit) const {
        constexpr u32 TILE = ITEMS * WARP;
        auto next = load_tile<ITEMS>(source, start, end);
        NO_UNROLL
        for (Position first = start; first < end; first += TILE) {
            auto keys = make_items<ITEMS>([&](u32 i) { return comparator.comparand(next[i]); });
            if (end - first > TILE) next = load_tile<ITEMS>(source, first + TILE, end);
            visit(first, keys);
        }
    }

    // Writes the entry's key and position to one place of a sink. An empty entry gives a key of
    // zeros, and a position with every bit set.
    template <class Index, class Source, class Sink>
    DEVICE void write(const Entry& entry, const Source& source, const Sink& sink, u64 place) const {
        using Key = ItemOf<Source>;
        const Faults& faults = comparator.faults;
        bool is_empty = entry.position == NOWHERE;
        Key key = is_empty ? Key{} : Key(source.at(faults, entry.position));
        sink.put(faults, place, record(key, is_empty ? Index(~0ull) : Index(entry.position)));
    }
};
