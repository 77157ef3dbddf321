// Finishes a sort whose levels have run out, with a bottom-up merge sort of each input by one
// block. The threads divide each pass along its merge path (Odeh et al., "Merge Path - Parallel
// Merging Made Simple"). It is slow, but its time does not depend on chance. The levels have kept
// equal keys in their order, and so does this.
//
// A comparator that is no strict weak order can bring a sort here. A valid one almost never does:
//
// - Every split leaves at most half of the sample in any bin that needs another level.
//   `try_linear_binning` checks that, and widens the bins only if the sample is even. A bin between
//   splitters has at most a quarter.
// - Call a split bad if such a bin has over 2/3 of the segment. In sorted order, that bin covers 63
//   neighbouring 96ths of the segment, which can lie in 34 places. On a real card a sample has at
//   least 256 independent keys, so by Hoeffding's inequality the chance of a bad split is at most
//   34 * exp(-2 * 256 * (63/96 - 1/2)^2), which is below 2^-12.
// - After 45 good splits, a segment of 2^36 keys fits a tile of 1024. A key that outlasts 61 levels
//   has thus met 17 bad splits. The chance that any key does is below
//   2^36 * C(61, 17) * 2^(-12 * 17), or about 2^-119.
//
// That takes the sample to be truly random, which it is not. Only the sort's speed rests on it.
//
// The bound leaves out bins of equal key prefixes. Each is split again around a random pivot, so
// its depth is that of a quicksort: logarithmic, with a weaker bound.
#pragma once
#include "sort/levels/level.cuh"
#include "thread/merge_path.cuh"

// Key prefixes from different levels cannot be compared, so for them this compares the keys.
template <class Comparator, class Pairs>
DEVICE bool pair_is_less(const Comparator& comparator, const Pairs& pairs, u64 i, u64 j) {
    if constexpr (Comparator::HAS_KEY_PREFIXES) {
        auto rows = row_indices_of(pairs);
        return comparator.order.rows.less(comparator.faults, rows.get(i), rows.get(j));
    } else {
        auto comparand = [&](u64 at) {
            return comparator.comparand(field<0>(pairs.parts).get(at));
        };
        return comparator.less(comparand(i), comparand(j));
    }
}

// The two neighbouring sorted runs of 2^pass items that hold some position. The end of the input
// may cut either short.
struct RunPair {
    u64 start, middle, end;

    DEVICE RunPair(u64 position, u32 pass, u64 len)
        : start(position >> (pass + 1) << (pass + 1)),
          middle(min(start + (u64(1) << pass), len)),
          end(min(middle + (u64(1) << pass), len)) {}
};

// Merges each pair of runs of `from` into `to`. Each thread writes an equal share of the output. If
// every thread returns true, the output has each item once. False proves that the order is invalid.
DEVICE bool merge_pass(const Level& level, const Pairs& to, const Pairs& from, u64 len, u32 pass) {
    auto less = [&](u64 i, u64 j) { return pair_is_less(level.comparator(), from, i, j); };
    u64 share = (len + THREADS - 1) / THREADS;
    u64 position = min(thread_index() * share, len);
    u64 share_end = min(position + share, len);

    // Find how many items of the first run precede this share. The thread before this one stops at
    // the same point of the merge path, so that no item is lost or repeated, whatever the
    // comparator says.
    Offset* taken_by_thread = level.shared.tile.origins;
    RunPair runs(position, pass, len);
    u64 taken = merge_path(runs.middle - runs.start, runs.end - runs.middle, position - runs.start,
                           [&](u64 b, u64 a) { return less(runs.middle + b, runs.start + a); });
    taken_by_thread[thread_index()] = taken;
    sync_block();

    // Merge this share's part of each pair of runs that it overlaps.
    NO_UNROLL
    while (position < share_end) {
        u64 stop = min(runs.end, share_end);
        u64 a = runs.start + taken;
        u64 b = runs.middle + (position - a);
        u64 a_end =
            stop == runs.end ? runs.middle : runs.start + taken_by_thread[thread_index() + 1];
        u64 b_end = runs.middle + (stop - a_end);
        if (a > a_end || b > b_end) return false;
        NO_UNROLL
        for (; position < stop; position++) {
            bool b_is_less = a < a_end && b < b_end && less(b, a);
            // This lets the commonest mistakes, such as `<=`, give up in the first pass.
            if (b_is_less && less(a, b)) return false;
            to.set(position, from.get(b_is_less || a == a_end ? b++ : a++));
        }
        runs = RunPair(position, pass, len);
        taken = 0;
    }
    return true;
}

// The passes alternate between the two buffers, until the whole input is one run in the primary
// buffer.
DEVICE void finish_by_merging(const Level& level, const Extent& input) {
    // A pass whose runs are this long compares nothing, and only copies.
    constexpr u32 COPYING_PASS = 60;
    Buffer buffer = Buffer::Primary;
    NO_UNROLL
    for (u32 pass = 0; (u64(1) << pass) < input.len || buffer != Buffer::Primary;) {
        Pairs from = level.table(buffer, input).from(input.start);
        Pairs to = level.table(other(buffer), input).from(input.start);
        // The output of a pass that fails is thrown away. Its input still has every pair, in some
        // order.
        bool failed = sync_block_any(!merge_pass(level, to, from, input.len, pass));
        buffer = failed ? buffer : other(buffer);
        pass = failed ? COPYING_PASS : pass + 1;
    }
}
