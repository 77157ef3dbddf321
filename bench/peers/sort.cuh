// CUB's two stable sorts. Thrust's sorts are these, plus an allocation.
#pragma once

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda/std/functional>
#include <type_traits>

#include "peer.cuh"

using NoValues = cub::NullType;
using Ascending = cuda::std::less<>;
using Descending = cuda::std::greater<>;

// Rust's `[T; N]`, aligned as far as its size allows, so that CUB can use its widest loads.
template <class T, int N>
struct alignas(sizeof(T[N]) % 16 == 0 ? 16 : 8) Row {
    T fields[N];

    __device__ bool operator<(const Row& other) const {
        for (int i = 0; i < N; i++) {
            if (fields[i] != other.fields[i]) return fields[i] < other.fields[i];
        }
        return false;
    }
};

// Rust's `[u8; BYTES]`, compared four bytes at a time.
template <int BYTES>
struct alignas(16) Text {
    u32 quads[BYTES / 4];

    __device__ bool operator<(const Text& other) const {
        for (int i = 0; i < BYTES / 4; i++) {
            u32 a = quads[i], b = other.quads[i];
            if (a != b) return __byte_perm(a, 0, 0x0123) < __byte_perm(b, 0, 0x0123);
        }
        return false;
    }
};

static __global__ void count_up(u32* positions, u32 len) {
    u64 i = thread_index();
    if (i < len) positions[i] = u32(i);
}

template <class Key, class Value, class Less>
cudaError_t merge_sort(Call& call) {
    call.outputs[0] = call.inputs[0];
    call.outputs[1] = call.inputs[1];
    if constexpr (std::is_same_v<Value, NoValues>) {
        return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.scratch_bytes,
                                                    call.in<Key>(0), call.len, Less{}, stream);
    } else {
        return cub::DeviceMergeSort::StableSortPairs(call.scratch, call.scratch_bytes,
                                                     call.in<Key>(0), call.in<Value>(1), call.len,
                                                     Less{}, stream);
    }
}

// The result stays in whichever half of the double buffer it ends in, with no copy back.
template <class Key, class Value, class Less, class... Decomposer>
cudaError_t radix_sort_low_bits(Call& call, int bits) {
    using Sort = cub::DeviceRadixSort;
    constexpr bool PAIRS = !std::is_same_v<Value, NoValues>;
    constexpr bool UP = std::is_same_v<Less, Ascending>;

    Scratch scratch(call);
    cub::DoubleBuffer<Key> keys(call.in<Key>(0), scratch.take<Key>(call.len));
    cub::DoubleBuffer<Value> values(call.in<Value>(1), scratch.take<Value>(PAIRS ? call.len : 0));
    cudaError_t status = scratch.give_rest([&](void* rest, size_t& bytes) {
        auto sort = [&](auto... tail) {
            if constexpr (PAIRS && UP) {
                return Sort::SortPairs(rest, bytes, keys, values, tail...);
            } else if constexpr (PAIRS) {
                return Sort::SortPairsDescending(rest, bytes, keys, values, tail...);
            } else if constexpr (UP) {
                return Sort::SortKeys(rest, bytes, keys, tail...);
            } else {
                return Sort::SortKeysDescending(rest, bytes, keys, tail...);
            }
        };
        return sort(call.len, Decomposer{}..., 0, bits, stream);
    });
    call.outputs[0] = keys.Current();
    call.outputs[1] = values.Current();
    return status;
}

template <class Key, class Value, class Less, class... Decomposer>
cudaError_t radix_sort(Call& call) {
    return radix_sort_low_bits<Key, Value, Less, Decomposer...>(call, 8 * sizeof(Key));
}

template <class Key, class Value = NoValues, class Less = Ascending>
void enrol_merge_sort(const char* job) {
    enrol(job, "cub merge", merge_sort<Key, Value, Less>);
}

template <class Key, class Value = NoValues, class Less = Ascending, class... Decomposer>
void enrol_both_sorts(const char* job) {
    enrol(job, "cub radix", radix_sort<Key, Value, Less, Decomposer...>);
    enrol_merge_sort<Key, Value, Less>(job);
}
