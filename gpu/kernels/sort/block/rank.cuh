// Block rank and scatter: a counting sort of a tile's tags in shared memory, also known as a
// multisplit (Ashkiani, Davidson, Meyer and Owens, "GPU Multisplit").
//
// Each item names a counter. The steps are to count the items, to scan the counters, to rank each
// item with an atomic on its counter, and to scatter its tag to that rank.
#pragma once
#include "sort/block/tile.cuh"

// The counter of this thread's item i, which is `counter` unless the item is padding.
template <class Tile>
DEVICE u32 counter_for(const typename Tile::Slots& slots, u32 i, u32 counter) {
    return slots.is_padding(i) ? Tile::LEN + lane_index() : counter;
}

// Counts this thread's item i in the zeroed counter `counter_of(i)`. It ends with a barrier.
template <class Tile, class CounterOf>
DEVICE void count_items(Tile& tile, const typename Tile::Slots& slots, CounterOf counter_of) {
    slots.for_each([&](u32 i) { atomic_add(&tile.counters[opaque(counter_of(i))], 1u); });
    sync_block();
}

// An exclusive scan of at least `count` counters, in which each thread has `per_thread` or none.
// That number is odd, which avoids bank conflicts, and is at most MAX_PER_THREAD.
template <u32 MAX_PER_THREAD, class Tile>
struct CounterScan {
    u32* counters;
    u32 per_thread;
    bool has_counters;
    // These are of this thread's counters.
    u32 sum = 0;
    u32 max_count = 0;
    u32 first_rank = 0;

    // Reduces this thread's counters.
    DEVICE CounterScan(Tile& tile, u32 count, u32 per_thread = MAX_PER_THREAD)
        : counters(tile.counters + min(thread_index() * per_thread, count)),
          per_thread(per_thread),
          has_counters(thread_index() * per_thread < count) {
        for_each([&](u32& counter) {
            sum += counter;
            max_count = max(max_count, counter);
        });
    }

    // It contains one barrier.
    DEVICE void scan_across_block(Tile& tile) { first_rank = tile.scan.sum(sum).before; }

    // Replaces each count with the sum of those before it. A barrier must follow.
    DEVICE void store_ranks() {
        u32 rank = first_rank;
        for_each([&](u32& counter) {
            u32 count = counter;
            counter = rank;
            rank += count;
        });
    }

private:
    template <class Visit>
    DEVICE void for_each(Visit visit) {
        if (!has_counters) return;
        UNROLL
        for (u32 i = 0; i < MAX_PER_THREAD; i++) {
            if (i < per_thread) visit(counters[i]);
        }
    }
};

// Writes each tag to its rank in the tile. Sentinels follow the last, for readers that go past it.
template <class Tile>
DEVICE void scatter_tags(Tile& tile, const typename Tile::Slots& slots,
                         const typename Tile::PerSlot& tags, const typename Tile::PerSlot& ranks) {
    sync_block();  // The tags overwrite the counters.
    slots.for_each([&](u32 i) {
        if (!slots.is_padding(i)) tile.tags[ranks[i]] = tags[i];
    });
    if (thread_index() < Tile::BLOCKED_TAGS) tile.tags[slots.len + thread_index()] = MAX_TAG;
    sync_block();
}
