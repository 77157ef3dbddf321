// The second phase of a level, which has a task for each tile of each segment. It gathers the tile,
// sorts it by bin, and stores it whole with its bin offsets.
#pragma once
#include "sort/block_rank.cuh"
#include "sort/level.cuh"

DEVICE void describe_tile(const Level& level, u32 tiles, u32 ticket, Task& task) {
    // The first level lists no tiles, since it has one segment and no fragments.
    ListedTile listed = {};
    ListedTile next = {};
    if (level.depth > 0) {
        listed = level.args.tiles[ticket];
        next = level.args.tiles[min(ticket + 1, tiles - 1)];
    }
    Segment segment = level.lists().segments[listed.segment];
    u32 index = ticket - segment.first_tile;
    Offset start = Offset(index) * level.tile_len();
    Offset rest = segment.extent.len - start;
    bool is_last = rest <= level.tile_len();

    task.fragments = segment.fragments;
    task.range = {listed.first_fragment,
                  is_last ? segment.fragments.count : next.first_fragment + 1, listed.skip};
    task.extent = {segment.extent.start + start, min<Offset>(rest, level.tile_len())};
    task.only_copy = segment.classifier.method == Method::Copy;
    task.classifier = segment.classifier;
    task.bin_offsets =
        segment.bin_offsets + Fragments::offset_index(index, segment.classifier.bins + 1);
    task.missing_tiles = is_last ? INTERLEAVED_TILES - 1 - index % INTERLEAVED_TILES : 0;
    task.first_bin = segment.first_bin;
}

// Builds the search tree of the tile's segment, if it has splitters. A barrier must follow.
DEVICE void load_splitter_tree(const Level& level, const Task& task) {
    if (task.only_copy || !task.classifier.uses_splitters()) return;
    SplitterTree& tree = level.shared.splitter_tree;
    u32 bins = task.classifier.bins;
    u32 leaves = SplitterTree::leaves_for(bins);
    NO_UNROLL
    for (u32 bin = thread_index(); bin < leaves; bin += THREADS) {
        u32 node = SplitterTree::node_of(bin, leaves);
        bool equality_bucket_follows =
            bin + 1 < bins && level.lists().bins[task.first_bin + bin + 1].all_equal;
        tree.nodes[node] = level.args.splitters[task.first_bin + min(bin, bins - 2)];
        tree.equality_nodes[bin] = equality_bucket_follows ? node : 0;
    }
}

// Thread b gives the offset of bin b, in a tile of `len` items.
DEVICE void store_bin_offsets(const Task& task, u32 bins, u32 offset, u32 len) {
    if (thread_index() < bins) task.bin_offsets[thread_index() * INTERLEAVED_TILES] = offset;
    if (thread_index() == 0) task.bin_offsets[bins * INTERLEAVED_TILES] = len;
    // An interleaved group is loaded whole, so none of it may be left uninitialised.
    NO_UNROLL
    for (u32 missing = 1; missing <= task.missing_tiles; missing++) {
        NO_UNROLL
        for (u32 bin = thread_index(); bin <= bins; bin += THREADS) {
            task.bin_offsets[bin * INTERLEAVED_TILES + missing] = 0;
        }
    }
}

template <class DescribeNext>
DEVICE void run_tile(const Level& level, const Task& task, DescribeNext describe_next) {
    Shared& shared = level.shared;
    Tile& tile = shared.tile;
    u32 len = task.extent.len;
    u32 bins = task.classifier.bins;

    // Load.
    if (task.fragments.count > 0) {
        shared.gather_map.build(tile, task.fragments, task.range, len, [](const Fragment&) {});
    }
    Slots slots(len);
    Offset origins[ITEMS] = {};
    level.find_origins(task, slots, origins);
    level.start_loading(slots, origins);
    describe_next();
    clear_bins(tile, bins);
    load_splitter_tree(level, task);
    wait_for_copies();
    sync_block();
    if (task.only_copy) {
        return level.store_final(task.extent.start, len, [](u32 rank) { return rank; });
    }

    // Classify. The array holds each item's bin at first, and then its tag.
    u32 tags[ITEMS] = {};
    if (slots.warp_has_items()) {
        classify(tile, slots, level.comparator(), task.classifier, shared.splitter_tree, tags);
    }
    slots.for_each([&](u32 i) { tags[i] = tag_in_bin<Tile>(slots, i, tags[i], bins, slots[i]); });

    // Rank.
    u32 bin_offset = count_bins(tile, slots, tags, bins).first_rank;
    scatter_to_bins(tile, slots, tags);

    // Store.
    store_bin_offsets(task, bins, bin_offset, len);
    store_stably(tile, len, [&](auto slot_of) {
        store_tile(tile, len, level.to().from(task.extent.start), slot_of);
    });
}

DEVICE void run_tile_phase(const Level& level) {
    TaskQueue& queue = level.counters().tiles;
    u32 tiles = queue.added;
    run_tasks<THREADS>(
        queue, tiles, level.shared.tasks,
        [&](u32 ticket, Task& task) { describe_tile(level, tiles, ticket, task); },
        [&](Task& task, auto describe_next) { run_tile(level, task, describe_next); });
}
