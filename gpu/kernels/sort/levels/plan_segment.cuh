// Makes a segment of a part that is longer than a tile. One block cuts it into tiles, samples it,
// and lists it with a classifier.
#pragma once
#include "sort/levels/level.cuh"

// Lists the tiles of a segment whose items are contiguous, and leaves the positions to sample in
// the tile's `origins`.
DEVICE void cut_contiguous_segment(const Level& level, const SegmentDraft& draft,
                                   const Sampler& sampler) {
    const Segment& segment = draft.segment;
    const Extent& extent = segment.part.extent;
    NO_UNROLL
    for (u32 i = thread_index(); i < draft.goal.sample_len; i += THREADS) {
        level.shared.tile.origins[i] = extent.start + sampler.position(i);
    }
    if (level.has_one_segment()) return;
    NO_UNROLL
    for (u32 i = thread_index(); i < tiles_in(extent.len, level.tile_len()); i += THREADS) {
        level.args.tiles[segment.first_tile + i] = {draft.index, 0, 0};
    }
}

// The same for a segment that is in fragments. This thread has the fragments `first..end`, which
// start `position` items into the segment.
DEVICE void cut_fragments(const Level& level, const SegmentDraft& draft, const Sampler& sampler,
                          u32 first, u32 end, Offset position) {
    Fragments fragments = draft.segment.part.fragments;
    u32 sample_len = draft.goal.sample_len;
    u32 next_tile = (u64(position) + TILE - 1) / TILE;
    u32 next_sample = sampler.sample_near(position);
    u64 sample_position = sampler.position(next_sample);
    fragments.for_each<2>(first, end, [&](u32 i, const Fragment& fragment) {
        Offset fragment_end = position + fragment.len();
        // A fragment is no longer than a tile, so at most one tile starts in it.
        u64 tile_start = u64(next_tile) * TILE;
        if (tile_start < fragment_end) {
            level.args.tiles[draft.segment.first_tile + next_tile] = {draft.index, i,
                                                                      u32(tile_start - position)};
            next_tile++;
        }
        NO_UNROLL
        while (next_sample < sample_len && sample_position < fragment_end) {
            if (sample_position >= position) {
                level.shared.tile.origins[next_sample] =
                    fragments.origin(i, fragment) + Offset(sample_position - position);
            }
            next_sample++;
            sample_position = sampler.position(next_sample);
        }
        position = fragment_end;
    });
}

// Drafts the segment, and lists its tiles as tasks for this level's tile phase. It leaves the
// positions to sample in the tile's `origins`, and returns how many there are.
DEVICE u32 draft_segment(const Level& level, const Part& part) {
    SegmentDraft& draft = level.shared.draft;
    const Extent& extent = part.extent;

    // Take a place in the list of segments, and tickets for the tiles. Equal keys need no sample,
    // but equal key prefixes do.
    if (thread_index() == THREADS - 1) {
        LevelCounters& counters = level.counters();
        u32 index = atomic_add(&counters.segments, 1u);
        u32 first_tile = counters.tiles.add_tasks(tiles_in(extent.len, level.tile_len()));
        SplitGoal goal = SplitGoal::of(f32(extent.len), level.args.bucket_len);
        if (part.all_equal && !Comparator::HAS_KEY_PREFIXES) goal.sample_len = 0;
        draft = {{part, other(part.buffer)}, goal, index};
        draft.segment.first_tile = first_tile;
    }

    // Give each thread some whole groups of fragments, and find where in the segment they start.
    constexpr u32 GROUPS_IN_FLIGHT = 3;
    Fragments fragments = part.fragments;
    u32 groups_per_thread =
        (fragments.count + THREADS * INTERLEAVED_TILES - 1) / (THREADS * INTERLEAVED_TILES);
    u32 per_thread = groups_per_thread * INTERLEAVED_TILES;
    u32 first = min(thread_index() * per_thread, fragments.count);
    u32 end = min(first + per_thread, fragments.count);
    Offset own_len = 0;
    fragments.for_each<GROUPS_IN_FLIGHT>(
        first, end, [&](u32, const Fragment& fragment) { own_len += fragment.len(); });
    Offset position = level.sum(own_len).before;

    Sampler sampler(extent.len, draft.goal.sample_len, level.seed_for(extent));
    if (fragments.count == 0) {
        cut_contiguous_segment(level, draft, sampler);
    } else {
        cut_fragments(level, draft, sampler, first, end, position);
    }
    sync_block();
    return draft.goal.sample_len;
}

// Lists the drafted segment with its classifier, and makes room for its bins. In thread b,
// `own_bin` describes bin b, and `splitter` is its upper splitter if the classifier uses splitters.
// `mostly_equal` says that most keys are expected in bins whose keys are all equal.
DEVICE void list_segment(const Level& level, const Classifier& classifier, bool mostly_equal,
                         const Bin& own_bin, const Splitter& splitter) {
    SegmentDraft& draft = level.shared.draft;
    Segment& segment = draft.segment;
    u32 bin = thread_index();
    if (bin == 0) {
        u64 offset_count = 0;
        if (classifier.bins > 0) {
            u32 groups = tiles_in(segment.part.extent.len, INTERLEAVED_TILES * level.tile_len());
            offset_count = u64(groups) * INTERLEAVED_TILES * (classifier.bins + 1);
        }
        LevelCounters& counters = level.counters();
        segment.classifier = classifier;
        segment.first_bin = atomic_add(&counters.bins, classifier.bins);
        segment.bin_offsets = level.args.bin_offsets[level.depth % 2] +
                              atomic_add(&counters.bin_offsets, offset_count);

        // A bucket that is gathered from the alternate buffer lands in the primary one, and needs
        // no copy back. The first level's tiles are contiguous, so it can write to either buffer,
        // and it chooses the one that makes this so for most buckets. Each later level changes
        // buffers, so with an even number of levels the first stays in place. Bins of equal keys
        // are split no further, and count as having one level.
        if (level.depth == 0 && draft.goal.levels % 2 == 0 && !mostly_equal) {
            segment.target = Buffer::Primary;
        }

        // Bins that lack their keys cannot be packed together, so they must be long ones.
        segment.omits_keys = REBUILDS_KEYS && classifier.method == Method::Linear &&
                             classifier.has_bin_per_key() &&
                             segment.part.extent.len / classifier.bins >= TILE / 2;
        level.args.segments[draft.index] = segment;
    }
    sync_block();
    if (bin >= classifier.bins) return;

    level.args.bins[segment.first_bin + bin] = own_bin;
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
    // so the arrays of the splitter table are free for it.
    auto& splitters = level.shared.splitter_table.splitters;
    auto& is_equality_bucket = level.shared.splitter_table.equality_bucket_follows;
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
    Bin own_bin = {0, bin == thread_index() && is_equality_bucket[bin],
                   radix_key_of(splitters[bin])};
    list_segment(level, classifier, mostly_equal, own_bin, splitters[bin]);
}
