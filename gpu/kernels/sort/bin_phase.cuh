// The first phase of a level, which has a task for each bin that the level before has made. A bin
// that fits a tile is a bucket, and is sorted and stored. A longer one is sampled, and planned as a
// segment.
//
// The first level has one bin, which is the whole input. Copy-back ranges are tasks of this phase
// too. Their tickets follow those of the bins, and they are treated as buckets that are sorted
// already.
#pragma once
#include "sort/block_sort.cuh"
#include "sort/plan_segment.cuh"

DEVICE void describe_bin(const Level& level, u32 bins, u32 ticket, Task& task) {
    bool is_copy_back = ticket >= bins;
    task.fragments.count = 0;
    task.only_copy = is_copy_back;
    if (level.depth == 0 || is_copy_back) {
        task.extent = level.depth == 0 ? Extent{0, Offset(level.args.len)}
                                       : level.args.copy_backs[ticket - bins];
        return;
    }

    ListedBin bin = level.previous_lists().bins[ticket];
    const Segment& segment = level.previous_lists().segments[bin.segment];
    Extent extent = segment.extent;
    u32 tile_len = level.previous_tile_len();
    u32 tiles = tiles_in(extent.len, tile_len);
    const u16* offsets = segment.bin_offsets + (ticket - segment.first_bin) * INTERLEAVED_TILES;
    task.fragments = {offsets, extent.start, segment.classifier.bins + 1, tile_len, tiles};
    task.range = {0, tiles, 0};
    // `map_bin` adds the lengths of the earlier bins to this.
    task.extent.start = extent.start;
    task.only_copy = bin.all_equal;
}

// Returns the length of a bin, or some length over TILE if it is no bucket. For a bucket that is in
// fragments, it builds the gather map and finds where the bucket starts.
DEVICE u32 map_bin(const Level& level, Task& task) {
    if (task.fragments.count == 0) return u32(min<Offset>(task.extent.len, TILE + 1));
    // Whatever precedes a fragment in its tile belongs to an earlier bin.
    auto count_earlier_items = [&](const Fragment& fragment) {
        u32 earlier = warp_sum(fragment.first);
        if (lane_index() == 0 && earlier > 0) atomic_add(&task.extent.start, Offset(earlier));
    };
    return level.shared.gather_map.build(level.shared.tile, task.fragments, task.range, TILE,
                                         count_earlier_items);
}

// A bucket and the sample of a segment take the same path, so that the kernel has one copy of the
// block sort.
template <class DescribeNext>
DEVICE void run_bin(const Level& level, Task& task, DescribeNext describe_next) {
    Shared& shared = level.shared;
    Tile& tile = shared.tile;

    // Load the bucket, or the sample.
    u32 len = map_bin(level, task);
    bool is_bucket = len <= TILE;
    Slots slots(is_bucket ? len : draft_segment(level, task));
    Offset origins[ITEMS] = {};
    if (is_bucket) {
        level.find_origins(task, slots, origins);
    } else {
        slots.for_each([&](u32 i) { origins[i] = tile.origins[slots.clamped(i)]; });
    }
    level.start_loading(slots, origins);
    describe_next();
    if (len == 0) return;
    prepare_block_sort(tile);
    wait_for_copies();

    // List a segment that needs no splitters. Once the levels have run out, a segment is copied as
    // it is, and left to fallback.cuh.
    if (!is_bucket) {
        Classifier classifier = {Method::Copy, 0, {}};
        bool is_chosen = task.only_copy || level.depth >= LEVELS;
        if constexpr (Comparator::HAS_RADIX_KEY) {
            is_chosen = is_chosen || try_linear_binning(tile, slots, level.comparator(),
                                                        f32(shared.draft.segment.extent.len),
                                                        shared.draft.goal, classifier);
        }
        bool has_bin_per_key = classifier.bins > 0 && classifier.has_bin_per_key();
        if (is_chosen) {
            bool all_equal = has_bin_per_key && classifier.is_within_range(thread_index());
            return list_segment(level, classifier, has_bin_per_key, all_equal, {});
        }
    }

    // Store a bucket that needs no sorting.
    if (ONE_LEVEL || task.only_copy) {
        sync_block();
        return level.store_final(task.extent.start, len, [](u32 rank) { return rank; });
    }

    // Sort, and then store the bucket or pick splitters from the sample.
    block_sort(tile, slots, level.comparator());
    if (is_bucket) {
        level.store_final(task.extent.start, len, [&](i32 rank) { return tile.slot_of(rank); });
    } else {
        list_segment_with_splitters(level, slots.len);
    }
}

DEVICE void run_bin_phase(const Level& level) {
    LevelCounters& counters = level.counters();
    u32 bins = level.depth == 0 ? 1 : counters.bins.added;
    run_tasks<THREADS>(
        counters.bins, bins + counters.copy_backs, level.shared.tasks,
        [&](u32 ticket, Task& task) { describe_bin(level, bins, ticket, task); },
        [&](Task& task, auto describe_next) { run_bin(level, task, describe_next); });
}
