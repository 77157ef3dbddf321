// A direct-mapped cache of totals in shared memory, each under a key such as its place.
//
// Atomics on one place of global memory take turns, so a common key would make the whole device
// wait. The first key to reach a slot claims it, and a common one is likely to be first. Items that
// miss go straight to global memory. Every few tiles, if misses have mounted up, the block empties
// the cache and changes its hash, so that the cache follows the input, and no two common keys
// collide for long.
//
// Neighbouring keys get neighbouring slots. So if a block takes consecutive items, a batch of
// histograms, whose items name one range of places after another, stays in the cache.
#pragma once
#include "item.cuh"
#include "thread/scramble.cuh"

template <class Key, class Total, u32 SLOT_BITS>
struct CacheSlots {
    static constexpr u32 SLOTS = 1 << SLOT_BITS;
    // Slots of 16 bytes would all start in every fourth bank, so a gap follows each few of those.
    static constexpr u32 ROW = sizeof(Total) % 16 == 0 ? min(SLOTS, 8u) : SLOTS;
    struct Row {
        Total totals[ROW];
        u64 gap;
    };
    Row rows[SLOTS / ROW];
    Key owners[SLOTS];

    DEVICE Total& total(u32 slot) { return rows[slot / ROW].totals[slot % ROW]; }
};

// A thread's view of the cache. `flush(key, total)` adds a total to global memory. The whole block
// makes it, and calls `end_tile` and `finish`.
template <u32 THREADS, u32 TILES_PER_FLUSH, class Key, class Total, u32 SLOT_BITS, class Flush>
struct Cache {
    static constexpr u32 SLOTS = 1 << SLOT_BITS;
    static constexpr Key UNCLAIMED = ~Key(0);
    // A flush costs as much as thousands of misses do, so a few stray keys should not cause one.
    static constexpr u32 TOLERATED_MISSES = 3;

    CacheSlots<Key, Total, SLOT_BITS>& slots;
    const Total identity;
    const Flush flush;
    u32 tiles = 0;
    u32 multiplier = next_multiplier();
    u32 misses = 0;

    // Calls `hit(total)` if the key has a slot or can claim one, and otherwise `miss()`. A key that
    // is not valid claims none and calls no `miss`, but it hits if it equals one that has a slot.
    template <class AnyKey, class Hit, class Miss>
    DEVICE void add(AnyKey any_key, bool is_valid, Hit hit, Miss miss) {
        Key key = any_key;
        u32 slot = slot_of(key);
        Key owner = load_shared_relaxed(&slots.owners[slot]);
        if (owner != any_key) {
            if (!is_valid) return;
            if (owner == UNCLAIMED) {
                owner = atomic_compare_and_swap(&slots.owners[slot], UNCLAIMED, key);
            }
            if (owner != key && owner != UNCLAIMED) {
                miss();
                misses++;
                return;
            }
        }
        hit(slots.total(slot));
    }

    DEVICE void end_tile() {
        if (++tiles % TILES_PER_FLUSH != 0 || !sync_block_any(misses > TOLERATED_MISSES)) return;
        empty();
        misses = 0;
        multiplier = next_multiplier();
    }

    DEVICE void finish() {
        sync_block();
        empty();
    }

    // The hash is multiply-shift, by a random odd number (Dietzfelbinger et al., "A Reliable
    // Randomized Algorithm for the Closest-Pair Problem").
    DEVICE u32 next_multiplier() const { return scramble(u64(block_index()) << 32 | tiles) | 1; }

    // It hashes only a key's high bits, and adds the low ones.
    DEVICE u32 slot_of(Key key) const {
        u32 high = u32(key >> SLOT_BITS) + u32(u64(key) >> SLOT_BITS >> 32);
        return (u32(key) + (high * multiplier >> (32 - SLOT_BITS))) % SLOTS;
    }

    DEVICE void clear(u32 slot) {
        slots.owners[slot] = UNCLAIMED;
        slots.total(slot) = identity;
    }

    // Flushes every total. A barrier must come before it, and it ends with one.
    DEVICE void empty() {
        for (u32 slot = thread_index(); slot < SLOTS; slot += THREADS) {
            Key owner = slots.owners[slot];
            if (owner == UNCLAIMED) continue;
            flush(owner, slots.total(slot));
            clear(slot);
        }
        sync_block();
    }
};

// An empty cache in these slots. It ends with a barrier.
template <u32 THREADS, u32 TILES_PER_FLUSH, class Key, class Total, u32 SLOT_BITS, class Flush>
DEVICE auto empty_cache(CacheSlots<Key, Total, SLOT_BITS>& slots, Total identity, Flush flush) {
    Cache<THREADS, TILES_PER_FLUSH, Key, Total, SLOT_BITS, Flush> cache = {slots, identity, flush};
    for (u32 slot = thread_index(); slot < cache.SLOTS; slot += THREADS) cache.clear(slot);
    sync_block();
    return cache;
}
