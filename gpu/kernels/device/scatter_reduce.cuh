// Combines items into the places that their positions name, with atomics. With SLOTS, a block first
// gathers its share in shared memory, in several copies of each place if there is room, so that
// lanes seldom meet. With COUNTS every item is the same number, and the block only counts.
// Preamble: Source (items and positions, zipped), Operator, Target, SLOTS, COUNTS, BLOCKS and those
// of grid_stride.cuh.
#include "atomic.cuh"
#include "block/grid_stride.cuh"

using Pair = ItemOf<Source>;
using T = Plain<decltype(field<0>(Pair{}))>;
using Position = Wrapping<Plain<decltype(field<1>(Pair{}))>>;
using Partial = Choose<COUNTS, u32, T>;

struct Args {
    Faults faults;
    Source source;
    Operator op;
    Target target;
    u64 len;
    u64 places;
    u64 copy_bits;  // A place has 2^copy_bits slots, side by side.
};
struct Shared {
    Partial slots[SLOTS > 0 ? SLOTS : 1];
};

// What an item adds to a slot, and what a slot adds to the target, given any item.
template <class Item>
DEVICE auto to_partial(const Item& item) {
    if constexpr (COUNTS) {
        return 1u;
    } else {
        return item;
    }
}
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
    u32 copy_bits = u32(args.copy_bits), last_copy = (1u << copy_bits) - 1,
        places = u32(args.places);
    Partial nothing;
    clear(args.op, nothing);
    if (SLOTS > 0) {
        for (u32 i = thread_index(); i < places << copy_bits; i += THREADS) {
            shared.slots[i] = nothing;
        }
        sync_block();
    }

    // To keep branches out of the loop, a position out of range goes to the last place, and the
    // greatest is reported afterwards.
    Position greatest_position = 0, last = Position(min<u64>(args.places - 1, Position(~0ull)));
    Partial* copy = shared.slots + (thread_index() & last_copy);
    grid_stride_loop(faults, args.source, args.len, [&](u64, const Pair& pair) {
        Position position = field<1>(pair);
        greatest_position = max(greatest_position, position);
        if (SLOTS > 0) {
            combine_atomically(args.op, copy[u32(min(position, last)) << copy_bits],
                               to_partial(field<0>(pair)));
        } else {
            combine_at(args.op, args.target, min(position, last), field<0>(pair));
        }
    });
    faults.in_range(greatest_position, args.places);
    if (SLOTS == 0) return;

    sync_block();
    for (u32 place = thread_index(); place < places; place += THREADS) {
        Partial total = nothing;
        // Each lane starts at a copy of its own, and so in a bank of its own.
        for (u32 i = 0; i <= last_copy; i++) {
            total = args.op(faults, total,
                            shared.slots[place << copy_bits | ((place + i) & last_copy)]);
        }
        if (!equals(total, nothing)) {
            combine_at(args.op, args.target, place,
                       from_partial(total, COUNTS ? field<0>(args.source.at(faults, 0)) : T{}));
        }
    }
}
