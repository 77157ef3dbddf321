// What the baselines of the whole programs share. `src/programs/trial.rs` calls them.
#pragma once

#include "arena.cuh"

// One of a program's vectors.
template <class T>
struct Span {
    T* items;
    u64 len;

    __device__ T& operator[](u64 i) const { return items[i]; }
};

// A program has more vectors than a `Call` has columns. So its first input is a list of them on the
// host, which each baseline reads as a struct of spans.
template <class Vectors>
const Vectors& vectors_of(const Call& call) {
    return *call.in<Vectors>(0);
}

// Waits for the stream, and returns a value from the device.
template <class T>
T read_back(const T* from) {
    T value;
    cudaMemcpyAsync(&value, from, sizeof(T), cudaMemcpyDeviceToHost, stream);
    if (cudaStreamSynchronize(stream) != cudaSuccess) throw std::runtime_error("a kernel failed");
    return value;
}

template <class T>
T* take_zeros(Arena& arena, size_t len) {
    T* items = arena.take<T>(len);
    cudaMemsetAsync(items, 0, len * sizeof(T), stream);
    return items;
}

inline int multiprocessors() {
    int count = 0;
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
    return count;
}

// How many bits the numbers below `end` need.
inline int bits_below(u64 end) { return end > 1 ? 64 - __builtin_clzll(end - 1) : 1; }

// Launches a kernel with at least this many threads.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), u64 threads, Arguments... arguments) {
    if (threads > 0) kernel<<<blocks_for(threads), BLOCK, 0, stream>>>(arguments...);
}
