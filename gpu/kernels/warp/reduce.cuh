// Reducing a range of a source with one warp. The items keep their order.
#pragma once
#include "thread/vector_access.cuh"
#include "warp/scan.cuh"

// Pairwise summation, which keeps the rounding error of a long float sum to log n. It works like a
// binary counter: lane k holds the total of 2^k items if bit k of the count is set, and a new item
// carries through the set bits. Every lane makes each call, with the same item.
template <class T>
struct PairwiseTotal {
    T mine;
    u32 count;

    template <class Combine>
    DEVICE void add(T item, Combine combine) {
        u32 level = 0;
        NO_UNROLL
        for (; count >> level & 1; level++) item = combine(shuffle_item(mine, level), item);
        if (lane_index() == level) mine = item;
        count++;
    }

    // All items so far, combined. There must be at least one.
    template <class Combine>
    DEVICE T total(Combine combine) const {
        T total = shuffle_item(mine, trailing_zeros(count));
        NO_UNROLL
        for (u32 levels = count & (count - 1); levels != 0; levels &= levels - 1) {
            total = combine(shuffle_item(mine, trailing_zeros(levels)), total);
        }
        return total;
    }
};

// The items so far, combined, if there are `any`. Every lane makes each call, and has the same
// total.
template <class T>
struct RunningTotal {
    T total;
    bool any;

    template <class Combine>
    DEVICE void add(const T& item, Combine combine) {
        total = any ? combine(total, item) : item;
        any = true;
    }

    // Adds the items of the first `lanes` lanes.
    template <class Combine>
    DEVICE void add_lanes(const T& item, u32 lanes, Combine combine) {
        if (lanes > 0) add(shuffle_item(warp_scan(item, combine, lanes), lanes - 1), combine);
    }

    // Adds the items of `accesses` vector accesses from item `first` on, which is a multiple of
    // ACCESS_ITEMS.
    template <u32 ROWS, u32 ACCESS_ITEMS, class Source, class Combine>
    DEVICE void add_accesses(const Faults& faults, const Source& source, u64 first, u32 accesses,
                             Combine combine) {
        PairwiseTotal<T> rounds = {};
        NO_UNROLL
        for (u32 done = 0; done < accesses; done += ROWS * WARP) {
            RunningTotal round = {};
            VectorAccesses<ROWS, ACCESS_ITEMS> starts;
            UNROLL
            for (u32 row = 0; row < ROWS; row++) {
                starts.start[row] =
                    first + min(done + row * WARP + lane_index(), accesses - 1) * ACCESS_ITEMS;
            }
            auto items = load(faults, source, starts);
            UNROLL
            for (u32 row = 0; row < ROWS; row++) {
                T lane_total = items[row * ACCESS_ITEMS];
                UNROLL
                for (u32 i = 1; i < ACCESS_ITEMS; i++) {
                    lane_total = combine(lane_total, items[row * ACCESS_ITEMS + i]);
                }
                u32 lanes = min(WARP, accesses - min(accesses, done + row * WARP));
                round.add_lanes(lane_total, lanes, combine);
            }
            rounds.add(round.total, combine);
        }
        if (accesses > 0) add(rounds.total(combine), combine);
    }

    // Adds `count` items from any position. The items at either end that fill no whole access are
    // loaded first, so that their loads overlap with the others.
    template <u32 ROWS, u32 ACCESS_ITEMS, class Source, class Combine>
    DEVICE void add_range(const Faults& faults, const Source& source, u64 first, u32 count,
                          Combine combine) {
        u32 leading = min(u32(0 - first) % ACCESS_ITEMS, count);
        u32 trailing = (count - leading) % ACCESS_ITEMS;
        u32 lane = lane_index();
        T before = lane < leading ? T(source.at(faults, first + lane)) : T{};
        T after = lane < trailing ? T(source.at(faults, first + count - trailing + lane)) : T{};
        RunningTotal body = {};
        body.add_accesses<ROWS, ACCESS_ITEMS>(faults, source, first + leading,
                                              (count - leading) / ACCESS_ITEMS, combine);
        add_lanes(before, leading, combine);
        if (body.any) add(body.total, combine);
        add_lanes(after, trailing, combine);
    }
};
