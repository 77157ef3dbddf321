// The items and functions of the streaming rows. `src/rows/streaming.rs` has them in Rust.
#pragma once

#include <cuda/std/functional>
#include <type_traits>

#include "peer.cuh"

// The 16-byte item.
struct alignas(16) Pair {
    u64 sum, parity;
};

struct LoosePair {
    u64 sum, parity;
};

struct CombinePairs {
    __host__ __device__ Pair operator()(Pair a, Pair b) const {
        return {a.sum + b.sum, a.parity ^ b.parity};
    }
};

// CUB has tunings for `plus`, so it gets that even where upsweep is given a closure.
template <class T>
using Combine = std::conditional_t<std::is_same_v<T, Pair>, CombinePairs, cuda::std::plus<T>>;

template <class T>
struct AddFive {
    __host__ __device__ T operator()(T x) const {
        if constexpr (std::is_class_v<T>) {
            return {x.sum + 5, x.parity};
        } else {
            return T(x + 5);
        }
    }
};

template <class T>
struct KeepHalf {
    __host__ __device__ bool operator()(T x) const {
        if constexpr (std::is_same_v<T, Pair>) {
            return (x.sum & 1) == 0;
        } else if constexpr (std::is_floating_point_v<T>) {
            return x < 0;
        } else {
            return (x & 1) == 0;
        }
    }
};
