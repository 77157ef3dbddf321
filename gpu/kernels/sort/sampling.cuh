// How many bins a segment should have, where to sample it, and whether the sample allows linear
// binning. Linear binning is cheaper to apply than splitters are, but splitters suit any keys and
// any order.
//
// Preamble: see level_tile.cuh. ONE_LEVEL says that the radix keys are so short that the first
// level gives each a bin of its own. FAN_OUT_PER_MILLE, SPLITTER_BUCKET_PERCENT, SAMPLES_PER_BIN,
// MAX_IMBALANCE_PERCENT and SAFE_BIN_PERCENT are the fields of `SortTuning` that have those names.
#pragma once
#include "sort/classifier.cuh"
#include "thread/scramble.cuh"

static_assert(!ONE_LEVEL || (Comparator::IS_EXACT && Comparator::MAX_RADIX_KEY < BINS));

// The bound in fallback.cuh rests on this number.
constexpr u32 MIN_SAMPLE_LEN = 256;

// What the length of a segment says about how to split it.
struct SplitGoal {
    u32 levels;         // The fewest levels that can cut the segment into buckets.
    u32 linear_bins;    // The bins to use with linear binning.
    u32 max_bins;       // The most bins that the host has made room for.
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

        // Give every level the same number of bins: the root of the number of buckets, rounded up.
        // SLACK keeps the errors of floating point from adding a bin.
        constexpr f32 SLACK = 0.01f;
        f32 buckets = len / f32(bucket_len);
        goal.max_bins =
            max(u32(min((SORT_MAX_BINS_PER_BUCKET - SLACK) * buckets, f32(BINS))), SORT_MIN_BINS);
        auto bins_for = [&](f32 buckets) {
            f32 root = libm::exp2(libm::log2(buckets) / f32(goal.levels));
            return min(max(u32(root + (1 - SLACK)), SORT_MIN_BINS), goal.max_bins);
        };
        goal.linear_bins = bins_for(buckets);

        // Bins between splitters vary more in length, so they aim at shorter buckets. Up to a
        // sixteenth more bins than a power of two are not worth another step of the search.
        constexpr f32 SPLITTER_BUCKET_LEN = SPLITTER_BUCKET_PERCENT / 100.0f * TILE;
        goal.splitter_bins = bins_for(max(buckets, len / SPLITTER_BUCKET_LEN));
        u32 power_of_two = 1u << (bit_width(goal.splitter_bins) - 1);
        if (goal.splitter_bins < power_of_two + power_of_two / 16) {
            goal.splitter_bins = power_of_two;
        }

        // If the bins are meant to be buckets and will fill over a quarter of a tile, an uneven
        // split would cost another level, so the sample is doubled.
        bool is_tight = goal.levels == 1 && len > f32(goal.splitter_bins) * (TILE / 4);
        u32 wanted = goal.splitter_bins * (is_tight ? 2 * SAMPLES_PER_BIN : SAMPLES_PER_BIN);
        goal.sample_len = ONE_LEVEL ? 0 : min(TILE, max(wanted, MIN_SAMPLE_LEN));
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

    DEVICE u64 position(u32 sample) const {
        u32 random_fraction = scramble(seed + sample) >> (32 - FRACTION_BITS);
        return (sample * stride + (stride >> FRACTION_BITS) * random_fraction) >> FRACTION_BITS;
    }

    // The sample whose part holds `position`. All earlier samples lie before that position.
    DEVICE u32 sample_near(u64 position) const { return (position << FRACTION_BITS) / stride; }
};

// Makes `classifier` a linear binning over the sample that is in the tile, and returns whether that
// splits the segment of `len` keys well enough. It needs zeroed counters, and leaves them zeroed.
DEVICE bool try_linear_binning(Tile& tile, const Slots& slots, const Comparator& comparator,
                               f32 len, const SplitGoal& goal, Classifier& classifier) {
    using Binning = LinearBinning<RadixKey>;
    u32 sample_len = slots.len;
    u32 bin = thread_index();

    // Choose the range. The segment's keys reach a little past the sample's, so each end gets a
    // margin of a few times the mean gap between samples.
    KeyRange<RadixKey> range = {0, Comparator::MAX_RADIX_KEY};
    if constexpr (!ONE_LEVEL) {
        KeyRange<RadixKey> sampled = key_range(tile, slots, comparator);
        RadixKey margin = (sampled.width >> (bit_width(sample_len) - 2)) + 1;
        RadixKey high = sampled.high();
        range.low = sampled.low - min(margin, sampled.low);
        range.width = high + min<RadixKey>(margin, Comparator::MAX_RADIX_KEY - high) - range.low;
    }
    if (ONE_LEVEL || (Comparator::IS_EXACT && range.width < goal.max_bins)) {
        classifier = {Method::Linear, u32(range.width) + 1, Binning::with_bin_per_key(range)};
        return true;
    }
    classifier = {Method::Linear, goal.linear_bins, Binning::over(range, goal.linear_bins)};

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
    // relies on. So is one that would need another level, if its count is too far above the mean to
    // be chance.
    constexpr u32 SAMPLING_NOISE = 12;
    bool is_overfull =
        count > sample_len / 2 || (count > 2 * sample_len / classifier.bins + SAMPLING_NOISE &&
                                   f32(count) * len > goal.max_bin_len * f32(sample_len));

    // The chance that two keys share a bin is the share of the segment that a typical key's bin
    // has. That bin must be nearly as short as in an even split, or else well short of needing
    // another level.
    f32 typical_share =
        f32(tile.scan.sum(count * (count - 1)).total) / f32(sample_len * (sample_len - 1));
    bool is_even = typical_share * f32(classifier.bins) < MAX_IMBALANCE_PERCENT / 100.0f;
    bool is_safe = typical_share * len < SAFE_BIN_PERCENT / 100.0f * goal.max_bin_len;
    return !sync_block_any(is_overfull) && (is_even || is_safe);
}
