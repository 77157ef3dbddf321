// Writes `init` and the items of each segment, combined.
//
// The warps take equal shares of the items and the segments together, as in a merge path (Merrill
// and Garland, "Merge-based Parallel Sparse Matrix-Vector Multiplication"). A warp has the whole of
// each segment that starts in its share, and takes them one to a lane. It loads as many as fit into
// a window in shared memory, so that the loads coalesce and overlap however short the segments are.
// A segment that is longer than the window is reduced where it lies.
//
// Preamble: the types of the arguments; THREADS; BLOCKS (per multiprocessor); WINDOW; SHORT (the
// most items that one lane reduces); CHUNK; and ROWS and ACCESS_ITEMS for a warp's loads.
#include "warp/reduce.cuh"
#include "warp/search.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    Source source;
    Offsets offsets;
    Op op;
    u64 segments;
    Column<T, WIDEST_ACCESS_BYTES> totals;
    Init init;
    Sink sink;
    // A warp has this many items and segments, unless `by_segments` is set. It then has this many
    // segments, and needs no search.
    u32 share_len;
    u32 by_segments;
};

// Consecutive items of the source. One slot in every BANKS is left out, so that segments of equal
// length do not start in the same bank.
struct ItemWindow {
    static constexpr u32 BANKS = 32;
    Items<T, WINDOW + WINDOW / BANKS> slots;

    DEVICE T& operator[](u32 i) { return slots[i + i / BANKS]; }

    // The whole warp loads `count` items from position `first` on.
    DEVICE void fill(const Args& args, u64 first, u32 count) {
        constexpr u32 LOADS = min(max(ROWS * ACCESS_ITEMS / 2, 1u), 8u);
        sync_warp();
        NO_UNROLL
        for (u32 done = 0; done < count; done += LOADS * WARP) {
            auto offset_of = [&](u32 row) { return done + row * WARP + lane_index(); };
            VectorAccesses<LOADS, 1> accesses;
            UNROLL
            for (u32 row = 0; row < LOADS; row++)
                accesses.start[row] = first + min(offset_of(row), count - 1);
            auto items = load(args.faults, args.source, accesses);
            UNROLL
            for (u32 row = 0; row < LOADS; row++) {
                if (offset_of(row) < count) (*this)[offset_of(row)] = items[row];
            }
        }
        sync_warp();
    }

    // `total`, and then the items `from..to`, combined by this lane alone.
    template <class Combine>
    DEVICE T fold(T total, u32 from, u32 to, Combine combine) {
        for (u32 i = from; i < to; i++) total = combine(total, (*this)[i]);
        return total;
    }

    // The items `from..to`, at least one, combined by the whole warp.
    template <class Combine>
    DEVICE T reduce(u32 from, u32 to, Combine combine) {
        u32 per_lane = (to - from + WARP - 1) / WARP;
        u32 lanes = (to - from + per_lane - 1) / per_lane;
        u32 first = from + min(lane_index(), lanes - 1) * per_lane;
        T own = fold((*this)[first], first + 1, min(first + per_lane, to), combine);
        return shuffle_item(warp_scan(own, combine, lanes), lanes - 1);
    }
};

struct Shared {
    ItemWindow windows[THREADS / WARP];
};

// The whole warp combines `init` and the items `from..to`. The totals from segmented_chunks.cuh
// stand in for the whole chunks of a long segment.
template <class Combine>
DEVICE T reduce_in_place(const Args& args, u64 from, u64 to, Combine combine) {
    // The most totals of chunks that are added in one call, which counts them in 32 bits.
    constexpr u64 MOST_CHUNKS = 1 << 30;
    RunningTotal<T> running = {args.init.get(), true};
    // A long segment goes through this loop twice: first for its whole chunks and the items before
    // them, and then for the items after them.
    NO_UNROLL
    while (true) {
        bool is_long = to - from >= 2 * CHUNK;
        u64 chunk = (from + CHUNK - 1) / CHUNK;
        running.add_range<ROWS, ACCESS_ITEMS>(args.faults, args.source, from,
                                              u32((is_long ? chunk * CHUNK : to) - from), combine);
        if (!is_long) return running.total;
        NO_UNROLL
        for (; chunk < to / CHUNK; chunk += min<u64>(to / CHUNK - chunk, MOST_CHUNKS)) {
            running.add_accesses<ROWS, 1>(args.faults, args.totals, chunk,
                                          u32(min<u64>(to / CHUNK - chunk, MOST_CHUNKS)), combine);
        }
        from = chunk * CHUNK;
    }
}

// The total of this lane's segment, `start..end`. The first `count` lanes have one.
template <class Combine>
DEVICE T reduce_segments(const Args& args, ItemWindow& window, u64 start, u64 end, u32 count,
                         Combine combine) {
    u32 lane = lane_index();
    T total = args.init.get();
    NO_UNROLL
    for (u32 next = 0; next < count;) {
        // Find the segments that fit in the window together. One alone gains nothing from it.
        u64 first = shuffle_item(start, next);
        bool fits = lane >= next && lane < count && end - first <= WINDOW;
        u32 fitting = count_ones(ballot(fits));
        if (fitting < 2) {
            T whole = reduce_in_place(args, first, shuffle_item(end, next), combine);
            if (lane == next) total = whole;
            next++;
            continue;
        }
        next += fitting;
        u32 from = start - first;
        u32 to = end - first;
        window.fill(args, first, shuffle(to, next - 1));

        // Reduce the short ones with a lane to each, and the others with the whole warp.
        bool is_short = to - from <= SHORT;
        if (fits && is_short) total = window.fold(total, from, to, combine);
        NO_UNROLL
        for (LaneMask waiting = ballot(fits && !is_short); waiting != 0; waiting &= waiting - 1) {
            u32 owner = trailing_zeros(waiting);
            T items = window.reduce(shuffle(from, owner), shuffle(to, owner), combine);
            if (lane == owner) total = combine(total, items);
        }
    }
    return total;
}

KERNEL(segmented_reduce, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };

    // Find the first segment that starts in this warp's share.
    u64 share = (u64(block_index()) * (THREADS / WARP) + warp_index()) * args.share_len;
    WorkBefore<Offsets> work = {args.offsets};
    u64 first = share == 0 || args.by_segments
                    ? share
                    : segment_of(faults, work, args.segments, share - 1) + 1;

    // The offsets of the next segments are loaded while these are reduced.
    auto offset_of = [&](u64 segment) -> u64 {
        return args.offsets.at(faults, min(segment, args.segments));
    };
    u64 segment = first + lane_index();
    u64 start = offset_of(segment);
    u64 end = offset_of(segment + 1);
    NO_UNROLL
    for (u32 count = WARP; count == WARP; segment += WARP) {
        u64 work_before = segment + (args.by_segments ? 0 : start);
        bool is_own = segment < args.segments && work_before < share + args.share_len;
        count = count_ones(ballot(is_own));
        auto next_start = args.offsets.at(faults, min(segment + WARP, args.segments));
        auto next_end = args.offsets.at(faults, min(segment + WARP + 1, args.segments));
        T total = reduce_segments(args, shared.windows[warp_index()], start, end, count, combine);
        if (is_own) args.sink.put(faults, segment, total);
        start = next_start;
        end = next_end;
    }
}
