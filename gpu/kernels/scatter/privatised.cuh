// What the kernels share that combine items with atomics. They privatise the target: a block first
// combines its items in slots of shared memory, and then adds those to the target.
#pragma once
#include "scatter/atomic.cuh"

// The slots of a kernel whose `Source` zips the items, their positions and whether to keep them.
// If COUNTS is set, every item is the same number, so the slots only count.
template <class Source, bool COUNTS>
struct Privatised {
    using Entry = ItemOf<Source>;
    using T = Plain<decltype(field<0>(Entry{}))>;
    using Position = Wrapping<Plain<decltype(field<1>(Entry{}))>>;
    using Slot = Choose<COUNTS, u32, T>;

    template <class Operator>
    static DEVICE Slot identity(const Operator& op) {
        Slot slot;
        set_identity(op, slot);
        return slot;
    }

    template <class Operator>
    static DEVICE void add(const Operator& op, Slot& slot, const T& item) {
        if constexpr (COUNTS) {
            atomic_add(&slot, 1u);
        } else {
            combine_in_shared(op, slot, item);
        }
    }

    // Adds a slot's total to a place of the target. `args` has the fields that this names.
    template <class Args>
    static DEVICE void flush(const Args& args, u64 place, const Slot& total) {
        if (equals(total, identity(args.op))) return;
        if constexpr (COUNTS) {
            T item = field<0>(args.source.parts).at(args.faults, 0);
            combine_at(args.op, args.target, place, product(T(total), item));
        } else {
            combine_at(args.op, args.target, place, total);
        }
    }
};
