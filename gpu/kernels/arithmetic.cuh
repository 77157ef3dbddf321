// Arithmetic as Rust defines it.
#pragma once
#include "fault.cuh"
#include "item.cuh"

template <class T> DEVICE T sum(T a, T b) { if constexpr (IS_FLOAT<T>) return a + b; else return T(u64(a) + u64(b)); }
template <class T> DEVICE T product(T a, T b) { if constexpr (IS_FLOAT<T>) return a * b; else return T(u64(a) * u64(b)); }
template <class T> DEVICE T least(T a, T b) {
    if constexpr (IS_FLOAT<T>) if (a == b) return from_bits(to_bits(a) | to_bits(b));
    return a < b || b != b ? a : b;
}
template <class T> DEVICE T greatest(T a, T b) {
    if constexpr (IS_FLOAT<T>) if (a == b) return from_bits(to_bits(a) & to_bits(b));
    return a > b || b != b ? a : b;
}
