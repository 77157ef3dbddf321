// How a kernel tells the host that its data is at fault, as when an index is out of range.
#pragma once
#include "constants.cuh"

// Records the first fault of one call, or of one deferred scope. A kernel cannot stop midway, so
// the code that raises a fault carries on with a zero, or skips its write.
struct Faults {
    // Whether a fault has been raised. It is in device memory, so that a million faults cost only
    // one write to the host.
    u32* raised;
    // Five words of mapped host memory: the kind, three numbers, and the step.
    u64* report;
    // Which step of a scope the launch belongs to.
    u64 step;

    // `kind` is one of the FAULT_ constants.
    DEVICE void raise(u32 kind, u64 number = 0, u64 limit = 0, u64 detail = 0) const {
        if (load_relaxed(raised) != 0 || atomic_exchange(raised, 1u) != 0) return;
        report[0] = kind;
        report[1] = number;
        report[2] = limit;
        report[3] = detail;
        report[4] = step;
    }

    // Returns whether the index is below `len`, and raises a fault if it is not.
    DEVICE bool in_range(u64 index, u64 len) const {
        if (index >= len) raise(FAULT_INDEX, index, len);
        return index < len;
    }
};
