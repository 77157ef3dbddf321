// How a kernel returns a value to the host.
#pragma once
#include "fault.cuh"
#include "item.cuh"

// A place in zeroed, mapped host memory for one value. Each word holds 32 bits of the value in its
// low half and a one in its high half. The host can therefore poll until every word has arrived,
// and need not wait for the launch to end.
template <class T>
struct HostResult {
    u64* words;

    // One thread of the launch calls this, once.
    DEVICE void write(const Faults&, const T& value) const {
        Payload<T> payload(value);
        UNROLL
        for (u32 i = 0; i < payload.WORDS; i++) {
            store_for_host(words + i, 1ull << 32 | payload.words[i]);
        }
    }
};
