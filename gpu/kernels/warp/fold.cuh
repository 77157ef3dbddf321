// Combining a range of a source, in order, with one warp.
#pragma once
#include "thread/vector_access.cuh"
#include "warp/scan.cuh"

// Pairwise summation, which keeps the rounding error of a long float sum to log n. Lane k holds the
// total of 2^k items if bit k of the count is set. Every lane makes each call, with the same item.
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

    // There must have been an item.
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

// The items so far, combined, if there are any. Every lane has the same.
template <class T>
struct Running {
    T total;
    bool any;

    template <class Combine>
    DEVICE void add(const T& item, Combine combine) {
        total = any ? combine(total, item) : item, any = true;
    }

    // Adds the items of the first `lanes` lanes.
    template <class Combine>
    DEVICE void add_lanes(const T& item, u32 lanes, Combine combine) {
        if (lanes > 0) add(shuffle_item(warp_scan(item, combine, lanes), lanes - 1), combine);
    }

    // Adds `strips` strips from item `first` on, which is a multiple of ACCESS_ITEMS.
    template <u32 ROWS, u32 ACCESS_ITEMS, class Source, class Combine>
    DEVICE void add_strips(const Faults& faults, const Source& source, u64 first, u32 strips,
                           Combine combine) {
        PairwiseTotal<T> rounds = {};
        NO_UNROLL
        for (u32 done = 0; done < strips; done += ROWS * WARP) {
            Running round = {};
            VectorAccesses<ROWS, ACCESS_ITEMS> starts;
            UNROLL
            for (u32 row = 0; row < ROWS; row++) {
                starts.start[row] =
                    first + min(done + row * WARP + lane_index(), strips - 1) * ACCESS_ITEMS;
            }
            auto items = load(faults, source, starts);
            UNROLL
            for (u32 row = 0; row < ROWS; row++) {
                T strip = items[row * ACCESS_ITEMS];
                UNROLL
                for (u32 i = 1; i < ACCESS_ITEMS; i++) {
                    strip = combine(strip, items[row * ACCESS_ITEMS + i]);
                }
                u32 lanes = min(WARP, strips - min(strips, done + row * WARP));
                round.add_lanes(strip, lanes, combine);
            }
            rounds.add(round.total, combine);
        }
        if (strips > 0) add(rounds.total(combine), combine);
    }

    // Adds `count` items from any place. Those that fill no strip are asked for first, so that
    // they arrive with the rest.
    template <u32 ROWS, u32 ACCESS_ITEMS, class Source, class Combine>
    DEVICE void add_range(const Faults& faults, const Source& source, u64 first, u32 count,
                          Combine combine) {
        u32 head = min(u32(0 - first) % ACCESS_ITEMS, count), tail = (count - head) % ACCESS_ITEMS,
            lane = lane_index();
        T before = lane < head ? T(source.at(faults, first + lane)) : T{};
        T after = lane < tail ? T(source.at(faults, first + count - tail + lane)) : T{};
        Running body = {};
        body.add_strips<ROWS, ACCESS_ITEMS>(faults, source, first + head,
                                            (count - head) / ACCESS_ITEMS, combine);
        add_lanes(before, head, combine);
        if (body.any) add(body.total, combine);
        add_lanes(after, tail, combine);
    }
};
