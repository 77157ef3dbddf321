// Combines items into the places that their positions name, with atomics, for a target that fits in
// the shared memory of a few blocks. This is the kernel of most histograms.
//
// Each block has slots for one range of the places, and skips the items of the others. Neighbouring
// blocks read the same items for different ranges, so those cross device memory only once. Where
// there is room, each place has several slots, so that lanes seldom collide.
//
// Preamble: the types of the arguments; SLOTS; COUNTS (see scatter/privatised.cuh); THREADS, ROWS
// and ACCESS_ITEMS for the grid-stride loop; and BLOCKS (per multiprocessor).
#include "block/grid_stride.cuh"
#include "scatter/privatised.cuh"
#include "warp/shuffle.cuh"

using Slots = Privatised<Source, COUNTS>;
using Position = Slots::Position;

struct Args {
    Faults faults;
    Source source;
    Op op;
    Target target;
    Len len;
    u32 places;
    u32 copy_bits;  // A place has 2^copy_bits slots, side by side.
    u32 ranges;     // It divides the number of blocks.
    u32 range_len;
};
struct Shared {
    // After those of the places, each lane has a spare slot for the items that it skips. That keeps
    // branches out of the loop.
    Slots::Slot slots[SLOTS];
};

KERNEL(scatter_reduce, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    u64 len = args.len.get(faults);
    GridShare share = {block_index() / args.ranges, block_count() / args.ranges};
    if (IS_ON_DEVICE<Len> && u64(share.index) * THREADS >= len) return;
    u32 first_place = block_index() % args.ranges * args.range_len;
    u32 places = min(args.range_len, args.places - first_place);
    u32 copies = 1u << args.copy_bits;

    // Clear the slots.
    Slots::Slot identity = Slots::identity(args.op);
    for (u32 i = thread_index(); i < places * copies + WARP; i += THREADS)
        shared.slots[i] = identity;
    sync_block();

    // Combine the items. Only the greatest position is checked, afterwards.
    Position greatest_position = 0;
    Slots::Slot* own_copies = shared.slots + (thread_index() & (copies - 1));
    Position spare = places + (lane_index() >> args.copy_bits);
    auto add_entry = [&](u64, const Slots::Entry& entry) {
        Position position = field<1>(entry);
        bool is_kept = field<2>(entry);
        if (is_kept) greatest_position = max(greatest_position, position);
        u32 place = is_kept ? min<Position>(position - first_place, spare) : spare;
        Slots::add(args.op, own_copies[place * copies], field<0>(entry));
    };
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(faults, args.source, len, add_entry, share);
    faults.in_range(greatest_position, args.places);
    sync_block();

    // Add the slots to the target.
    for (u32 place = thread_index(); place < places; place += THREADS) {
        Slots::Slot total = identity;
        // Each lane starts at a copy of its own, and so in a bank of shared memory of its own.
        for (u32 i = 0; i < copies; i++) {
            total =
                args.op(faults, total, shared.slots[place * copies + ((place + i) & (copies - 1))]);
        }
        Slots::flush(args, first_place + place, total);
    }
}
