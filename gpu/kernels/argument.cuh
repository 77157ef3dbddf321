// Values and functions as kernel arguments. Every part of an argument is aligned to 8 bytes and has
// at least 8, which lets the host build a nested source by appending the bytes of its parts.
#pragma once
#include "arithmetic.cuh"
#include "fault.cuh"
#include "item.cuh"

// A value that travels in the arguments.
template <class T, bool IS_OVERALIGNED = (alignof(T) > 8)>
struct alignas(8) Inline {
    using Item = T;
    T value;
    DEVICE const T& get() const { return value; }
};

// One with a 128-bit integer in it needs more alignment than an argument has, so it is copied out.
template <class T>
struct Inline<T, true> {
    using Item = T;
    u64 words[sizeof(T) / 8];
    DEVICE T get() const {
        T value;
        move_bytes<sizeof(T)>(&value, words);
        return value;
    }
};

// A u32 or a u64 that a function divides by, with the numbers that gpu/src/divisor.rs finds for it.
template <class T>
struct InvariantDivisor {
    u64 value;
    u64 multiplier;
    u32 first_shift;
    u32 second_shift;

    DEVICE T get() const { return T(value); }
    DEVICE T quotient(T a) const {
        T high = high_product(a, T(multiplier));
        return (high + ((a - high) >> first_shift)) >> second_shift;
    }
    DEVICE T remainder(T a) const { return a - quotient(a) * T(max<u64>(value, 1)); }

    // The upper half of a product of twice the width.
    static DEVICE u32 high_product(u32 a, u32 b) { return u32(u64(a) * b >> 32); }
    static DEVICE u64 high_product(u64 a, u64 b) {
        u64 lower = (a >> 32) * u32(b) + high_product(u32(a), u32(b));
        u64 upper = u32(a) * (b >> 32) + u32(lower);
        return (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32);
    }
};

// A value in device memory: one that is too large for the arguments, or that a kernel has left
// there.
template <class T>
struct Staged {
    using Item = T;
    const T* value;
    DEVICE const T& get() const { return *value; }
};

// Stands in for an optional value that the call does not have.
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
