// How a kernel gives the host a value.
// Preamble: RESULT_BYTES, the size that the host expects.
#pragma once
#include "item.cuh"

// Zeroed mapped memory. Each word gets 32 bits of the value under a set bit, so the host can take
// the value as soon as it is all there, and need not wait for the launch to end.
struct HostResult {
    u64* words;

    template <class T>
    DEVICE void write(const T& value) const {
        static_assert(sizeof(T) == RESULT_BYTES);
        Payload<T> payload(value);
        UNROLL
        for (u32 i = 0; i < payload.WORDS; i++) {
            store_for_host(words + i, 1ull << 32 | payload.words[i]);
        }
    }
};
