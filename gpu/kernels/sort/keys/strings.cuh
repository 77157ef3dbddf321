// The order of variable-length byte strings. A key is the start and the end of one in a buffer.
//
// The normalized form of a string is a word for each 7 bytes, and at least one. The last is padded
// with zeros. A word's eighth byte says how many of its 7 are real, or is 8 if another word
// follows. A string may thus hold any byte, and sorts before a longer one that it begins.
#pragma once
#include "sort/keys/order.cuh"

struct NormalizedString {
    static constexpr u32 BYTES_PER_WORD = 7;
    const u8* buffer;
    u64 buffer_len;
    u64 start;
    u64 end;
    i64 words;

    DEVICE i64 len() const { return 8 * words; }

    DEVICE u64 word(i64 from) const {
        i32 skip = from & 7;
        i64 index = (from - skip) / 8;
        u64 word = whole_word(index) << 8 * skip;
        return skip == 0 ? word : word | whole_word(index + 1) >> (64 - 8 * skip);
    }

private:
    DEVICE u64 whole_word(i64 index) const {
        if (index < 0 || index >= words) return 0;
        u64 first = start + BYTES_PER_WORD * index;
        u32 rest = min<u64>(end - first, BYTES_PER_WORD + 1);
        u32 count = min(rest, BYTES_PER_WORD);
        return (load(first, count) & ~(~0ull >> 8 * count)) | rest;
    }

    // A word that starts with the `count` bytes at `first`. Two aligned loads cover them, unless
    // those would reach past an end of the buffer.
    DEVICE u64 load(u64 first, u32 count) const {
        i32 skip = u64(buffer + first) % 8;
        if (first >= skip && first - skip + 16 <= buffer_len) {
            alignas(8) u32 high[2], low[2] = {};
            move_aligned<8>(high, buffer + first - skip);
            if (skip + count > 8) move_aligned<8>(low, buffer + first - skip + 8);
            return shift_bytes(big_endian(high), skip) | shift_bytes(big_endian(low), skip - 8);
        }
        u64 word = 0;
        NO_UNROLL
        for (u32 i = 0; i < count; i++) word |= u64(buffer[first + i]) << (56 - 8 * i);
        return word;
    }
};

struct Strings {
    static constexpr u32 BYTES = VARIABLE_KEY_BYTES;
    const u8* buffer;
    u64 buffer_len;

    // The host has checked that every string lies within the buffer.
    template <class Key>
    DEVICE NormalizedString normalized(const Faults&, const Key& key) const {
        constexpr u32 PER_WORD = NormalizedString::BYTES_PER_WORD;
        u64 start = field<0>(key);
        u64 end = field<1>(key);
        u64 words = max<u64>((end - start + PER_WORD - 1) / PER_WORD, 1);
        return {buffer, buffer_len, start, end, i64(words)};
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return normalized_less<BYTES>(normalized(faults, a), normalized(faults, b));
    }
};
