// The first phase of a level, which has a task for each part. A part that fits a tile is a bucket,
// and is sorted and stored. A longer one is sampled, and planned as a segment.
//
// The first level's parts are the inputs. Copy-back ranges are tasks of this phase too. Their
// tickets follow those of the parts, and they are treated as buckets that are sorted already.
#pragma once
#include "sort/levels/plan_segment.cuh"

DEVICE Part describe_part(const Level& level, u32 parts, u32 ticket) {
    if (level.depth == 0) return {{}, level.input(ticket), Buffer::Primary};
    if (ticket < parts) return level.args.parts[ticket];
    Extent extent = level.args.copy_backs[1 - level.depth % 2][ticket - parts];
    return {{}, extent, Buffer::Alternate, /*all_equal=*/false, /*is_sorted=*/true};
}

// Whether the keys of a part are all equal, given a tile that holds a sample of it. If only their
// key prefixes are, a random row of the sample becomes the pivot of new ones, which the sample then
// gets.
template <class Tile>
DEVICE bool has_equal_keys(const Level& level, Tile& tile, const Part& part, const Slots& slots) {
    if constexpr (Tile::Comparator::HAS_KEY_PREFIXES) {
        if (!part.all_equal) return false;
        Segment& segment = level.shared.draft.segment;
        sync_block();
        if (thread_index() == 0) {
            u32 slot = scramble(level.seed_for(part.extent) - 1) % slots.len;
            segment.renews_key_prefixes = kind_of(tile.key(slot)) != COMPLETE;
            segment.pivot = row_indices_of(tile.pairs()).get(slot);
        }
        sync_block();
        level.renew_key_prefixes(segment, slots);
        return !segment.renews_key_prefixes;
    } else {
        return part.all_equal;
    }
}

// Lists the segment whose sample is in the tile, and returns true, unless it needs splitters. Once
// the levels have run out, a segment is copied as it is, and left to fallback.cuh.
DEVICE bool list_segment_without_splitters(const Level& level, const Part& part,
                                           const Slots& slots) {
    Tile& tile = level.shared.tile;
    Classifier classifier = {Method::Copy, 0, {}};
    bool is_chosen = level.depth >= LEVELS || has_equal_keys(level, tile, part, slots);
    if constexpr (Comparator::HAS_RADIX_KEY) {
        is_chosen =
            is_chosen || try_linear_binning(tile, slots, level.comparator(), f32(part.extent.len),
                                            level.shared.draft.goal, classifier);
    }
    if (!is_chosen) return false;
    bool has_bin_per_key = classifier.bins > 0 && classifier.has_bin_per_key();
    bool all_equal = has_bin_per_key && classifier.is_within_range(thread_index());
    RadixKey radix_key = classifier.binning.range.low + thread_index();
    list_segment(level, classifier, has_bin_per_key, {0, all_equal, radix_key}, {});
    return true;
}

// A bucket and the sample of a segment take the same path, so that the kernel has one copy of the
// block sort.
template <class DescribeNext>
DEVICE void run_part(const Level& level, const Part& part, DescribeNext describe_next) {
    Tile& tile = level.shared.tile;
    const Extent& extent = part.extent;

    // Load the bucket, or the sample.
    bool is_bucket = extent.len <= TILE;
    Slots slots(is_bucket ? u32(extent.len) : draft_segment(level, part));
    Offset origins[ITEMS] = {};
    if (!is_bucket) {
        slots.for_each([&](u32 i) { origins[i] = tile.origins[slots.clamped(i)]; });
    } else if (part.fragments.count == 0) {
        slots.for_each([&](u32 i) { origins[i] = extent.start + slots.clamped(i); });
    } else {
        level.find_origins(part.fragments, {0, part.fragments.count, 0}, slots, origins);
    }
    // A sample needs values only to renew its key prefixes.
    level.start_loading(part, slots, origins, /*with_values=*/is_bucket || part.all_equal);
    describe_next();
    prepare_block_sort(tile);
    wait_for_copies();
    if (!is_bucket && list_segment_without_splitters(level, part, slots)) return;

    // Only an input stays in its buffer.
    auto target = [&] { return level.depth == 0 ? part.buffer : other(part.buffer); };
    if (is_bucket) level.list_copy_back(target(), extent);

    // Store a bucket that needs no sorting.
    if (part.is_sorted || (part.all_equal && !Comparator::HAS_KEY_PREFIXES)) {
        sync_block();
        return level.store_unmoved(target(), extent);
    }

    // Sort, and then store the bucket or pick splitters from the sample.
    sort_and_store(tile, level.shared.tied_runs, slots, level.comparator(), level.args.seed,
                   /*stores=*/is_bucket,
                   [&] { return level.table(target(), extent).from(extent.start); });
    if (!is_bucket) list_segment_with_splitters(level, slots.len);
}

// Returns whether the sort goes on. If it does not, this block need not wait for the others.
DEVICE bool run_part_phase(const Level& level) {
    TaskRunner<THREADS>& runner = level.shared.runner;
    runner.run_tasks(
        level.counters().parts,
        [&] { return level.depth == 0 ? level.input_count() : level.counters().copy_backs; },
        level.shared.part_tasks,
        [&](u32 ticket, u32 parts, Part& part) { part = describe_part(level, parts, ticket); },
        [&](const Part& part, auto describe_next) { run_part(level, part, describe_next); });
    if (level.depth > 0 && level.counters().leaves_work == 0) return false;
    runner.wait_and_go_on(level.counters().tiles);
    return true;
}
