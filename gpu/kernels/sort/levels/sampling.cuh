// How many bins a segment should have, where to sample it, and whether the sample allows linear
// binning. Linear binning is cheaper to apply than splitters are, but splitters suit any keys and
// any order.
//
// Preamble: see level_tile.cuh. FAN_OUT_PER_MILLE, SAMPLES_PER_BIN, SAMPLES_PER_TILE,
// MAX_IMBALANCE_PERCENT and SAFE_BIN_PERCENT are the fields of `SortTuning` that have those names.
#pragma once
#include "sort/levels/classifier.cuh"
#include "thread/scramble.cuh"

// The bound in fallback.cuh rests on this number.
constexpr u32 MIN_SAMPLE_LEN = 256;

// What the length of a segment says about how to split it.
struct SplitGoal {
    u32 levels;    // The fewest levels that can cut the segment into buckets.
    u32 max_bins;  // The most bins that the host has made room for.
    // The bins to use with linear binning, if the keys are spread evenly and if they are not.
    u32 even_bins;
    u32 uneven_bins;
    u32 splitter_bins;  // The bins to use with splitters.
    u32 sample_len;
    f32 max_bin_len;  // A longer bin would need one more level.

    // `bucket_len` is the mean length that the buckets should have in the end.
    static DEVICE SplitGoal of(f32 len, u32 bucket_len) {
        SplitGoal goal = {};

        // Count the levels. Bins are uneven, so a level counts as dividing a length by less than
        // BINS.
        constexpr f32 FAN_OUT = BINS * (FAN_OUT_PER_MILLE / 1000.0f);
        goal.levels = 1;
        for (goal.max_bin_len = TILE; len > goal.max_bin_len * FAN_OUT;
             goal.max_bin_len *= FAN_OUT) {
            goal.levels++;
        }

        // SLACK keeps the errors of floating point from changing a number of bins.
        constexpr f32 SLACK = 0.01f;
        f32 buckets = len / f32(bucket_len);
        goal.max_bins =
            max(u32(min((SORT_MAX_BINS_PER_BUCKET - SLACK) * buckets, f32(BINS))), SORT_MIN_BINS);
        auto bounded = [&](f32 bins) {
            return min(max(u32(bins + (1 - SLACK)), SORT_MIN_BINS), goal.max_bins);
        };

        u32 sample_len;
        if (goal.levels == 1) {
            // The last level makes several bins for each bucket, and pack_bins.cuh joins them
            // again. Uneven bins thus neither overflow a tile nor leave it half empty. Even ones
            // pack best if their number is nearly a multiple of that of the buckets: with 4 buckets
            // and room for 15 bins, each bucket gets 3.
            constexpr f32 NEARLY = 0.1f;
            f32 multiple = libm::floor(f32(goal.max_bins) / buckets + NEARLY);
            goal.even_bins = bounded(max(multiple, 1.0f) * buckets);
            goal.uneven_bins = goal.even_bins;
            goal.splitter_bins = goal.max_bins;
            sample_len = max(u32(len * (f32(SAMPLES_PER_TILE) / TILE)), 2 * goal.max_bins);
        } else {
            // Every level gets about the same number of bins, with spare ones for the last.
            constexpr f32 SPARE = 1.25f;
            goal.even_bins = bounded(libm::exp2(libm::log2(SPARE * buckets) / f32(goal.levels)));
            goal.uneven_bins = bounded(f32(SORT_MAX_BINS_PER_BUCKET * goal.even_bins));
            goal.splitter_bins = goal.even_bins;
            sample_len = SAMPLES_PER_BIN * goal.even_bins;
        }
        goal.sample_len = min(TILE, max(sample_len, MIN_SAMPLE_LEN));

        // A few more bins than a power of two are not worth another step of the search.
        u32 power_of_two = 1u << (bit_width(goal.splitter_bins) - 1);
        if (goal.splitter_bins < power_of_two + power_of_two / 4) goal.splitter_bins = power_of_two;
        return goal;
    }
};

// A stratified sample: one random position in each of `count` equal parts of a segment.
struct Sampler {
    static constexpr u32 FRACTION_BITS = 16;
    u64 stride;  // The length of a part, in fixed point.
    u64 seed;

