// The state of device/sort_levels.cuh. The README of the sort explains the words that are used
// here.
//
// Preamble: see level_tile.cuh and sampling.cuh. LEVELS is the most levels that split segments.
// TIES_DIFFER is false if pairs whose keys tie are the same in every bit, and so have no order to
// keep. KEY_TIES_DIFFER says the same of the keys alone.
#pragma once
#include "sort/block/sort_and_store.cuh"
#include "sort/levels/extent.cuh"
#include "sort/levels/fragments.cuh"
#include "sort/levels/sampling.cuh"
#include "sort/levels/task_queue.cuh"

using Extent = ExtentOf<Offset>;

// Whether a key can be rebuilt from its radix key. Equal keys then need not be moved.
constexpr bool REBUILDS_KEYS = !KEY_TIES_DIFFER && Comparator::IS_EXACT;

enum class Buffer : u8 { Primary, Alternate };

DEVICE Buffer other(Buffer buffer) { return Buffer(u8(buffer) ^ 1); }

DEVICE u32 tiles_in(Offset len, u32 tile_len) { return (len - 1) / tile_len + 1; }

// ---- Global memory

// Items that can be sorted on their own: an input, or some neighbouring bins of the level before.
struct Part {
    Fragments fragments;  // Where they are now.
    Extent extent;        // Where they belong.
    Buffer buffer;        // The buffer that they are in now.
    bool all_equal;       // Whether their keys are known to be equal.
    bool is_sorted;       // Whether they only have to be copied back.
    RadixKey radix_key;   // That of all its keys, if they are equal and can be rebuilt.
};

// A part that is longer than a tile.
struct Segment {
    Part part;
    Buffer target;  // The buffer that its tiles go to.
    // Whether its rows get new key prefixes before they are classified, and the pivot of those.
    bool renews_key_prefixes;
    // Whether its tiles leave out the keys of bins whose keys are all equal.
    bool omits_keys;
    Offset pivot;
    Classifier classifier;
    u16* bin_offsets;  // Those of its tiles, which fragments.cuh describes.
    u32 first_tile;    // The ticket of its first tile.
    u32 first_bin;     // Where its bins start in the level's list of them.
};

struct Bin {
    Offset len;          // Each tile adds its share.
    bool all_equal;      // Whether its keys are known to be equal.
    RadixKey radix_key;  // As in `Part`.
};

// A tile of a segment starts `skip` items into one of the segment's fragments.
struct ListedTile {
    u32 segment;
    u32 first_fragment;
    u32 skip;
};

// Each level has its own counters, which say how long its lists are. They are zero between
// launches.
struct LevelCounters {
    TaskQueue parts;
    TaskQueue tiles;
    u32 copy_backs;
    u32 segments;
    u32 bins;
    u32 leaves_work;      // Whether some part will become a segment, or need a copy back.
    u32 finished_blocks;  // Only the first level's is used.
    u64 bin_offsets;
};

struct Args {
    Faults faults;
    Pairs pairs;  // The primary buffer.
    Order order;
    Pairs alternate;
    // What the first level reads in place of the primary buffer. In a sort in place, it is that.
    Pairs unsorted;
    // The ranges to sort, and how many there are. If those are null, all `len` items are one input.
    const Extent* inputs;
    const u32* input_count;
    u64 len;
    u64 seed;
    u32 bucket_len;      // The mean length that buckets should have.
    u32 first_tile_len;  // The first level's tiles may be shorter, to share the work evenly.
    LevelCounters* counters;
    // One phase writes each of these lists, and the next reads it.
    Part* parts;
    Segment* segments;
    ListedTile* tiles;
    Bin* bins;
    Splitter* splitters;  // The upper splitter of each bin.
    // A level reads these from the level before while it writes its own, so there are two of each.
    u16* bin_offsets[2];
    Extent* copy_backs[2];
};

// ---- Shared memory

// A task of the tile phase.
struct TileTask {
    Segment segment;
    bool packs_bins;  // If so, the task is no tile, and has none of the rest.
    Extent extent;
    FragmentRange range;
    u16* bin_offsets;
    u32 missing_tiles;  // How many tiles its interleaved group lacks, if it is the last tile.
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
    // No task needs two of these at a time.
    union {
        SplitterTable splitter_table;
        TiedRuns<Tile> tied_runs;
        u16 bin_jumps[2][BINS + 1];  // See pack_bins.cuh.
    };
    BlockScan<Offset, THREADS> scan;
    union {
        Part part_tasks[2];
        TileTask tile_tasks[2];
    };
    TaskRunner<THREADS> runner;
    SegmentDraft draft;
};

// ---- A thread's view of the level that its block is in

struct Level {
    const Args& args;
    Shared& shared;
    u32 depth;

    DEVICE Comparator comparator() const { return {args.faults, args.order}; }
    DEVICE LevelCounters& counters() const { return args.counters[opaque(depth)]; }
    DEVICE LevelCounters& next_counters() const { return args.counters[opaque(depth) + 1]; }
    DEVICE u32 tile_len() const { return depth == 0 ? args.first_tile_len : TILE; }

