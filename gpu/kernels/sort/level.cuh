// The state of a sort that takes several levels. A level gathers the bins of the one before, from
// the input or from its spare copy, and writes to the other side. A bin that fits a tile is a
// bucket, and is finished. A longer one becomes a segment, whose tiles are dealt into new bins.
//
// Preamble: LEVELS, the most levels that divide segments, and the sizes that the host assumes:
// PROGRESS_BYTES and SEGMENT_BYTES.
#pragma once
#include "sort/choose.cuh"
#include "sort/phase.cuh"
#include "sort/runs.cuh"

struct Extent {
    Offset start, len;
};

struct Segment {
    Runs source;
    Extent extent;
    Split split;
    u16* rows;
    u32 first_tile, first_bin;  // Among those of the level.
};

struct ListedBin {
    u32 segment : 31;
    u32 settled : 1;  // Whether all its keys tie.
};
struct ListedTile {
    u32 segment, first_run, skip;
};

// One level's counters. They are zero between launches.
struct Progress {
    Phase bins, tiles;
    u32 strays, segments;
    u64 rows;
    // For the first level: whether it writes its tiles back where they were; the blocks that have
    // ended.
    u32 in_place, ended;
};

static_assert(sizeof(Progress) <= PROGRESS_BYTES && sizeof(Segment) <= SEGMENT_BYTES);

// What one level writes and the next reads while it writes its own.
struct Lists {
    Segment* segments;
    ListedBin* bins;
    u16* rows;
};

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Pairs spare;
    u64 len, seed;
    u32 bucket, first_tile;  // Lengths. The first level's tiles are cut to share the work evenly.
    Progress* progress;
    Lists lists[2];
    ListedTile* tiles;
    Splitter* splitters;
    Extent* strays;  // Sorted ranges in the spare copy, which the next level brings home.
};

// A bin or a tile: where its items are, and where they go.
struct Task {
    bool exists, settled;
    Runs runs;
    Cut cut;
    Extent extent;
    // For a tile.
    Split split;
    u16* row;
    u32 rows_left, first_bin;
};

// A segment while it is planned.
struct Draft {
    Segment segment;
    Goal goal;
    u32 number;
};

struct Shared {
    TileMemory tile;
    RunMap map;
    Splitters splitters;
    BlockScan<Extent, THREADS> scan;
    Task drawn[2];
    Draft draft;
};

struct Level {
    const Args& args;
    Shared& shared;
    u32 depth;
    bool reads_spare, writes_spare;

    DEVICE Judge judge() const { return {args.faults, args.order}; }
    DEVICE Progress& progress() const { return args.progress[depth]; }
    DEVICE Progress& next() const { return args.progress[depth + 1]; }
    DEVICE const Lists& lists() const { return args.lists[depth % 2]; }
    DEVICE const Lists& last_lists() const { return args.lists[1 - depth % 2]; }
    DEVICE Pairs from() const { return reads_spare ? Pairs(args.spare) : Pairs(args.pairs); }
    DEVICE Pairs to() const { return writes_spare ? Pairs(args.spare) : Pairs(args.pairs); }
    static DEVICE u32 tile_at(const Args& args, u32 depth) {
        return depth == 0 ? args.first_tile : TILE;
    }
    DEVICE u32 tile() const { return tile_at(args, depth); }

    // Where this thread's items of a task are. Scattered ones must have been mapped.
    DEVICE void locate(const Task& task, const Slots& slots, Offset (&origins)[ITEMS]) const {
        if (task.runs.count > 0) return shared.map.locate(slots, shared.tile, origins);
        Offset start = task.extent.start;
        slots.each([&](u32 i) { origins[i] = start + slots.real(i); });
    }

    // Starts to load the tile. It holds one barrier, after which the tile's `origins` are free.
    DEVICE void fetch(const Slots& slots, const Offset (&origins)[ITEMS]) const {
        ::fetch(shared.tile.pairs(), from(), slots, origins);
        sync_block();
    }

    // Writes the tile, which `index` puts in its final order.
    template <class Index>
    DEVICE void deliver(Offset start, u32 len, Index index) const {
        if (writes_spare && thread_index() == 0) {
            args.strays[atomic_add(&next().strays, 1u)] = {start, len};
        }
        write_out(shared.tile.pairs(), len, to().from(start), index);
    }
};

DEVICE u32 pieces_of(Offset len, u32 piece) { return (len - 1) / piece + 1; }
