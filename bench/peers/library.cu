// The library's C interface, except `generate`. Each function returns once the device is done,
// with null or else the text of an error.
#include <exception>
#include <string>
#include <vector>

#include <cub/version.cuh>

#include "peer.cuh"

cudaStream_t stream;

namespace {

// The list is a local static, because other units add to it before this one's globals exist.
std::vector<Peer>& peers() {
    static std::vector<Peer> list;
    return list;
}

__device__ unsigned long long first_found;

template <class T>
__global__ void find_difference(const T* a, const T* b, u64 len) {
    for (u64 i = thread_index(); i < len; i += u64(gridDim.x) * BLOCK) {
        if (a[i] != b[i]) {
            atomicMin(&first_found, i * sizeof(T));
            return;
        }
    }
}

template <class T>
void launch_find_difference(const void* a, const void* b, u64 bytes) {
    find_difference<<<2048, BLOCK, 0, stream>>>(static_cast<const T*>(a), static_cast<const T*>(b),
                                                bytes / sizeof(T));
}

}  // namespace

void enrol(const char* job, const char* name, cudaError_t (*run)(Call&)) {
    peers().push_back({job, name, run});
}

// Waits for the stream. It also takes the runtime's last error, which would fail the next call.
const char* finish(cudaError_t status) {
    cudaError_t waited = cudaStreamSynchronize(stream), launched = cudaGetLastError();
    for (cudaError_t error : {status, waited, launched}) {
        if (error != cudaSuccess) return cudaGetErrorString(error);
    }
    return nullptr;
}

// These two need no GPU.
EXPORT u32 peers_cub_version() { return CUB_VERSION; }
EXPORT const Peer* peers_at(size_t index) {
    return index < peers().size() ? &peers()[index] : nullptr;
}

EXPORT const char* peers_start() {
    return finish(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
}

EXPORT const char* peers_run(const Peer* peer, Call* call) {
    try {
        return finish(peer->run(*call));
    } catch (const std::exception& thrown) {
        thread_local std::string text;
        text = thrown.what();
        finish(cudaSuccess);
        return text.c_str();
    }
}

// Either side may be the host's.
EXPORT const char* peers_copy(void* to, const void* from, size_t bytes) {
    return finish(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

EXPORT const char* peers_fill(void* to, u8 byte, size_t bytes) {
    return finish(cudaMemsetAsync(to, byte, bytes, stream));
}

EXPORT const char* peers_pin(void* host, size_t bytes) {
    return finish(cudaHostRegister(host, bytes, cudaHostRegisterDefault));
}

EXPORT const char* peers_unpin(void* host) { return finish(cudaHostUnregister(host)); }

// Sets `*offset` to the start of the first word that differs, or to `bytes`. One thread at a time.
EXPORT const char* peers_compare(const void* a, const void* b, size_t bytes, u64* offset) {
    *offset = bytes;
    cudaError_t status = cudaMemcpyToSymbolAsync(first_found, offset, sizeof(u64), 0,
                                                 cudaMemcpyHostToDevice, stream);
    if (status != cudaSuccess) return finish(status);
    bool words = (uintptr_t(a) | uintptr_t(b) | bytes) % sizeof(u32) == 0;
    (words ? launch_find_difference<u32> : launch_find_difference<u8>)(a, b, bytes);
    return finish(cudaMemcpyFromSymbolAsync(offset, first_found, sizeof(u64), 0,
                                            cudaMemcpyDeviceToHost, stream));
}
