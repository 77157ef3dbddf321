// Moving bytes with the widest accesses that their alignment allows.
#pragma once
#include "item.cuh"

// The widest access that divides both a size and an alignment.
constexpr DEVICE u32 access_bytes(u32 bytes, u32 alignment) {
    u32 both = bytes | alignment | WIDEST_ACCESS_BYTES;
    return both & (0 - both);
}

// Moves BYTES bytes. Both places must be aligned to `access_bytes(BYTES, ALIGN)`.
template <u32 BYTES, u32 ALIGN = WIDEST_ACCESS_BYTES>
DEVICE void move_vectorized(void* to, const void* from) {
    constexpr u32 STEP = access_bytes(BYTES, ALIGN);
    UNROLL
    for (u32 i = 0; i < BYTES; i += STEP) {
        move_aligned<STEP>(static_cast<u8*>(to) + i, static_cast<const u8*>(from) + i);
    }
}

// Reads WORDS words from any address, and touches no byte beside them. All but four of the bytes
// lie in aligned words, which are loaded whole. Those four are at the two ends.
template <u32 WORDS>
DEVICE void load_unaligned(u8* to, const u8* from) {
    // Load the ends byte by byte, and then the aligned words between them.
    u32 skip = u32(0 - u64(from)) % 4, ends = 0, words[WORDS + 1];
    UNROLL
    for (u32 i = 0; i < 4; i++) ends |= u32(from[i < skip ? i : 4 * (WORDS - 1) + i]) << (8 * i);
    UNROLL
    for (u32 i = 1; i < WORDS; i++) move_aligned<4>(&words[i], from + skip + 4 * (i - 1));
    words[0] = u32(u64(ends) << (32 - 8 * skip));
    words[WORDS] = ends >> (8 * skip);

    // Shift each word of the result out of two neighbouring words.
    UNROLL
    for (u32 i = 0; i < WORDS; i++) {
        u32 word = u32((u64(words[i + 1]) << 32 | words[i]) >> (32 - 8 * skip));
        move_aligned<4>(to + 4 * i, &word);
    }
}

// Loads BYTES bytes into a local that is aligned for the widest access. Unlike `move_vectorized`,
// it does not fall back to single bytes when `from` has no alignment at all.
template <u32 BYTES, u32 ALIGN>
DEVICE void load_vectorized(void* to, const void* from) {
    if constexpr (ALIGN == 1 && BYTES % 4 == 0 && BYTES >= 8) {
        load_unaligned<BYTES / 4>(static_cast<u8*>(to), static_cast<const u8*>(from));
    } else {
        move_vectorized<BYTES, ALIGN>(to, from);
    }
}
