// A level's first phase: finishes each bin that is a bucket, and plans each that is longer. The
// first level has one bin, which is the input. Strays are buckets too, and are sorted already.
#pragma once
#include "sort/plan.cuh"
#include "sort/within_tile.cuh"

DEVICE void describe_bin(const Level& level, u32 bins, u32 ticket, Task& task) {
    task.runs.count = 0;
    task.settled = ticket >= bins;
    if (level.depth == 0 || ticket >= bins) {
        task.extent =
            level.depth == 0 ? Extent{0, Offset(level.args.len)} : level.args.strays[ticket - bins];
        return;
    }
    ListedBin bin = level.last_lists().bins[ticket];
    const Segment& segment = level.last_lists().segments[bin.segment];
    Extent extent = segment.extent;
    u32 tile = Level::tile_at(level.args, level.depth - 1), tiles = pieces_of(extent.len, tile);
    task.runs = {segment.rows + (ticket - segment.first_bin) * GROUP, extent.start,
                 segment.split.bins + 1, tile, tiles};
    task.cut = {0, tiles, 0};
    task.extent.start = extent.start;
    task.settled = bin.settled;
}

template <class LookAhead>
DEVICE void visit_bin(const Level& level, Task& task, LookAhead look_ahead) {
    Shared& shared = level.shared;
    TileMemory& memory = shared.tile;

    // Load the bucket, or a sample. Whatever precedes a run in its tile precedes the bin.
    u32 len = task.runs.count == 0
                  ? u32(min<Offset>(task.extent.len, TILE + 1))
                  : shared.map.build(task.runs, task.cut, TILE, memory, [&](const Run& run) {
                        u32 before = warp_sum(run.first);
                        if (lane_index() == 0 && before > 0) {
                            atomic_add(&task.extent.start, Offset(before));
                        }
                    });
    bool is_bucket = len <= TILE;
    Slots slots(is_bucket ? len : draft_segment(level, task));
    Offset origins[ITEMS] = {};
    if (is_bucket) {
        level.locate(task, slots, origins);
    } else {
        slots.each([&](u32 i) { origins[i] = memory.origins[slots.real(i)]; });
    }
    level.fetch(slots, origins);
    look_ahead();
    if (len == 0) return;
    prepare_to_sort(memory);
    wait_for_copies();

    if (!is_bucket) {
        Split split = {Method::Settled, 0, {}};
        // Once the levels have run out, a segment is copied as it is, and left to the fallback.
        bool chosen = task.settled || level.depth >= LEVELS;
        if constexpr (RANKED) {
            chosen = chosen || try_ruler(level.judge(), slots, f32(shared.draft.segment.extent.len),
                                         shared.draft.goal, memory, split);
        }
        bool fine = split.bins > 0 && split.ruler.tells_all_apart();
        if (chosen) {
            return publish_segment(level, split, fine, fine && settles(split, thread_index()), {});
        }
    }

    if (ONE_LEVEL || task.settled) {
        sync_block();
        return level.deliver(task.extent.start, len, [](u32 i) { return i; });
    }
    sort_within_tile(level.judge(), slots, memory);
    if (is_bucket) {
        level.deliver(task.extent.start, len, [&](i32 i) { return memory.index(i); });
    } else {
        publish_splitters(level, slots.len);
    }
}

DEVICE void visit_bins(const Level& level) {
    Progress& progress = level.progress();
    u32 bins = level.depth == 0 ? 1 : progress.bins.tasks;
    work_through(
        progress.bins, bins + progress.strays, level.shared.drawn,
        [&](u32 ticket, Task& task) { describe_bin(level, bins, ticket, task); },
        [&](Task& task, auto look_ahead) { visit_bin(level, task, look_ahead); });
}
