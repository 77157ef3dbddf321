// Combines items into the places that their positions name, with atomics, for a target of any size.
//
// Atomics on one place of global memory take turns, so a common position would make the whole
// device wait. Each block therefore keeps a direct-mapped cache of places in shared memory. The
// first place to reach a slot claims it, and a common one is likely to be first. Items that miss go
// straight to the target. If any has missed in the last few tiles, the block empties the cache and
// changes its hash, so that the cache follows the input, and no two common places collide for long.
//
// A block takes consecutive items, and neighbouring places get neighbouring slots. So a batch of
// histograms, whose items name one range of places after another, stays in the cache.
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
    // Slots of 16 bytes would all start in every fourth bank, so a gap follows each few of those.
    static constexpr u32 ROW = sizeof(Slots::Slot) % 16 == 0 ? min(SLOTS, 8u) : SLOTS;
    struct Row {
        Slots::Slot slots[ROW];
        u64 gap;
    };
    Row rows[SLOTS / ROW];
    Place owners[SLOTS];

    DEVICE Slots::Slot& total(u32 slot) { return rows[slot / ROW].slots[slot % ROW]; }
};

DEVICE void clear_slot(const Args& args, Shared& shared, u32 slot) {
    shared.owners[slot] = UNCLAIMED;
    shared.total(slot) = Slots::identity(args.op);
}

// Adds the cache to the target, and empties it. A barrier must come before it, and it ends with
// one.
DEVICE void flush_cache(const Args& args, Shared& shared) {
    for (u32 slot = thread_index(); slot < SLOTS; slot += THREADS) {
        Place owner = shared.owners[slot];
        if (owner == UNCLAIMED) continue;
        Slots::flush(args, owner, shared.total(slot));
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

    // It hashes only a place's high bits, and adds the low ones.
    auto slot_of = [&](Place place) {
        u32 high = u32(place >> SLOT_BITS) + u32(u64(place) >> SLOT_BITS >> 32);
        return (u32(place) + (high * multiplier >> (32 - SLOT_BITS))) % SLOTS;
    };

    // Only the greatest position is checked, afterwards.
    Slots::Position greatest_position = 0;
    bool has_missed = false;
    auto add_entry = [&](u64, const Slots::Entry& entry) {
        Slots::Position position = field<1>(entry);
        if (!field<2>(entry)) return;
        greatest_position = max(greatest_position, position);

        // Only a place of the target claims a slot, so a hit needs no other check. A position that
        // equals UNCLAIMED may spoil a slot, but it is out of range, and so fails the call.
        Place place = position;
        u32 slot = slot_of(place);
        Place owner = load_shared_relaxed(&shared.owners[slot]);
        if (owner != position) {
            if (position >= args.places) return;
            if (owner == UNCLAIMED) {
                owner = atomic_compare_and_swap(&shared.owners[slot], UNCLAIMED, place);
            }
            if (owner != place && owner != UNCLAIMED) {
                combine_at(args.op, args.target, place, field<0>(entry));
                has_missed = true;
                return;
            }
        }
        Slots::add(args.op, shared.total(slot), field<0>(entry));
    };
    auto end_tile = [&] {
        if (++tiles % TILES_PER_FLUSH != 0 || !sync_block_any(has_missed)) return;
        flush_cache(args, shared);
        has_missed = false;
        multiplier = next_multiplier();
    };
    GridShare share;
    share.is_consecutive = true;
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(faults, args.source, len, add_entry, share,
                                                  end_tile);
    faults.in_range(greatest_position, args.places);
    sync_block();
    flush_cache(args, shared);
}
