// The second phase of a level, which has a task for each tile of each segment. It gathers the tile,
// sorts it by bin, and stores it whole with its bin offsets.
//
// After the tiles comes a task for each segment, which packs its bins. That waits only for tiles
// that running blocks have drawn.
#pragma once
#include "sort/block/partition.cuh"
#include "sort/levels/pack_bins.cuh"

using Partition = BlockPartition<Tile, BINS, TIES_DIFFER>;

DEVICE void describe_tile(const Level& level, u32 tiles, u32 ticket, TileTask& task) {
    task.packs_bins = ticket >= tiles;
    ListedTile listed = {task.packs_bins ? ticket - tiles : 0};
    ListedTile next = {};
    if (!task.packs_bins && !level.has_one_segment()) {
        listed = level.args.tiles[ticket];
        next = level.args.tiles[min(ticket + 1, tiles - 1)];
    }
    Segment segment = level.args.segments[listed.segment];
    task.segment = segment;
    if (task.packs_bins) return;

    const Extent& extent = segment.part.extent;
    u32 index = ticket - segment.first_tile;
    Offset start = Offset(index) * level.tile_len();
    Offset rest = extent.len - start;
    bool is_last = rest <= level.tile_len();
    task.extent = {extent.start + start, min<Offset>(rest, level.tile_len()), extent.shift};
    task.range = {listed.first_fragment,
                  is_last ? segment.part.fragments.count : next.first_fragment + 1, listed.skip};
    task.bin_offsets =
        segment.bin_offsets + Fragments::offset_index(index, segment.classifier.bins + 1);
    task.missing_tiles = is_last ? INTERLEAVED_TILES - 1 - index % INTERLEAVED_TILES : 0;
}

// Loads the splitters of a segment, if it has any. A barrier must follow.
DEVICE void load_splitters(const Level& level, const Segment& segment) {
    u32 bins = segment.classifier.bins;
    if (bins == 0 || !segment.classifier.uses_splitters()) return;
    SplitterTable& table = level.shared.splitter_table;
    NO_UNROLL
    for (u32 bin = thread_index(); bin < SplitterTable::padded_bins(bins); bin += THREADS) {
        u32 entry = SplitterTable::entry_of(bin);
        bool next_is_all_equal =
            level.args.bins[segment.first_bin + min(bin + 1, bins - 1)].all_equal;
        table.splitters[entry] = level.args.splitters[segment.first_bin + min(bin, bins - 2)];
        table.equality_bucket_follows[entry] = next_is_all_equal;
    }
}

// Thread b records where bin b is in the tile, and adds to the bin's length.
DEVICE void record_bin(const Level& level, const TileTask& task, u32 offset, u32 count) {
    u32 bin = thread_index();
    if (count > 0) atomic_add(&level.args.bins[task.segment.first_bin + bin].len, Offset(count));

    // The last bin is followed by the tile's length. An interleaved group is loaded whole, so none
    // of it may be left uninitialised.
    bool is_last = bin + 1 == task.segment.classifier.bins;
    u16* offsets = task.bin_offsets + bin * INTERLEAVED_TILES;
    NO_UNROLL
    for (u32 tile = 0; tile <= task.missing_tiles; tile++) {
        offsets[tile] = offset;
        if (is_last) offsets[INTERLEAVED_TILES + tile] = offset + count;
    }
}

template <class DescribeNext>
DEVICE void run_tile(const Level& level, const TileTask& task, DescribeNext describe_next) {
    Tile& tile = level.shared.tile;
    const Segment& segment = task.segment;
    if (task.packs_bins) {
        pack_bins(level, segment);
        return describe_next();
    }

    // Load.
    Slots slots(task.extent.len);
    const Part& part = segment.part;
    if (part.fragments.count == 0) {
        start_load(tile.pairs(), level.table_of(part).from(task.extent.start), slots);
    } else {
        Offset origins[ITEMS] = {};
        level.find_origins(part.fragments, task.range, slots, origins);
        level.start_loading(part, slots, origins, /*with_values=*/true);
    }
    describe_next();
    u32 bins = segment.classifier.bins;
    Partition::prepare(tile, bins);
    load_splitters(level, segment);
    wait_for_copies();
    level.renew_key_prefixes(segment, slots);
    sync_block();
    if (segment.classifier.method == Method::Copy) {
        level.list_copy_back(segment.target, task.extent);
        return level.store_unmoved(segment.target, task.extent);
    }

    // Sort by bin, and store.
    auto find_bins = [&](Tile::PerSlot& found) {
        classify(tile, slots, level.comparator(), segment.classifier, level.shared.splitter_table,
                 found);
    };
    auto record = [&](u32 offset, u32 count) { record_bin(level, task, offset, count); };
    auto store = [&](auto slot_of, bool) {
        Pairs to = level.table(segment.target, task.extent).from(task.extent.start);
        // Where keys are omitted, only the first and the last bin can hold different keys. A tile
        // that has a pair in such a bin stores all of its keys.
        auto is_all_equal = [&](u32 rank) {
            return segment.classifier.is_within_range(Partition::bin_of(tile, rank));
        };
        if (REBUILDS_KEYS && segment.omits_keys && is_all_equal(0) && is_all_equal(slots.len - 1)) {
            store_tile<THREADS>(field<1>(to.parts), field<1>(tile.pairs().parts), slots.len,
                                slot_of);
        } else {
            store_tile<THREADS>(to, tile.pairs(), slots.len, slot_of);
        }
    };
    Partition::run(tile, slots, bins, find_bins, record, store);
}

DEVICE void run_tile_phase(const Level& level) {
    TaskRunner<THREADS>& runner = level.shared.runner;
    runner.run_tasks(
        level.counters().tiles, [&] { return level.counters().segments; }, level.shared.tile_tasks,
        [&](u32 ticket, u32 tiles, TileTask& task) { describe_tile(level, tiles, ticket, task); },
        [&](const TileTask& task, auto describe_next) { run_tile(level, task, describe_next); });
    runner.wait_and_go_on(level.next_counters().parts);
}
