// A level's second phase: gathers each tile of each segment, and writes it out sorted by bin.
#pragma once
#include "sort/deal.cuh"
#include "sort/level.cuh"

DEVICE void describe_tile(const Level& level, u32 tiles, u32 ticket, Task& task) {
    ListedTile tile = {}, next = {};
    if (level.depth > 0) {
        tile = level.args.tiles[ticket], next = level.args.tiles[min(ticket + 1, tiles - 1)];
    }
    Segment segment = level.lists().segments[tile.segment];
    u32 number = ticket - segment.first_tile;
    Offset at = Offset(number) * level.tile(), rest = segment.extent.len - at;

    task.runs = segment.source;
    task.cut = {tile.first_run, rest > level.tile() ? next.first_run + 1 : segment.source.count,
                tile.skip};
    task.extent = {segment.extent.start + at, min<Offset>(rest, level.tile())};
    task.settled = segment.split.method == Method::Settled;
    task.split = segment.split;
    task.row = segment.rows + Runs::entry(number, segment.split.bins + 1);
    task.rows_left = rest > level.tile() ? 0 : GROUP - 1 - number % GROUP;
    task.first_bin = segment.first_bin;
}

DEVICE void load_splitters(const Level& level, const Task& task) {
    if (task.settled || !task.split.by_splitters()) return;
    u32 bins = task.split.bins, leaves = Splitters::leaves_for(bins);
    NO_UNROLL
    for (u32 bin = thread_index(); bin < leaves; bin += THREADS) {
        u32 node = Splitters::node_of(bin, leaves);
        bool has_twin = bin + 1 < bins && level.lists().bins[task.first_bin + bin + 1].settled;
        level.shared.splitters.tree[node] =
            level.args.splitters[task.first_bin + min(bin, bins - 2)];
        level.shared.splitters.twin_of[bin] = has_twin ? node : 0;
    }
}

template <class LookAhead>
DEVICE void deal_tile(const Level& level, const Task& task, LookAhead look_ahead) {
    Shared& shared = level.shared;
    TileMemory& memory = shared.tile;
    u32 len = task.extent.len, bins = task.split.bins;

    // Load.
    if (task.runs.count > 0) shared.map.build(task.runs, task.cut, len, memory, [](const Run&) {});
    Slots slots(len);
    Offset origins[ITEMS] = {};
    level.locate(task, slots, origins);
    level.fetch(slots, origins);
    look_ahead();
    memory.clear_counts(bins * STRIDE);
    load_splitters(level, task);
    wait_for_copies();
    sync_block();
    if (task.settled) return level.deliver(task.extent.start, len, [](u32 i) { return i; });

    // Deal.
    Words words = {};
    if (slots.any()) {
        classify(level.judge(), task.split, shared.splitters, memory.keys(), slots, words);
    }
    slots.each([&](u32 i) { words[i] = word_in_bin(slots, i, words[i], bins, slots[i]); });
    u32 start = count_bins(words, slots, bins, memory).start;
    deal_in_order(words, slots, memory);
    if (thread_index() < bins) task.row[thread_index() * GROUP] = start;
    if (thread_index() == 0) task.row[bins * GROUP] = len;
    // The last tile also fills the rows that its group has left, since a group is loaded whole.
    NO_UNROLL
    for (u32 row = 1; row <= task.rows_left; row++) {
        NO_UNROLL
        for (u32 bin = thread_index(); bin <= bins; bin += THREADS) task.row[bin * GROUP + row] = 0;
    }

    // Store.
    store_stably(len, memory, [&](auto index) {
        write_out(memory.pairs(), len, level.to().from(task.extent.start), index);
    });
}

DEVICE void deal_tiles(const Level& level) {
    Phase& phase = level.progress().tiles;
    u32 tiles = phase.tasks;
    work_through(
        phase, tiles, level.shared.drawn,
        [&](u32 ticket, Task& task) { describe_tile(level, tiles, ticket, task); },
        [&](Task& task, auto look_ahead) { deal_tile(level, task, look_ahead); });
}
