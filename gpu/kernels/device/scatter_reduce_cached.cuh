// Combines items into the places that their positions name, with atomics, for a target of any size.
//
// Atomics on one place of global memory take turns, so a common position would make the whole
// device wait. Each block therefore keeps a direct-mapped cache of places in shared memory. The
// first place to reach a slot claims it, and a common one is likely to be first. Items that miss go
// straight to the target. Every few tiles the block empties the cache and changes its hash, so that
// the cache follows the input, and no two common places collide for long.
//
// Preamble: the types of the arguments; Place, which holds any place and one more; SLOT_BITS;
// TILES_PER_FLUSH; COUNTS (see scatter/privatised.cuh); THREADS, ROWS and ACCESS_ITEMS for the
// grid-stride loop; and BLOCKS (per multiprocessor).
#include "block/grid_stride.cuh"
#include "scatter/privatised.cuh"
#include "thread/scramble.cuh"

using Slots = Privatised<Source, COUNTS>;
constexpr u32 SLOTS = 1 << SLOT_BITS;
constexpr Place UNCLAIMED = ~Place(0);

struct Args {
    Faults faults;
    Source source;
    Op op;
    Target target;
    Len len;
    u64 places;
};
struct Shared {
    Slots::Slot slots[SLOTS];
    Place owners[SLOTS];
};

DEVICE void clear_slot(const Args& args, Shared& shared, u32 slot) {
    shared.owners[slot] = UNCLAIMED;
    shared.slots[slot] = Slots::identity(args.op);
}

// Adds the cache to the target, and empties it. It starts and ends with a barrier.
DEVICE void flush_cache(const Args& args, Shared& shared) {
    sync_block();
    for (u32 slot = thread_index(); slot < SLOTS; slot += THREADS) {
        Place owner = shared.owners[slot];
        if (owner == UNCLAIMED) continue;
        Slots::flush(args, owner, shared.slots[slot]);
        clear_slot(args, shared, slot);
    }
    sync_block();
}

KERNEL(scatter_reduce_cached, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    u64 len = args.len.get(faults);
    if (IS_ON_DEVICE<Len> && u64(block_index()) * THREADS >= len) return;
    for (u32 slot = thread_index(); slot < SLOTS; slot += THREADS) clear_slot(args, shared, slot);
    sync_block();

    // The hash is multiply-shift, by a random odd number (Dietzfelbinger et al., "A Reliable
    // Randomized Algorithm for the Closest-Pair Problem").
    u32 tiles = 0;
    auto next_multiplier = [&] { return scramble(u64(block_index()) << 32 | tiles) | 1; };
    u32 multiplier = next_multiplier();

    // Only the greatest position is checked, afterwards.
    Slots::Position greatest_position = 0;
    auto add_entry = [&](u64, const Slots::Entry& entry) {
        Slots::Position position = field<1>(entry);
        if (!field<2>(entry)) return;
        greatest_position = max(greatest_position, position);
        if (position >= args.places) return;

        Place place = position;
        u32 slot = u32(place + (u64(place) >> 32)) * multiplier >> (32 - SLOT_BITS);
        Place owner = load_shared_relaxed(&shared.owners[slot]);
        if (owner == UNCLAIMED)
            owner = atomic_compare_and_swap(&shared.owners[slot], UNCLAIMED, place);
        if (owner == place || owner == UNCLAIMED) {
            Slots::add(args.op, shared.slots[slot], field<0>(entry));
        } else {
            combine_at(args.op, args.target, place, field<0>(entry));
        }
    };
    auto end_tile = [&] {
        if (++tiles % TILES_PER_FLUSH != 0) return;
        flush_cache(args, shared);
        multiplier = next_multiplier();
    };
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(faults, args.source, len, add_entry, GridShare{},
                                                  end_tile);
    faults.in_range(greatest_position, args.places);
    flush_cache(args, shared);
}
