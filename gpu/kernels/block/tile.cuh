// A tile in shared memory. The block loads and stores it in strips, which coalesce, and in between
// each thread has ITEMS neighbouring items of it.
// Preamble: THREADS, ITEMS, ACCESS_ITEMS, TILE (a multiple of 16 and of ITEMS) and AHEAD.
#pragma once
#include "block/prefetch.cuh"
#include "thread/vector_access.cuh"

// The items of one tile of an input.
struct Span {
    u32 tile;
    u64 first, len;  // The length is the input's.
    u32 count;
    bool prefetches;  // Whether to have a later tile brought to the cache, which pays if blocks
                      // wait.

    DEVICE Span(u32 tile, u64 len, bool prefetches = true)
        : tile(tile),
          first(u64(tile) * TILE),
          len(len),
          count(u32(min<u64>(TILE, len - first))),
          prefetches(prefetches) {}

    DEVICE bool is_last() const { return first + TILE >= len; }
    // The threads that have items.
    DEVICE u32 holders() const { return (count + ITEMS - 1) / ITEMS; }
    // This thread's items: where they start in the tile, and how many there are.
    DEVICE u32 offset() const { return thread_index() * ITEMS; }
    DEVICE u32 mine() const { return min(ITEMS, count - min(count, offset())); }

    // Calls `visit(i)` for each of this thread's items, in order.
    template <class Visit>
    DEVICE void each(Visit visit) const {
        u32 items = mine();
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
    DEVICE T fold(const Items<T, ITEMS>& items, Combine combine) const {
        T total = items[0];
        each([&](u32 i) {
            if (i > 0) total = combine(total, items[i]);
        });
        return total;
    }

    // Whether any items of the input go before this thread's.
    DEVICE bool follows_any() const { return tile > 0 || thread_index() > 0; }

    // Those items combined, given those of earlier tiles and those of lower threads.
    template <class T, class Combine>
    DEVICE T before_mine(const T& tiles, const T& threads, Combine combine) const {
        return thread_index() == 0 ? tiles : tile == 0 ? threads : combine(tiles, threads);
    }
};

// Stores item i of a line in shared memory in place `base + i`, for i in `from..to`. Each warp's
// stores start on a line of memory.
template <class Sink, class T>
DEVICE void store_line(const Faults& faults, const Sink& sink, u64 base, const T* line, u32 from,
                       u32 to) {
    u32 i = thread_index() - u32((base + misalignment_of(sink)) % WARP);
    if (i32(i) < i32(from)) i += THREADS;
    for (; i < to; i += THREADS) {
        Items<T, 1> item;
        move_wide<sizeof(T)>(&item, line + i);
        store(faults, sink, base + i, item);
    }
}

// Ends every `fetch` that the block has started.
DEVICE void wait_for_tiles() {
    wait_for_copies();
    sync_block();
}

template <class T>
struct Tile {
    Items<T, TILE> items;

    // Starts to load the span. Zeros fill up the last holder's items.
    template <class Source>
    DEVICE void fetch(const Faults& faults, const Source& source, const Span& span) {
        u64 ahead = span.first + AHEAD * TILE;
        if (AHEAD > 0 && span.prefetches && ahead + TILE <= span.len) {
            prefetch_items<TILE>(source, ahead);
        }
        u32 i = fetch_strips(faults, source, span) + thread_index();
        NO_UNROLL
        for (; i < span.holders() * ITEMS; i += THREADS) {
            items[i] = i < span.count ? T(source.at(faults, span.first + i)) : T{};
        }
    }

    // This thread's items. One that has none gets another's, to ignore.
    DEVICE Items<T, ITEMS> mine(const Span& span) const {
        Items<T, ITEMS> mine;
        move_wide<ITEMS * sizeof(T)>(&mine,
                                     &items[min(thread_index(), span.holders() - 1) * ITEMS]);
        return mine;
    }

    DEVICE void set_mine(const Span& span, const Items<T, ITEMS>& mine) {
        move_wide<ITEMS * sizeof(T)>(&items[span.offset()], &mine);
    }

    // Stores the items in the places of the span.
    template <class Sink>
    DEVICE void flush(const Faults& faults, const Sink& sink, const Span& span) const {
        if (!TAKES_VECTOR_STORES<Sink> || span.count < TILE) {
            return store_line(faults, sink, span.first, items.at, 0, span.count);
        }
        UNROLL
        for (u32 row = 0; row < TILE; row += THREADS * ACCESS_ITEMS) {
            u32 i = row + thread_index() * ACCESS_ITEMS;
            if (row + THREADS * ACCESS_ITEMS > TILE && i >= TILE) break;
            Items<T, ACCESS_ITEMS> strip;
            move_wide<ACCESS_ITEMS * sizeof(T)>(&strip, &items[i]);
            store(faults, sink, span.first + i, strip);
        }
    }

private:
    // Each of these returns how many items it has covered.
    template <class Source>
    DEVICE u32 load_strips(const Faults& faults, const Source& source, const Span& span) {
        constexpr u32 ROWS = (TILE + THREADS * ACCESS_ITEMS - 1) / (THREADS * ACCESS_ITEMS);
        StripedAccesses<THREADS, ROWS, ACCESS_ITEMS> deal(span.count);
        if (deal.has(0)) {
            auto loaded = load(faults, source, deal.strips(span.first));
            UNROLL
            for (u32 row = 0; row < ROWS; row++) {
                if (deal.has(row)) {
                    move_wide<ACCESS_ITEMS * sizeof(T)>(&items[deal.offset(row)],
                                                        &loaded[row * ACCESS_ITEMS]);
                }
            }
        }
        return deal.whole;
    }

    template <u32 ALIGN>
    DEVICE u32 copy_strips(const Column<T, ALIGN>& column, const Span& span) {
        constexpr u32 BYTES = TILE * sizeof(T), ROW = THREADS * ALIGN;
        // Threads shift round, so that warps read whole lines of memory.
        const u8* from = reinterpret_cast<const u8*>(column.items + span.first);
        u32 start = (thread_index() * ALIGN + ROW - u32(u64(from)) % 128) % ROW,
            whole = span.count - span.count % 16;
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
            for (u32 row = 0; row + start < whole * sizeof(T); row += ROW) {
                copy_async<ALIGN>(to + row, from + row);
            }
        }
        return whole;
    }

    template <class Source>
    DEVICE u32 fetch_strips(const Faults& faults, const Source& source, const Span& span) {
        return load_strips(faults, source, span);
    }
    template <u32 ALIGN>
    DEVICE u32 fetch_strips(const Faults& faults, const Column<T, ALIGN>& column,
                            const Span& span) {
        if constexpr (ALIGN >= 4) {
            return copy_strips(column, span);
        } else {
            return load_strips(faults, column, span);
        }
    }
};
