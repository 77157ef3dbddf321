// Finishes a sort whose levels have run out, with a bottom-up merge sort of the whole input by one
// block. It is slow, but it needs no luck. The levels have kept equal keys in their order, and so
// does this.
//
// A comparator that is no strict weak order can bring a sort here. A valid one almost never does:
//
// - Every split leaves at most half of the sample in any bin that needs another level. `try_ruler`
//   checks that, and a bin between splitters has at most a quarter.
// - Call a split bad if such a bin has over 2/3 of the segment. In sorted order, that bin covers 63
//   neighbouring 96ths of the segment, which can lie in 34 places. A sample has at least 256
//   independent keys, so by Hoeffding's inequality the chance of a bad split is at most
//   34 * exp(-2 * 256 * (63/96 - 1/2)^2), which is below 2^-12.
// - After 45 good splits, a segment of 2^36 keys fits a tile of 1024. A key that outlasts 61 levels
//   has thus met 17 bad splits. The chance that any key does is below
//   2^36 * C(61, 17) * 2^(-12 * 17), or about 2^-119.
//
// That takes the sample to be truly random, which it is not. Only the sort's speed rests on it.
#pragma once
#include "sort/level.cuh"
#include "thread/merge_path.cuh"

// The two neighbouring runs of 2^pass items that hold some position. They may be cut short.
struct RunPair {
    u64 start, middle, end;

    DEVICE RunPair(u64 position, u32 pass, u64 len)
        : start(position >> (pass + 1) << (pass + 1)),
          middle(min(start + (u64(1) << pass), len)),
          end(min(middle + (u64(1) << pass), len)) {}
};

// Merges each pair of runs of `from` into `to`. Each thread writes an equal share of the output.
// If every thread returns true, `to` has each item once. False proves that the order is invalid.
DEVICE bool merge_pass(const Level& level, u32 pass) {
    Pairs from = level.from(), to = level.to();
    Judge judge = level.judge();
    auto probe = [&](u64 i) { return judge.probe(field<0>(from.parts).get(i)); };
    auto less = [&](u64 i, u64 j) { return judge.less(probe(i), probe(j)); };
    u64 len = level.args.len, share = (len + THREADS - 1) / THREADS;
    u64 place = min(thread_index() * share, len), last = min(place + share, len);

    // Find how much of the first run precedes this share. The share before it ends at the same cut.
    Offset* cuts = level.shared.tile.origins;
    RunPair runs(place, pass, len);
    u64 taken = merge_path(runs.middle - runs.start, runs.end - runs.middle, place - runs.start,
                           [&](u64 b, u64 a) { return less(runs.middle + b, runs.start + a); });
    cuts[thread_index()] = taken;
    sync_block();

    NO_UNROLL
    for (; place < last; runs = RunPair(place, pass, len), taken = 0) {
        u64 stop = min(runs.end, last);
        u64 a = runs.start + taken, b = runs.middle + (place - a);
        u64 a_end = stop == runs.end ? runs.middle : runs.start + cuts[thread_index() + 1];
        u64 b_end = runs.middle + (stop - a_end);
        if (a > a_end || b > b_end) return false;
        NO_UNROLL
        for (; place < stop; place++) {
            bool overtakes = a < a_end && b < b_end && less(b, a);
            // This lets the commonest mistakes, such as `<=`, give up in the first pass.
            if (overtakes && less(a, b)) return false;
            to.set(place, from.get(overtakes || a == a_end ? b++ : a++));
        }
    }
    return true;
}

// Passes alternate between the input and its spare copy, and the last one writes to the input.
DEVICE void finish_by_merging(Level level) {
    // A pass whose runs are this long compares nothing, and only copies.
    constexpr u32 COPYING_PASS = 60;
    level.reads_spare = false;
    NO_UNROLL
    for (u32 pass = 0; (u64(1) << pass) < level.args.len || level.reads_spare;) {
        level.writes_spare = !level.reads_spare;
        // A pass that fails is thrown away. Its source still has every pair, in some order.
        bool failed = sync_block_any(!merge_pass(level, pass));
        level.reads_spare = failed ? level.reads_spare : level.writes_spare;
        pass = failed ? COPYING_PASS : pass + 1;
    }
}
