// How a kernel leaves its value on the device. In a deferred scope, one of these takes the place of
// a `HostResult`. One thread of the launch calls `write`, once.
#pragma once
#include "sink.cuh"

// Puts the value in the first place of a sink.
template <class Sink>
struct StoredResult {
    Sink sink;

    template <class T>
    DEVICE void write(const Faults& faults, const T& value) const {
        sink.put(faults, 0, value);
    }
};

// Stores how many items the kernel has written to a sink with room for `capacity`.
struct StoredCount {
    u64* count;
    u64 capacity;

    DEVICE void write(const Faults& faults, u64 needed) const {
        if (needed > capacity) faults.raise(FAULT_SINK_TOO_SMALL, needed, capacity);
        *count = min(needed, capacity);
    }
};

// Stores the position of the first item that fails a check, or all ones if none does. A failure is
// a fault, whose three numbers `describe` finds from the position.
template <class Describe>
struct CheckResult {
    u64* first_failure;
    Describe describe;

    DEVICE void write(const Faults& faults, u64 position) const {
        *first_failure = position;
        if (position == ~0ull) return;
        auto numbers = describe(faults, position);
        faults.raise(FAULT_CHECK, field<0>(numbers), field<1>(numbers), field<2>(numbers));
    }
};
