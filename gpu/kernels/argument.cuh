// Values and functions as kernel arguments. Every argument type is aligned to 8 and is never
// smaller than that, which lets the host lay them out one after another.
#pragma once
#include "arithmetic.cuh"
#include "fault.cuh"
#include "item.cuh"

// A value that travels in the arguments.
template <class T>
struct alignas(8) Inline {
    using Item = T;
    T value;
    DEVICE const T& get() const { return value; }
};

// A value too large for that, in device memory.
template <class T>
struct Staged {
    using Item = T;
    const T* value;
    DEVICE const T& get() const { return *value; }
};

// In the place of a value that a call does without.
struct alignas(8) Absent {};

// A user's function: its printed code and what it captured.
template <class Code, class... Captures>
struct alignas(8) Closure {
    Record<Captures...> captures;
    template <class... P>
    DEVICE auto operator()(const Faults& faults, const P&... params) const {
        return Code::call(faults, captures, params...);
    }
};
