// Makes a segment of a bin that is longer than a tile. One block cuts it into tiles, samples it,
// and lists the bins that the next level will find in it.
#pragma once
#include "sort/level.cuh"

// Drafts the segment, and lists its tiles as tasks for this level's tile phase. It leaves the
// positions to sample in the tile's `origins`, and returns how many there are.
DEVICE u32 draft_segment(const Level& level, const Task& task) {
    const Args& args = level.args;
    Shared& shared = level.shared;
    Fragments fragments = task.fragments;

    // Measure the bin. Each thread takes some whole groups of fragments. Whatever precedes a
    // fragment in its tile belongs to an earlier bin, so the sum of those counts is where this bin
    // starts.
    constexpr u32 GROUPS_IN_FLIGHT = 3;
    u32 groups_per_thread =
        (fragments.count + THREADS * INTERLEAVED_TILES - 1) / (THREADS * INTERLEAVED_TILES);
    u32 per_thread = groups_per_thread * INTERLEAVED_TILES;
    u32 first = min(thread_index() * per_thread, fragments.count);
    u32 end = min(first + per_thread, fragments.count);
    Extent own = {};
    fragments.for_each<GROUPS_IN_FLIGHT>(first, end, [&](u32, const Fragment& fragment) {
        own.start += fragment.first;
        own.len += fragment.len();
    });
    auto sums = shared.scan.scan(
        own, [](Extent a, Extent b) { return Extent{a.start + b.start, a.len + b.len}; });
    Extent extent = level.depth == 0
                        ? task.extent
                        : Extent{fragments.segment_start + sums.total.start, sums.total.len};

    // Take a place in the list of segments, and tickets for the tiles.
    SegmentDraft& draft = shared.draft;
    if (thread_index() == 0) {
        draft.index = atomic_add(&level.counters().segments, 1u);
        u32 first_tile = level.counters().tiles.add_tasks(tiles_in(extent.len, level.tile_len()));
        draft.segment = {fragments, extent, {}, nullptr, first_tile};
        draft.goal = SplitGoal::of(f32(extent.len), args.bucket_len);
    }
    sync_block();

    // Seed the sample. The depth goes above the bits of any position, so that each segment of each
    // level gets a seed of its own, and the low half of the seed is left for the sampler to count
    // in.
    constexpr u32 POSITION_BITS = 48;
    u32 sample_len = task.only_copy ? 0 : draft.goal.sample_len;
    u32 segment_seed = scramble(args.seed + extent.start + (u64(level.depth) << POSITION_BITS));
    Sampler sampler(extent.len, sample_len, args.seed + (u64(segment_seed) << 32));

    // The input has no fragments, so its tiles need no list, and its samples can be read directly.
    if (level.depth == 0) {
        NO_UNROLL
        for (u32 i = thread_index(); i < sample_len; i += THREADS) {
            shared.tile.origins[i] = sampler.position(i);
        }
    }

    // Go through the fragments again, to find the tiles that start in each and the samples that lie
    // in it. The positions here are those within the segment.
    Offset fragment_start = thread_index() == 0 ? 0 : sums.before.len;
    u32 next_tile = (u64(fragment_start) + TILE - 1) / TILE;
    u32 next_sample = sampler.sample_near(fragment_start);
    u64 sample_position = sampler.position(next_sample);
    fragments.for_each<1>(first, end, [&](u32 i, const Fragment& fragment) {
        Offset fragment_end = fragment_start + fragment.len();
        // A fragment is no longer than a tile, so at most one tile starts in it.
        u64 tile_start = u64(next_tile) * TILE;
        if (tile_start < fragment_end) {
            args.tiles[draft.segment.first_tile + next_tile] = {draft.index, i,
                                                                u32(tile_start - fragment_start)};
            next_tile++;
        }
        NO_UNROLL
        while (next_sample < sample_len && sample_position < fragment_end) {
            if (sample_position >= fragment_start) {
                shared.tile.origins[next_sample] =
                    fragments.origin(i, fragment) + Offset(sample_position - fragment_start);
            }
            next_sample++;
            sample_position = sampler.position(next_sample);
        }
        fragment_start = fragment_end;
    });
    sync_block();
    return sample_len;
}

