// Scratch for peers that are made of several calls, or that call Thrust.
#pragma once

#include <new>
#include <stdexcept>

#include "peer.cuh"

// Serves a peer's buffers, and Thrust's and CUB's own, from scratch that is there beforehand. So no
// call is timed with an allocation in it.
class Arena {
public:
    using value_type = char;

    // It has this many bytes for each item of the row, and a little more.
    Arena(Call& call, size_t item_bytes) : next(static_cast<char*>(call.scratch)) {
        left = call.scratch_bytes = item_bytes * call.len + (64 << 20);
    }

    char* allocate(size_t bytes) {
        bytes = (bytes + 255) / 256 * 256;
        if (bytes > left) throw std::bad_alloc();
        left -= bytes;
        next += bytes;
        return next - bytes;
    }
    void deallocate(char*, size_t) {}

    template <class T>
    T* take(size_t len) {
        return reinterpret_cast<T*>(allocate(len * sizeof(T)));
    }

    // Runs one of CUB's algorithms, which takes its scratch and the size of that.
    template <class Algorithm>
    void run(Algorithm algorithm) {
        size_t bytes = left;
        if (algorithm(next, bytes) != cudaSuccess) throw std::runtime_error("CUB failed");
    }

private:
    char* next;
    size_t left;
};

// Makes a peer of a function that takes an arena.
template <void (*BODY)(Call&, Arena&), size_t ITEM_BYTES = 0>
cudaError_t with_arena(Call& call) {
    Arena arena(call, ITEM_BYTES);
    if (call.scratch) BODY(call, arena);
    return cudaSuccess;
}
