// Combines items into the places that their positions name, with atomics. This is the kernel of a
// histogram.
//
// If SLOTS is not zero, the target is privatised: a block first combines its items in that many
// slots of shared memory, and then adds those to the target. Where there is room, each place has
// several slots, so that lanes seldom collide. If COUNTS is set, every item is the same number, so
// the slots only count.
//
// Preamble: the types of the arguments (Source zips the items and the positions); SLOTS and COUNTS;
// THREADS, ROWS and ACCESS_ITEMS for the grid-stride loop; and BLOCKS (per multiprocessor).
#include "atomic.cuh"
#include "block/grid_stride.cuh"

using Pair = ItemOf<Source>;
using T = Plain<decltype(field<0>(Pair{}))>;
using Position = Wrapping<Plain<decltype(field<1>(Pair{}))>>;
using Partial = Choose<COUNTS, u32, T>;

struct Args {
    Faults faults;
    Source source;
    Op op;
    Target target;
    Len len;
    u64 places;
    u64 copy_bits;  // A place has 2^copy_bits slots, side by side.
};
struct Shared {
    Partial slots[SLOTS > 0 ? SLOTS : 1];
};

// What an item adds to a slot.
template <class Item>
DEVICE auto to_partial(const Item& item) {
    if constexpr (COUNTS) {
        return 1u;
    } else {
        return item;
    }
}

// What a slot adds to the target. `item` is the constant item, and is used only with COUNTS.
template <class Slot, class Item>
DEVICE Item from_partial(const Slot& partial, const Item& item) {
    if constexpr (COUNTS) {
        return product(Item(partial), item);
    } else {
        return partial;
    }
}

KERNEL(scatter_reduce, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    u64 len = args.len.get(faults);
    if (IS_ON_DEVICE<Len> && u64(block_index()) * THREADS >= len) return;
    u32 copy_bits = u32(args.copy_bits);
    u32 last_copy = (1u << copy_bits) - 1;
    u32 places = u32(args.places);

    // Clear the slots.
    Partial identity;
    set_identity(args.op, identity);
    if (SLOTS > 0) {
        for (u32 i = thread_index(); i < places << copy_bits; i += THREADS) {
            shared.slots[i] = identity;
        }
        sync_block();
    }

    // Combine the items. To keep branches out of the loop, a position that is out of range goes to
    // the last place, and the greatest position is checked afterwards.
    Position greatest_position = 0;
    Position last = Position(min<u64>(args.places - 1, Position(~0ull)));
    Partial* copy = shared.slots + (thread_index() & last_copy);
    auto add_pair = [&](u64, const Pair& pair) {
        Position position = field<1>(pair);
        greatest_position = max(greatest_position, position);
        if (SLOTS > 0) {
            combine_atomically(args.op, copy[u32(min(position, last)) << copy_bits],
                               to_partial(field<0>(pair)));
        } else {
            combine_at(args.op, args.target, min(position, last), field<0>(pair));
        }
    };
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(faults, args.source, len, add_pair);
    faults.in_range(greatest_position, args.places);
    if (SLOTS == 0) return;

    // Add the slots to the target.
    sync_block();
    for (u32 place = thread_index(); place < places; place += THREADS) {
        Partial total = identity;
        // Each lane starts at a copy of its own, and so in a bank of shared memory of its own.
        for (u32 i = 0; i <= last_copy; i++) {
            total = args.op(faults, total,
                            shared.slots[place << copy_bits | ((place + i) & last_copy)]);
        }
        if (!equals(total, identity)) {
            combine_at(args.op, args.target, place,
                       from_partial(total, COUNTS ? field<0>(args.source.at(faults, 0)) : T{}));
        }
    }
}
