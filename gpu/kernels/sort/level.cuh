// The state of device/sort_levels.cuh, whose opening comment explains the words that are used here.
//
// Preamble: see level_tile.cuh and sampling.cuh. LEVELS is the most levels that split segments.
#pragma once
#include "sort/fragments.cuh"
#include "sort/sampling.cuh"
#include "sort/task_queue.cuh"

// A range of positions in a buffer.
struct Extent {
    Offset start, len;
};

DEVICE u32 tiles_in(Offset len, u32 tile_len) { return (len - 1) / tile_len + 1; }

// ---- Global memory

struct Segment {
    Fragments fragments;  // Where its items are before this level moves them.
    Extent extent;        // Where they are afterwards.
    Classifier classifier;
    u16* bin_offsets;  // Those of its tiles, which fragments.cuh describes.
    u32 first_tile;    // The ticket of its first tile, in this level.
    u32 first_bin;     // The ticket of its first bin, in the next level.
};

struct ListedBin {
    u32 segment : 31;
    u32 all_equal : 1;  // Whether its keys are known to be equal, so that it needs no sorting.
};

// A tile of a segment starts `skip` items into one of the segment's fragments.
struct ListedTile {
    u32 segment;
    u32 first_fragment;
    u32 skip;
};

// Each level has its own counters. They are zero between launches.
struct LevelCounters {
    TaskQueue bins;
    TaskQueue tiles;
    u32 copy_backs;
    u32 segments;
    u64 bin_offsets;
    // Only the first level uses these two.
    u32 in_place;  // Whether it writes its tiles back to the primary buffer.
    u32 finished_blocks;
};

// What a level writes for the next. That one reads them while it writes its own, so there are two
// sets.
struct LevelLists {
    Segment* segments;
    ListedBin* bins;
    u16* bin_offsets;
};

struct Args {
    Faults faults;
    Pairs pairs;  // The primary buffer.
    Order order;
    Pairs alternate;
    u64 len;
    u64 seed;
    u32 bucket_len;      // The mean length that buckets should have.
    u32 first_tile_len;  // The first level's tiles may be shorter, to share the work evenly.
    LevelCounters* counters;
    LevelLists lists[2];
    ListedTile* tiles;
    Splitter* splitters;  // The upper splitter of each bin, by the bin's ticket.
    Extent* copy_backs;
};

// ---- Shared memory

// A bin or a tile: where its items come from, and where they go.
struct Task {
    bool exists;
    bool only_copy;  // Whether its items keep their order.
    Fragments fragments;
    FragmentRange range;
    Extent extent;

    // Only a tile has the rest.
    Classifier classifier;
    u16* bin_offsets;
    u32 missing_tiles;  // How many tiles its interleaved group lacks, if it is the last tile.
    u32 first_bin;
};

// A segment while a block plans it.
struct SegmentDraft {
    Segment segment;
    SplitGoal goal;
    u32 index;  // Its place in the level's list of segments.
};

struct Shared {
    Tile tile;
    GatherMap gather_map;
    SplitterTree splitter_tree;
    BlockScan<Extent, THREADS> scan;
    Task tasks[2];
    SegmentDraft draft;
};

// ---- A thread's view of the level that its block is in

struct Level {
    const Args& args;
    Shared& shared;
    u32 depth;
    bool reads_alternate;
    bool writes_alternate;

    DEVICE Comparator comparator() const { return {args.faults, args.order}; }
    DEVICE LevelCounters& counters() const { return args.counters[depth]; }
    DEVICE LevelCounters& next_counters() const { return args.counters[depth + 1]; }
    DEVICE const LevelLists& lists() const { return args.lists[depth % 2]; }
    DEVICE const LevelLists& previous_lists() const { return args.lists[1 - depth % 2]; }
    DEVICE Pairs from() const {
        return reads_alternate ? Pairs(args.alternate) : Pairs(args.pairs);
    }
    DEVICE Pairs to() const { return writes_alternate ? Pairs(args.alternate) : Pairs(args.pairs); }
    DEVICE u32 tile_len() const { return depth == 0 ? args.first_tile_len : TILE; }
    DEVICE u32 previous_tile_len() const { return depth == 1 ? args.first_tile_len : TILE; }

    // Finds the position of the item for each of this thread's slots. If the task has fragments,
    // the gather map must have been built from them.
    DEVICE void find_origins(const Task& task, const Slots& slots, Offset (&origins)[ITEMS]) const {
        if (task.fragments.count > 0) {
            return shared.gather_map.find_origins(shared.tile, slots, origins);
        }
        Offset start = task.extent.start;
        slots.for_each([&](u32 i) { origins[i] = start + slots.clamped(i); });
    }

    // Starts to load the tile. It ends with a barrier, after which the tile's `origins` may be
    // overwritten.
    DEVICE void start_loading(const Slots& slots, const Offset (&origins)[ITEMS]) const {
        start_gather(shared.tile.pairs(), from(), slots, origins);
        sync_block();
    }

    // Stores a tile whose pairs `slot_of` puts in their final order. If they go to the alternate
    // buffer, the next level is told to copy them back.
    template <class SlotOf>
    DEVICE void store_final(Offset start, u32 len, SlotOf slot_of) const {
        if (writes_alternate && thread_index() == 0) {
            args.copy_backs[atomic_add(&next_counters().copy_backs, 1u)] = {start, len};
        }
        store_tile(shared.tile, len, to().from(start), slot_of);
    }
};