    DEVICE Sampler(u64 len, u32 count, u64 seed)
        : stride((len << FRACTION_BITS) / max(count, 1u)), seed(seed) {}

    // The offset into the part has 32 random bits. With fewer, a long part would have positions
    // that are never drawn, and keys that follow the low bits of their positions would look uneven.
    DEVICE u64 position(u32 sample) const {
        u64 offset = (stride >> FRACTION_BITS) * scramble(seed + sample) >> 32;
        return (sample * stride >> FRACTION_BITS) + offset;
    }

    // The sample whose part holds `position`. All earlier samples lie before that position.
    DEVICE u32 sample_near(u64 position) const { return (position << FRACTION_BITS) / stride; }
};

// Makes `classifier` a linear binning over the sample that is in the tile, and returns whether that
// splits the segment of `len` keys well enough. It needs zeroed counters, and leaves them zeroed.
template <class Comparator>
DEVICE bool try_linear_binning(Tile& tile, const Slots& slots, const Comparator& comparator,
                               f32 len, const SplitGoal& goal, Classifier& classifier) {
    using Binning = LinearBinning<RadixKey>;
    u32 sample_len = slots.len;
    u32 bin = thread_index();

    // Choose the range. The segment's keys reach a little past the sample's, so each end gets a
    // margin of a few times the mean gap between samples.
    KeyRange<RadixKey> sampled = key_range(tile, slots, comparator);
    RadixKey margin = (sampled.width >> (bit_width(sample_len) - 2)) + 1;
    RadixKey low = sampled.low - min(margin, sampled.low);
    RadixKey high =
        sampled.high() + min<RadixKey>(margin, Comparator::MAX_RADIX_KEY - sampled.high());
    KeyRange<RadixKey> range = {low, high - low};
    if (Comparator::IS_EXACT && range.width < goal.max_bins) {
        classifier = {Method::Linear, u32(range.width) + 1, Binning::with_bin_per_key(range)};
        return true;
    }
    classifier = {Method::Linear, goal.uneven_bins, Binning::over(range, goal.uneven_bins)};

    // Make a histogram of the sample. Thread b takes the count of bin b.
    NO_UNROLL
    for (u32 slot = thread_index(); slot < sample_len; slot += THREADS) {
        RadixKey radix_key = comparator.radix_key(tile.key(slot));
        atomic_add(&tile.counters[classifier.binning.bin(radix_key)], 1u);
    }
    sync_block();
    u32 count = 0;
    if (bin < classifier.bins) {
        count = tile.counters[bin];
        tile.counters[bin] = 0;
    }

    // One bin is enough to refuse the binning if it has over half of the sample, which fallback.cuh
    // relies on. So is one that comes near to needing another level, if its count is too far above
    // the mean to be chance.
    constexpr f32 NEAR = 0.7f;
    constexpr f32 DEVIATIONS = 5;
    f32 mean = f32(sample_len) / f32(classifier.bins);
    bool is_overfull =
        count > sample_len / 2 || (f32(count) > mean + DEVIATIONS * libm::sqrt(mean) + 1 &&
                                   f32(count) * len > NEAR * goal.max_bin_len * f32(sample_len));

    // The chance that two keys share a bin is the share of the segment that a typical key's bin
    // has. If that bin is nearly as short as in an even split, the keys are even. If not, it must
    // be well short of needing another level, and of the length that splitters would give it.
    constexpr f32 MAX_SPLITTER_BINS_IN_ONE = 2;
    f32 typical_share =
        f32(tile.scan.sum(count * (count - 1)).total) / f32(sample_len * (sample_len - 1));
    bool is_even = typical_share * f32(classifier.bins) < MAX_IMBALANCE_PERCENT / 100.0f;
    bool is_safe = typical_share * len < SAFE_BIN_PERCENT / 100.0f * goal.max_bin_len &&
                   typical_share * f32(goal.splitter_bins) < MAX_SPLITTER_BINS_IN_ONE;
    if (is_even) {
        classifier = {Method::Linear, goal.even_bins, Binning::over(range, goal.even_bins)};
    }
    return !sync_block_any(is_overfull) && (is_even || is_safe);
}
