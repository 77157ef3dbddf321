// Packing by XGBoost's method: a thread for each symbol, which it moves a byte at a time.
#include "peer.cuh"

namespace {

__global__ void pack_symbols(const u32* symbols, u32* words, u32 len, u32 bits) {
    u64 i = thread_index();
    if (i >= len) return;
    u64 first = i * bits, last = first + bits - 1;
    u64 rest = u64(symbols[i]) << (7 - last % 8);
    for (i64 byte = last / 8; byte >= i64(first / 8); byte--, rest >>= 8) {
        atomicOr(&words[byte / 4], u32(rest & 0xff) << (byte % 4 * 8));
    }
}

// Any symbol lies within five bytes, and a packed vector is padded past its end.
__global__ void unpack_symbols(const u8* packed, u32* symbols, u32 len, u32 bits) {
    u64 i = thread_index();
    if (i >= len) return;
    u64 first = i * bits, window = 0;
    for (int byte = 0; byte < 5; byte++) window = window << 8 | packed[first / 8 + byte];
    symbols[i] = u32(window >> (40 - bits - first % 8) & ((u64(1) << bits) - 1));
}

}  // namespace

void launch_unpack(const u8* packed, u32* symbols, u32 len, u32 bits) {
    unpack_symbols<<<blocks_for(len), BLOCK, 0, stream>>>(packed, symbols, len, bits);
}

namespace {

cudaError_t pack(Call& call) {
    if (!call.scratch) return cudaSuccess;
    u32* words = call.out<u32>(0);
    cudaError_t status =
        cudaMemsetAsync(words, 0, (u64(call.len) * call.bits + 31) / 32 * 4, stream);
    pack_symbols<<<blocks_for(call.len), BLOCK, 0, stream>>>(call.in<u32>(0), words, call.len,
                                                             call.bits);
    return status;
}

cudaError_t unpack(Call& call) {
    if (call.scratch) launch_unpack(call.in<u8>(0), call.out<u32>(0), call.len, call.bits);
    return cudaSuccess;
}

__attribute__((constructor)) void enrol_all() {
    enrol("pack", "atomic OR", pack);
    enrol("unpack", "byte loads", unpack);
}

}  // namespace
