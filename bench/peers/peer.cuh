// What a peer is, and how it joins the library's list. `src/peers.rs` mirrors `Call` and `Peer`.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f32 = float;
using f64 = double;

#define EXPORT extern "C" __attribute__((visibility("default")))

constexpr int COLUMNS = 4;

// As in CUB, a call with no scratch only sets `scratch_bytes`.
struct Call {
    void* scratch;
    size_t scratch_bytes;
    void* inputs[COLUMNS];
    // A peer that works in place points these at its result.
    void* outputs[COLUMNS];
    // A count or a total goes to one of these two: 16 zeroed bytes on the device, or on the host.
    void* device_result;
    u64 host_result[2];
    u32 len;
    // The width of packed symbols, or the number of low bits in which keys can differ.
    u32 bits;
    // The number of items in each input, for those that do not have `len`.
    u32 input_lens[COLUMNS];

    template <class T>
    T* in(int column) const {
        return static_cast<T*>(inputs[column]);
    }
    template <class T>
    T* out(int column) const {
        return static_cast<T*>(outputs[column]);
    }
    u64* count() const { return static_cast<u64*>(device_result); }
};

// One way to do a job. A job may have several, and the benchmark takes the fastest.
struct Peer {
    const char* job;
    const char* name;
    cudaError_t (*run)(Call&);
};

// All work goes on this stream, which like upsweep's does not wait for the default one.
extern cudaStream_t stream;

// Adds a peer to the list. Units call it while the library loads.
void enrol(const char* job, const char* name, cudaError_t (*run)(Call&));

// Hands out a call's scratch: first a peer's own buffers, and then the rest to CUB.
class Scratch {
public:
    explicit Scratch(Call& call) : call(call) {}

    template <class T>
    T* take(size_t len) {
        char* start = call.scratch ? static_cast<char*>(call.scratch) + taken : nullptr;
        taken += (len * sizeof(T) + 255) / 256 * 256;
        return reinterpret_cast<T*>(start);
    }

    template <class Algorithm>
    cudaError_t give_rest(Algorithm algorithm) {
        size_t bytes = call.scratch ? call.scratch_bytes - taken : 0;
        cudaError_t status = algorithm(take<char>(0), bytes);
        if (!call.scratch) call.scratch_bytes = taken + bytes;
        return status;
    }

private:
    Call& call;
    size_t taken = 0;
};

constexpr int BLOCK = 256;

inline unsigned blocks_for(u64 threads) { return unsigned((threads + BLOCK - 1) / BLOCK); }

__device__ inline u64 thread_index() { return u64(blockIdx.x) * BLOCK + threadIdx.x; }
