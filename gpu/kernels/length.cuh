// The length of an input, which in a deferred scope may live on the device. `get(faults)` finds it.
// Whatever the device's memory holds, it is never more than the bound for which the host made room.
// The host builds each of these from a plan, in bind.rs.
#pragma once
#include "fault.cuh"
#include "item.cuh"

struct HostLength {
    u64 len;
    DEVICE u64 get(const Faults&) const { return len; }
};

template <class Length>
constexpr bool IS_ON_DEVICE = !SAME<Length, HostLength>;

// The one item of the source `count`, which may not be more than `whole`.
template <class Count, class Length>
struct PrefixLength {
    Count count;
    Length whole;
    DEVICE u64 get(const Faults& faults) const {
        u64 most = whole.get(faults);
        u64 len = count.at(faults, 0);
        if (len > most) faults.raise(FAULT_COUNT, len, most);
        return min(len, most);
    }
};

// The one item of the source `count`, which an earlier kernel has held to `bound`.
template <class Count>
struct StoredLength {
    Count count;
    u64 bound;
    DEVICE u64 get(const Faults& faults) const { return min(count.at(faults, 0), bound); }
};

// The length of two inputs that are read side by side.
template <class Left, class Right>
struct SameLength {
    Left left;
    Right right;
    DEVICE u64 get(const Faults& faults) const {
        u64 left_len = left.get(faults);
        u64 right_len = right.get(faults);
        if (left_len != right_len) faults.raise(FAULT_LENGTH_MISMATCH, left_len, right_len);
        return min(left_len, right_len);
    }
};

// A length for which a sink must have room.
template <class Length>
struct FittingLength {
    Length needed;
    u64 capacity;
    DEVICE u64 get(const Faults& faults) const {
        u64 len = needed.get(faults);
        if (len > capacity) faults.raise(FAULT_SINK_TOO_SMALL, len, capacity);
        return min(len, capacity);
    }
};

// A length that is also stored, as that of the result. Every thread of the launch calls `get`.
template <class Length>
struct SavedLength {
    Length length;
    u64* saved;
    DEVICE u64 get(const Faults& faults) const {
        u64 len = length.get(faults);
        if (block_index() == 0 && thread_index() == 0) *saved = len;
        return len;
    }
};

// A length, as the first thing that an EAGER_KERNEL finds. The kernel ahead of it may be writing
// one that is on the device.
template <class Length>
DEVICE u64 first_length(const Faults& faults, const Length& length) {
    if constexpr (IS_ON_DEVICE<Length>) follow_previous_kernel();
    return length.get(faults);
}

// Calls `visit(first)` with the first position of each of this block's tiles. If the host knows the
// length, it launches a block for each tile. Otherwise it launches only as many as run at once, so
// that the work follows the length and not its bound.
template <class Length, u32 TILE, class Visit>
DEVICE void for_each_tile(u64 len, Visit visit) {
    u64 first = u64(block_index()) * TILE;
    if constexpr (IS_ON_DEVICE<Length>) {
        NO_UNROLL
        for (; first < len; first += u64(block_count()) * TILE) visit(first);
    } else {
        visit(first);
    }
}
