// Combining a range of a source, in order, with one warp.
#pragma once
#include "thread/strips.cuh"
#include "warp/scan.cuh"

// The items so far, combined, if there are any. Every lane has the same.
template <class T> struct Running {
    T total;
    bool any;

    template <class Combine> DEVICE void add(const T& item, Combine combine) {
        total = any ? combine(total, item) : item, any = true;
    }

    // Adds the items of the first `lanes` lanes.
    template <class Combine> DEVICE void add_lanes(const T& item, u32 lanes, Combine combine) {
        if (lanes > 0) add(from_lane(warp_scan(item, combine, lanes), lanes - 1), combine);
    }

    // Adds `strips` strips from item `first` on, which is a multiple of STRIP.
    template <u32 ROWS, u32 STRIP, class Source, class Combine>
    DEVICE void add_strips(const Faults& faults, const Source& source, u64 first, u32 strips, Combine combine) {
        NO_UNROLL for (u32 done = 0; done < strips; done += ROWS * WARP) {
            Strips<ROWS, STRIP> starts;
            UNROLL for (u32 row = 0; row < ROWS; row++)
                starts.start[row] = first + lesser(done + row * WARP + lane_index(), strips - 1) * STRIP;
            auto items = load(faults, source, starts);
            UNROLL for (u32 row = 0; row < ROWS; row++) {
                T strip = items[row * STRIP];
                UNROLL for (u32 i = 1; i < STRIP; i++) strip = combine(strip, items[row * STRIP + i]);
                add_lanes(strip, lesser(WARP, strips - lesser(strips, done + row * WARP)), combine);
            }
        }
    }

    // Adds `count` items from any place. Those that fill no strip are asked for first, so that
    // they arrive with the rest.
    template <u32 ROWS, u32 STRIP, class Source, class Combine>
    DEVICE void add_range(const Faults& faults, const Source& source, u64 first, u32 count, Combine combine) {
        u32 head = lesser(u32(0 - first) % STRIP, count), tail = (count - head) % STRIP, lane = lane_index();
        T before = lane < head ? T(source.at(faults, first + lane)) : T{};
        T after = lane < tail ? T(source.at(faults, first + count - tail + lane)) : T{};
        Running body = {};
        body.add_strips<ROWS, STRIP>(faults, source, first + head, (count - head) / STRIP, combine);
        add_lanes(before, head, combine);
        if (body.any) add(body.total, combine);
        add_lanes(after, tail, combine);
    }
};