    DEVICE u32 input_count() const { return args.inputs ? *args.input_count : 1; }
    DEVICE Extent input(u32 i) const {
        return args.inputs ? args.inputs[i] : Extent{0, Offset(args.len), 0};
    }
    // The tiles of such a level need no list.
    DEVICE bool has_one_segment() const { return depth == 0 && !args.inputs; }

    // A buffer, as a table that the positions in and around `extent` index.
    DEVICE Pairs table(Buffer buffer, const Extent& extent) const {
        return buffer == Buffer::Primary ? Pairs(args.pairs) : args.alternate.from(-extent.shift);
    }

    // The table that holds a part now. The first level stores every pair that it reads, so no later
    // one needs the unsorted pairs.
    DEVICE Pairs table_of(const Part& part) const {
        return depth == 0 ? Pairs(args.unsorted) : table(part.buffer, part.extent);
    }

    // A seed of its own for each part of each level. The depth goes above the bits of any position,
    // and the low half of the seed is left to count in.
    DEVICE u64 seed_for(const Extent& extent) const {
        constexpr u32 POSITION_BITS = 48;
        u64 mixed = scramble(args.seed + extent.start + (u64(depth) << POSITION_BITS));
        return args.seed + (mixed << 32);
    }

    // Adds a length from each thread. It contains one barrier.
    DEVICE Scanned<Offset> sum(Offset len) const {
        Scanned<Offset> sums = shared.scan.scan(len, [](Offset a, Offset b) { return a + b; });
        return {thread_index() == 0 ? 0 : sums.before, sums.total};
    }

    // Finds the position of the item for each of this thread's slots, which `range` fills.
    DEVICE void find_origins(const Fragments& fragments, FragmentRange range, const Slots& slots,
                             Offset (&origins)[ITEMS]) const {
        shared.gather_map.build(shared.tile, fragments, range, slots.len);
        shared.gather_map.find_origins(shared.tile, slots, origins);
    }

    // Fills this thread's slots with the integer that has this radix key. An integer's radix key
    // is the integer with some fixed bits flipped, and the radix key of zero shows which.
    template <class Keys>
    DEVICE void rebuild_keys(const Keys& keys, const Slots& slots, RadixKey radix_key) const {
        if constexpr (REBUILDS_KEYS) {
            ItemOf<Keys> key = radix_key ^ comparator().radix_key(ItemOf<Keys>(0));
            slots.for_each([&](u32 i) { keys.set(slots[i], key); });
        }
    }

    // Starts to load the tile. It ends with a barrier, after which the tile's `origins` may be
    // overwritten.
    DEVICE void start_loading(const Part& part, const Slots& slots, const Offset (&origins)[ITEMS],
                              bool with_values) const {
        Pairs to = shared.tile.pairs();
        Pairs from = table_of(part);
        // Sorted rows have left their key prefixes behind.
        bool has_no_keys = Comparator::HAS_KEY_PREFIXES && part.is_sorted;
        if (REBUILDS_KEYS && part.all_equal) {
            rebuild_keys(field<0>(to.parts), slots, part.radix_key);
        } else if (!has_no_keys) {
            start_gather(field<0>(to.parts), field<0>(from.parts), slots, origins);
        }
        if (with_values) start_gather(field<1>(to.parts), field<1>(from.parts), slots, origins);
        sync_block();
    }

    // Gives each of this thread's slots its next key prefix, if the segment asks for that.
    // It is a template only so that `if constexpr` discards the body for other orders.
    template <class Keys = Comparator>
    DEVICE void renew_key_prefixes(const Segment& segment, const Slots& slots) const {
        if constexpr (Keys::HAS_KEY_PREFIXES) {
            if (!segment.renews_key_prefixes || !slots.warp_has_items()) return;
            Keys keys = comparator();
            Choose<Keys::HAS_KEY_PREFIXES, Pairs, void> pairs = shared.tile.pairs();
            NO_UNROLL
            for (u32 i = 0; i < ITEMS; i++) {
                u64 key_prefix = key_prefixes_of(pairs).get(slots[i]);
                u64 row = row_indices_of(pairs).get(slots[i]);
                key_prefix =
                    keys.order.next_key_prefix(args.faults, key_prefix, row, segment.pivot);
                key_prefixes_of(pairs).set(slots[i], key_prefix);
            }
        }
    }

    // Says that a range of `buffer` is about to get its sorted items. If that is the alternate
    // buffer, the next level is told to copy them back.
    DEVICE void list_copy_back(Buffer buffer, const Extent& extent) const {
        if (buffer == Buffer::Primary || thread_index() != 0) return;
        args.copy_backs[depth % 2][atomic_add(&next_counters().copy_backs, 1u)] = extent;
    }

    // Stores the tile's pairs in the order of their slots. They are split no further, so they need
    // no key prefixes.
    DEVICE void store_unmoved(Buffer buffer, const Extent& extent) const {
        Pairs to = table(buffer, extent).from(extent.start);
        Pairs from = shared.tile.pairs();
        auto slot_of = [](u32 rank) { return rank; };
        if constexpr (Comparator::HAS_KEY_PREFIXES) {
            store_tile<THREADS>(field<1>(to.parts), field<1>(from.parts), extent.len, slot_of);
        } else {
            store_tile<THREADS>(to, from, extent.len, slot_of);
        }
    }
};
