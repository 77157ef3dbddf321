// A tile in shared memory. The block loads and stores it in a striped arrangement, where
// neighbouring threads have neighbouring items, so that accesses to global memory coalesce. In
// between it works in a blocked arrangement, where each thread has ITEMS consecutive items.
//
// The block-level parts take a `Shape`, which is any struct with these constants:
//
//   THREADS           The threads of the block.
//   ITEMS             The items per thread.
//   TILE              The items of a whole tile: ITEMS times a multiple of 16, up to THREADS.
//   ACCESS_ITEMS      The items of one vector access: a power of two that divides ITEMS.
//   CACHE_LINE_BYTES  The alignment at which a warp's loads are fastest.
//   PREFETCH_TILES    How many tiles ahead of its own a block prefetches, or zero for none.
//   RECENT_GROUPS     For tile_loop.cuh. See look_back.cuh.
//   DEFERRED_ITEMS    For tile_loop.cuh and compaction.cuh. See tile_output.cuh.
//
// fit.cuh makes one from the host's tuning.
#pragma once
#include "block/prefetch.cuh"
#include "draft.cuh"
#include "warp/rows.cuh"

// The items that one tile has of an input, and this thread's share of them when they are blocked.
// Only the last tile can be partial.
template <class Shape>
struct TileSpan {
    static constexpr u32 ITEMS = Shape::ITEMS, TILE = Shape::TILE;

    u32 tile;
    u64 first;  // The position of the tile's first item in the input.
    u64 input_len;
    u32 count;
    // Whether loading the tile also prefetches a later one. That pays only if blocks have to wait.
    bool prefetches;

    DEVICE TileSpan(u32 tile, u64 input_len, bool prefetches = true)
        : tile(tile),
          first(u64(tile) * TILE),
          input_len(input_len),
          count(u32(min<u64>(TILE, input_len - first))),
          prefetches(prefetches) {}

    DEVICE bool is_last() const { return first + TILE >= input_len; }
    // How many threads have any items.
    DEVICE u32 active_threads() const { return (count + ITEMS - 1) / ITEMS; }
    // Where this thread's items start in the tile, and how many there are.
    DEVICE u32 thread_offset() const { return thread_index() * ITEMS; }
    DEVICE u32 thread_items() const { return min(ITEMS, count - min(count, thread_offset())); }
    // Whether any item of the input goes before this thread's.
    DEVICE bool has_predecessor() const { return tile > 0 || thread_index() > 0; }

    // Calls `visit(i)` for each of this thread's items, in order. Both loops are unrolled, so that
    // an array that `visit` indexes by `i` stays in registers.
    template <class Visit>
    DEVICE void for_each_item(Visit visit) const {
        u32 items = thread_items();
        if (ITEMS > 1 && items == ITEMS) {
            UNROLL
            for (u32 i = 0; i < ITEMS; i++) visit(i);
        } else {
            UNROLL
            for (u32 i = 0; i < max(ITEMS - 1, 1u); i++) {
                if (i < items) visit(i);
            }
        }
    }

    // This thread's items, combined.
    template <class T, class Combine>
    DEVICE T reduce_items(const Items<T, ITEMS>& items, Combine combine) const {
        T total = items[0];
        for_each_item([&](u32 i) {
            if (i > 0) total = combine(total, items[i]);
        });
        return total;
    }

    // All items before this thread's, combined, given those of the earlier tiles and those of the
    // lower threads. Operators have no identity, so either is left out where it has no items.
    template <class T, class Combine>
    DEVICE T thread_prefix(const T& earlier_tiles, const T& lower_threads, Combine combine) const {
        return thread_index() == 0 ? earlier_tiles
               : tile == 0         ? lower_threads
                                   : combine(earlier_tiles, lower_threads);
    }
};

// Stores `items[i]`, which is in shared memory, in place `base + i` of the sink, for each i from
// `from` up to `to`. The whole block calls it.
template <u32 THREADS, class Sink, class T>
DEVICE void store_striped(const Faults& faults, const Sink& sink, u64 base, const T* items,
                          u32 from, u32 to) {
    if constexpr (TAKES_ROWS<Sink>) {
        NO_UNROLL
        for (u32 start = from + warp_index() * WARP; start < to; start += THREADS) {
            u32 i = start + lane_index();
            WarpMove<true>{faults, base + i, i < to}.put(sink, items + min(i, to));
        }
    } else {
        // The threads are shifted so that each warp's stores start on a cache line.
        u32 i = thread_index() - u32((base + misalignment_of(sink)) % WARP);
        if (i32(i) < i32(from)) i += THREADS;
        for (; i < to; i += THREADS) {
            Items<T, 1> item;
            move_vectorized<sizeof(T)>(&item, items + i);
            store(faults, sink, base + i, item);
        }
    }
}

// Completes every `start_load` of the block. It contains a barrier.
DEVICE void wait_for_tiles() {
    wait_for_copies();
    sync_block();
}

// The shared memory of a tile. The whole block makes each call. Make it the first member of a
// kernel's shared memory: on an H100, kernels are up to a tenth slower if it lies further on.
template <class T, class Shape>
struct Tile {
    static constexpr u32 THREADS = Shape::THREADS, ITEMS = Shape::ITEMS, TILE = Shape::TILE;
    static constexpr u32 ACCESS_ITEMS = Shape::ACCESS_ITEMS;
    using Span = TileSpan<Shape>;

