// Normalized keys (Graefe, "Implementing Sorting in Database Systems").
//
// The normalized form of a key is a string of bytes that sorts as the key does. It is never stored.
// `normalize(key, from)` computes the 8 bytes of it that start at byte `from`, as a big-endian
// word. Bytes outside the string are zero, so `from` may be negative, and the words of a record's
// fields can be joined with an OR.
#pragma once
#include "thread/bytes.cuh"

// The 8 bytes that start at byte `from` of a big-endian word that has zeros on both sides.
template <class Position>
DEVICE u64 shift_bytes(u64 word, Position from) {
    if (from <= -8 || from >= 8) return 0;
    return from >= 0 ? word << 8 * i32(from) : word >> -8 * i32(from);
}

// The big-endian number that two little-endian words of memory hold.
DEVICE u64 big_endian(const u32 (&halves)[2]) {
    return u64(swap_bytes(halves[0])) << 32 | swap_bytes(halves[1]);
}

// The length of a type's normalized form, which is its size without padding.
template <class T>
constexpr u32 NORMALIZED_BYTES = sizeof(T);
template <u32... I, class... T>
constexpr u32 NORMALIZED_BYTES<Fields<Indices<I...>, T...>> = (0 + ... + NORMALIZED_BYTES<T>);

// An unsigned number that sorts as the scalar does. The two zeros of a float get the same number,
// and every NaN gets the greatest.
template <class T>
DEVICE Unsigned<sizeof(T)> ordered_bits(T value) {
    using Bits = Unsigned<sizeof(T)>;
    constexpr Bits SIGN = Bits(1) << (8 * sizeof(T) - 1);
    if constexpr (IS_FLOAT<T>) {
        Bits bits = to_bits(value);
        Bits magnitude = bits & ~SIGN;
        // Working this out first leaves no branch, so the loads of several keys can overlap.
        Bits ordered = bits & SIGN ? SIGN - magnitude : SIGN + magnitude;
        return value != value ? Bits(~0ull) : ordered;
    } else {
        return IS_SIGNED<T> ? Bits(value) ^ SIGN : Bits(value);
    }
}

template <class T>
DEVICE u64 normalize(const T& key, i32 from) {
    if constexpr (sizeof(T) == 16) {
        return shift_bytes(u64(ordered_bits(key) >> 64), from) | shift_bytes(u64(key), from - 8);
    } else {
        return shift_bytes(u64(ordered_bits(key)) << (64 - 8 * sizeof(T)), from);
    }
}

template <class T, u32 N>
DEVICE u64 normalize(const Array<T, N>& key, i32 from);

template <u32... I, class... T>
DEVICE u64 normalize(const Fields<Indices<I...>, T...>& key, i32 from) {
    u64 word = 0;
    auto append = [&](const auto& part, u32 bytes) {
        word |= normalize(part, from);
        from -= bytes;
    };
    (append(field<I>(key), NORMALIZED_BYTES<T>), ...);
    return word;
}

template <class T, u32 N>
DEVICE u64 normalize(const Array<T, N>& key, i32 from) {
    // An array of bytes is its own normalized form.
    if constexpr (SAME<T, u8> && N >= 8) {
        if (u32(from) <= N - 8) {
            alignas(8) u32 halves[2];
            const u8* bytes = key.at + from;
            if constexpr (N <= MAX_KEY_BYTES_IN_REGISTERS) {
                move_bytes<8>(halves, bytes);
            } else if (u64(bytes) % 8 == 0) {
                move_aligned<8>(halves, bytes);
            } else {
                load_unaligned<2>(reinterpret_cast<u8*>(halves), bytes);
            }
            return big_endian(halves);
        }
    }
    constexpr i32 SIZE = sizeof(T);
    // A word overlaps the element of its first byte, and those that its other 7 bytes can reach.
    constexpr i32 MAX_OVERLAPPED = 1 + (7 + SIZE - 1) / SIZE;
    u64 word = 0;
    i32 first = max(from, 0) / SIZE;
    UNROLL
    for (i32 k = 0; k < MAX_OVERLAPPED; k++) {
        i32 i = first + k;
        if (i < i32(N) && i * SIZE < from + 8) word |= normalize(key.at[i], from - i * SIZE);
    }
    return word;
}
