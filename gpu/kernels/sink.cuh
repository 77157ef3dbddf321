// Sinks: what kernels write. `put(faults, i, item)` takes item i of a result. Column, Packed and
// Zip, in source.cuh, are sinks too.
#pragma once
#include "source.cuh"

struct alignas(8) Discard {
    template <class T>
    DEVICE void put(const Faults&, u64, const T&) const {}
};

template <class Function, class Sink>
struct Mapped {
    Function function;
    Sink sink;
    template <class T>
    DEVICE void put(const Faults& faults, u64 i, const T& item) const {
        sink.put(faults, i, function(faults, item));
    }
};