    Items<T, TILE> items;

    // Starts to load the span, which is there after `wait_for_tiles`. The items that the last
    // active thread lacks are set to zero.
    template <class Source>
    DEVICE void start_load(const Faults& faults, const Source& source, const Span& span) {
        u32 loaded = 0;
        if constexpr (!IS_DRAFT) {
            u64 ahead = span.first + Shape::PREFETCH_TILES * TILE;
            if (Shape::PREFETCH_TILES > 0 && span.prefetches && ahead + TILE <= span.input_len) {
                prefetch_items<TILE>(source, ahead);
            }
            loaded = load_bulk(faults, source, span);
        }
        u32 i = loaded + thread_index();
        NO_UNROLL
        for (; i < span.active_threads() * ITEMS; i += THREADS) {
            items[i] = i < span.count ? T(source.at(faults, span.first + i)) : T{};
        }
    }

    // This thread's items. A thread that has none gets another's, which it must ignore.
    DEVICE Items<T, ITEMS> blocked(const Span& span) const {
        Items<T, ITEMS> mine;
        u32 thread = min(thread_index(), span.active_threads() - 1);
        move_vectorized<ITEMS * sizeof(T)>(&mine, &items[thread * ITEMS]);
        return mine;
    }

    // Replaces this thread's items. Only active threads may call it.
    DEVICE void set_blocked(const Span& span, const Items<T, ITEMS>& mine) {
        move_vectorized<ITEMS * sizeof(T)>(&items[span.thread_offset()], &mine);
    }

    // Stores the items in the span's places of a sink.
    template <class Sink>
    DEVICE void store_to(const Faults& faults, const Sink& sink, const Span& span) const {
        if (!TAKES_VECTOR_STORES<Sink> || TAKES_ROWS<Sink> || span.count < THREADS * ITEMS) {
            return store_striped<THREADS>(faults, sink, span.first, items.at, 0, span.count);
        }
        UNROLL
        for (u32 row = 0; row < TILE; row += THREADS * ACCESS_ITEMS) {
            u32 i = row + thread_index() * ACCESS_ITEMS;
            Items<T, ACCESS_ITEMS> access;
            move_vectorized<ACCESS_ITEMS * sizeof(T)>(&access, &items[i]);
            store(faults, sink, span.first + i, access);
        }
    }

private:
    // Each of the functions below loads all of the span but its last few items, with vector
    // accesses, and returns how many items it has loaded.
    template <class Source>
    DEVICE u32 load_bulk(const Faults& faults, const Source& source, const Span& span) {
        return load_through_registers(faults, source, span);
    }

    template <u32 ALIGN>
    DEVICE u32 load_bulk(const Faults& faults, const Column<T, ALIGN>& column, const Span& span) {
        // An asynchronous copy moves at least a word.
        if constexpr (ALIGN >= sizeof(u32)) {
            return copy_asynchronously(column, span);
        } else {
            return load_through_registers(faults, column, span);
        }
    }

    template <class Source>
    DEVICE u32 load_through_registers(const Faults& faults, const Source& source,
                                      const Span& span) {
        constexpr u32 ROWS = (TILE + THREADS * ACCESS_ITEMS - 1) / (THREADS * ACCESS_ITEMS);
        StripedAccesses<THREADS, ROWS, ACCESS_ITEMS> striped(span.count);
        if (striped.has(0)) {
            auto loaded = load(faults, source, striped.accesses(span.first));
            UNROLL
            for (u32 row = 0; row < ROWS; row++) {
                if (striped.has(row)) {
                    move_vectorized<ACCESS_ITEMS * sizeof(T)>(&items[striped.offset(row)],
                                                              &loaded[row * ACCESS_ITEMS]);
                }
            }
        }
        return striped.covered;
    }

    template <u32 ALIGN>
    DEVICE u32 copy_asynchronously(const Column<T, ALIGN>& column, const Span& span) {
        constexpr u32 BYTES = TILE * sizeof(T), ROW = THREADS * ALIGN;
        constexpr u32 LINE = min(Shape::CACHE_LINE_BYTES, ROW);
        // The threads are rotated, so that each warp reads whole cache lines.
        const u8* from = reinterpret_cast<const u8*>(column.items + span.first);
        u32 start = (thread_index() * ALIGN + ROW - u32(u64(from)) % LINE) % ROW;
        // This many items are a whole number of accesses, whatever their size.
        u32 covered = span.count - span.count % WIDEST_ACCESS_BYTES;
        u8* to = reinterpret_cast<u8*>(&items) + start;
        from += start;
        if (span.count == TILE) {
            UNROLL
            for (u32 row = 0; row < BYTES; row += ROW) {
                if (row + ROW <= BYTES || row + start < BYTES) {
                    copy_async<ALIGN>(to + row, from + row);
                }
            }
        } else {
            NO_UNROLL
            for (u32 row = 0; row + start < covered * sizeof(T); row += ROW) {
                copy_async<ALIGN>(to + row, from + row);
            }
        }
        return covered;
    }
};
