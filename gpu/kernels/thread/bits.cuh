// Reading packed symbols of one bit, such as the marks on the first items of segments.
#pragma once
#include "source.cuh"

// Symbol `first`, which exists, and the 31 after it, from the top bit down.
DEVICE u32 bits_from(const Packed<1>& packed, u64 first) {
    const u32* words = packed.words + first / 32;
    return u32((u64(swap_bytes(words[0])) << 32 | swap_bytes(words[1])) << first % 32 >> 32);
}