// Lists the drafted segment with its classifier, and lists its bins as tasks for the next level.
// Thread b gives `all_equal` for bin b, and the bin's upper splitter if the classifier uses
// splitters. `mostly_equal` says that most keys are expected in bins whose keys are all equal.
DEVICE void list_segment(const Level& level, const Classifier& classifier, bool mostly_equal,
                         bool all_equal, const Splitter& splitter) {
    SegmentDraft& draft = level.shared.draft;
    Segment& segment = draft.segment;
    u32 bin = thread_index();
    if (bin == 0) {
        u64 offset_count = 0;
        if (classifier.bins > 0) {
            u32 groups = tiles_in(segment.extent.len, INTERLEAVED_TILES * level.tile_len());
            offset_count = u64(groups) * INTERLEAVED_TILES * (classifier.bins + 1);
        }
        segment.classifier = classifier;
        segment.first_bin = level.next_counters().bins.add_tasks(classifier.bins);
        segment.bin_offsets =
            level.lists().bin_offsets + atomic_add(&level.counters().bin_offsets, offset_count);
        level.lists().segments[draft.index] = segment;

        // A bucket that is gathered from the alternate buffer lands in the primary one, and needs
        // no copy back. The first level's tiles are contiguous, so it can write to either buffer,
        // and it chooses the one that makes this so for most buckets. Bins of equal keys are split
        // no further.
        if (level.depth == 0) {
            level.counters().in_place = draft.goal.levels % 2 == 0 && !mostly_equal;
        }
    }
    sync_block();
    if (bin >= classifier.bins) return;

    level.lists().bins[segment.first_bin + bin] = {draft.index, all_equal};
    if (classifier.uses_splitters()) level.args.splitters[segment.first_bin + bin] = splitter;
}

// Picks splitters from the sorted sample that is in the tile, and lists the segment with them.
//
// The candidates are evenly spaced keys of the sample, and each distinct one becomes a splitter. A
// key that is common in the sample is listed twice, which gives it an equality bucket. The last bin
// has no splitter.
DEVICE void list_segment_with_splitters(const Level& level, u32 sample_len) {
    Tile& tile = level.shared.tile;
    const SplitGoal& goal = level.shared.draft.goal;
    auto key_at = [&](u32 rank) {
        return level.comparator().comparand(tile.key(tile.slot_of(rank)));
    };
    auto rank_of = [&](u32 candidate) { return (candidate + 1) * sample_len / goal.splitter_bins; };
    auto are_equal = [&](u32 low_rank, u32 high_rank) {
        return !level.comparator().less(key_at(low_rank), key_at(min(high_rank, sample_len - 1)));
    };

    // Each thread looks at one candidate. Its key is common if the next candidate repeats it, or if
    // it reaches halfway to a neighbouring candidate.
    u32 candidate = thread_index();
    u32 rank = rank_of(min(candidate, goal.splitter_bins - 2));
    u32 half_gap = sample_len / goal.splitter_bins / 2;
    bool is_distinct = candidate + 1 < goal.splitter_bins &&
                       (candidate == 0 || !are_equal(rank_of(candidate - 1), rank));
    bool is_repeated = is_distinct && candidate + 2 < goal.splitter_bins &&
                       are_equal(rank, rank_of(candidate + 1));
    bool is_common =
        is_repeated ||
        (is_distinct && (are_equal(rank - half_gap, rank) || are_equal(rank, rank + half_gap)));

    // Count all three kinds with one scan, in three bit fields.
    constexpr u32 FIELD_BITS = 10;
    constexpr u32 FIELD_MASK = (1 << FIELD_BITS) - 1;
    constexpr u32 REPEATED_SHIFT = FIELD_BITS;
    constexpr u32 COMMON_SHIFT = 2 * FIELD_BITS;
    auto sums =
        tile.scan.sum(is_distinct | is_repeated << REPEATED_SHIFT | is_common << COMMON_SHIFT);
    u32 distinct = sums.total & FIELD_MASK;

    // If there is no room for an equality bucket for every common key, only the repeated ones get
    // one. Those always fit, since each takes the bin of the candidate that repeats it.
    bool all_common_fit = distinct + (sums.total >> COMMON_SHIFT) < goal.max_bins;
    u32 shift = all_common_fit ? COMMON_SHIFT : REPEATED_SHIFT;
    u32 equality_buckets = sums.total >> shift & FIELD_MASK;
    u32 bin = (sums.before & FIELD_MASK) + (sums.before >> shift & FIELD_MASK);

    // Pass each bin's splitter and flag to the thread of that bin. No tile is being classified now,
    // so the arrays of the search tree are free for it.
    auto& splitters = level.shared.splitter_tree.nodes;
    auto& is_equality_bucket = level.shared.splitter_tree.equality_nodes;
    if (is_distinct) {
        splitters[bin] = {key_at(rank)};
        is_equality_bucket[bin] = false;
    }
    if (all_common_fit ? is_common : is_repeated) {
        splitters[bin + 1] = {key_at(rank)};
        is_equality_bucket[bin + 1] = true;
    }
    sync_block();

    Method method = equality_buckets > 0 ? Method::SplittersWithEqualityBuckets : Method::Splitters;
    Classifier classifier = {method, distinct + equality_buckets + 1, {}};
    bool mostly_equal = 2 * (distinct - equality_buckets) < goal.splitter_bins;
    bin = min(thread_index(), classifier.bins - 2);
    list_segment(level, classifier, mostly_equal, bin == thread_index() && is_equality_bucket[bin],
                 splitters[bin]);
}
