// How a kernel tells the host that the data is at fault.
#pragma once
#include "port.cuh"

enum class Fault : u64 { DivisionByZero = 1, Index = 2, Symbol = 3 };

// Keeps the first fault of one call. Whatever raises one goes on with a zero, or skips its write.
struct Faults {
    u32* raised;  // Device memory, so that a million faults cost one write to the host.
    u64* report;  // Mapped memory: the kind, the offending number and its limit.

    DEVICE void raise(Fault kind, u64 number = 0, u64 limit = 0) const {
        if (load_relaxed(raised) != 0 || atomic_exchange(raised, 1u) != 0) return;
        report[0] = u64(kind);
        report[1] = number;
        report[2] = limit;
    }

    DEVICE bool in_range(u64 index, u64 len) const {
        if (index >= len) raise(Fault::Index, index, len);
        return index < len;
    }
};
