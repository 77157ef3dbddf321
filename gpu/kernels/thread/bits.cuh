// Reading packed symbols of one bit, such as the head flags of segments.
#pragma once
#include "source.cuh"

// Returns symbol `first` in the top bit, and the next 31 symbols below it. Symbol `first` must
// exist. The others may lie in the padding that follows every packed vector.
DEVICE u32 bits_from(const Packed<1>& packed, u64 first) {
    const u32* words = packed.words + first / 32;
    return u32((u64(swap_bytes(words[0])) << 32 | swap_bytes(words[1])) << first % 32 >> 32);
}
