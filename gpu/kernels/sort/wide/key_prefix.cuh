// The order for a key-prefix sort (Nyberg et al., "AlphaSort: A RISC Machine Sort").
//
// A wide key stays where it is, and a key prefix of 64 bits is sorted in its place, with its row
// index as the first value. A lower key prefix means a lower key. The first key prefixes come from
// compressed_prefix.cuh.
//
// Rows whose key prefixes tie get new ones, and are sorted again among themselves, as in the
// caching multikey sorts of Bingmann and Sanders, "Parallel String Sample Sort". A new key prefix
// is an offset-value code (Conner, "Offset-Value Coding"): it says where the key first differs from
// one of the tied keys, the pivot, and what follows there. So it skips any bytes that the keys
// share, and copies of the pivot are finished at once.
#pragma once
#include "sort/keys/comparator.cuh"
#include "sort/keys/order.cuh"
#include "thread/bit_width.cuh"

// The lowest two bits of a key prefix.
constexpr u32 PREFIX_KIND_BITS = 2;
enum PrefixKind : u32 {
    COMPRESSED_BELOW,  // It sorts before the complete one that has the same higher bits.
    COMPLETE,          // All keys that have this key prefix are equal.
    COMPRESSED,
    OFFSET_VALUE,
};

DEVICE PrefixKind kind_of(u64 key_prefix) {
    return PrefixKind(key_prefix % (1 << PREFIX_KIND_BITS));
}

// An offset-value code is, from its top bit down:
//
//     | greater than the pivot | octal digits of the offset | offset | value | kind |
//
// Among keys that are less than the pivot, a later first difference means a greater key. Among the
// greater ones it is the other way round, so their offsets and numbers of digits are inverted.
struct OffsetValueCode {
    // It lies between the two sides, since no offset has 15 digits.
    static constexpr u64 OF_PIVOT = ~0ull >> (1 + PREFIX_KIND_BITS) << PREFIX_KIND_BITS | COMPLETE;

    // `value` is the word at byte `offset` of a normalized key of `len` bytes.
    static DEVICE u64 encode(bool is_greater, u64 offset, u64 value, u64 len) {
        u32 digits = (bit_width(offset) + 2) / 3;
        u32 shift = offset_shift(digits);
        u64 high_bits = u64(digits) << 3 * digits | offset;
        if (is_greater) high_bits = ~high_bits;
        bool is_complete = len <= offset + value_bytes(digits);
        return high_bits << shift | value >> (64 + PREFIX_KIND_BITS - shift) << PREFIX_KIND_BITS |
               (is_complete ? COMPLETE : OFFSET_VALUE);
    }

    // How many leading bytes all keys that have this code share.
    static DEVICE u64 shared_bytes(u64 code) {
        if (code >> 63) code = ~code;
        u32 digits = code >> DIGITS_SHIFT;
        u64 offset = code % (1ull << DIGITS_SHIFT) >> offset_shift(digits);
        return offset + value_bytes(digits);
    }

private:
    static constexpr u32 DIGITS_SHIFT = 59;
    static DEVICE u32 offset_shift(u32 digits) { return DIGITS_SHIFT - 3 * digits; }
    static DEVICE u32 value_bytes(u32 digits) {
        return (offset_shift(digits) - PREFIX_KIND_BITS) / 8;
    }
};

// Reads a key. One that fits in registers is loaded with the widest accesses that its column
// allows.
template <class Source>
DEVICE decltype(auto) load_key(const Faults& faults, const Source& keys, u64 row) {
    return keys.at(faults, row);
}

template <class T, u32 ALIGN>
DEVICE decltype(auto) load_key(const Faults& faults, const Column<T, ALIGN>& keys, u64 row) {
    if constexpr (sizeof(T) <= MAX_KEY_BYTES_IN_REGISTERS) {
        return keys.get(row);
    } else {
        return keys.at(faults, row);
    }
}

// Orders row indices as `Order` orders the keys in those rows. It reads both keys for each
// comparison, so it serves only where key prefixes cannot.
template <class Order, class Source>
struct ByRow {
    static constexpr u32 BYTES = 0;
    Order order;
    Source keys;

    DEVICE bool less(const Faults& faults, u64 a, u64 b) const {
        return order.less(faults, keys.at(faults, a), keys.at(faults, b));
    }
};

// Orders key prefixes as numbers, and makes new ones for the rows that tie.
template <class Order, class Source>
struct ByKeyPrefix {
    static constexpr u32 BYTES = sizeof(u64);
    ByRow<Order, Source> rows;

    DEVICE NormalizedItem<BYTES, u64> normalized(const Faults&, u64 key_prefix) const {
        return {key_prefix};
    }

    // The next key prefix of a row that has tied with row `pivot` on `key_prefix`.
    DEVICE u64 next_key_prefix(const Faults& faults, u64 key_prefix, u64 row, u64 pivot) const {
        u64 code = OffsetValueCode::OF_PIVOT;
        if (row == pivot) return code;
        const auto& own_key = load_key(faults, rows.keys, row);
        const auto& pivot_key = load_key(faults, rows.keys, pivot);
        auto own = rows.order.normalized(faults, own_key);
        auto other = rows.order.normalized(faults, pivot_key);
        bool has_offset = kind_of(key_prefix) == OFFSET_VALUE;
        i64 shared = has_offset ? OffsetValueCode::shared_bytes(key_prefix) / 8 * 8 : 0;

        // Find the first word that differs, and the one after it.
        i64 offset = 0;
        u64 word = 0, other_word = 0, next_word = 0;
        for_each_word<Order::BYTES>(shared, own.len(), [&](i64 from) {
            offset = from;
            word = own.word(from);
            other_word = other.word(from);
            if (word != other_word) next_word = own.word(from + 8);
            return word == other_word;
        });
        if (word == other_word) return code;

        i32 skip = leading_zeros(word ^ other_word) / 8;
        u64 value = shift_bytes(word, skip) | shift_bytes(next_word, skip - 8);
        return OffsetValueCode::encode(word > other_word, offset + skip, value, own.len());
    }
};

template <class Order, class Source>
constexpr bool IS_BY_KEY_PREFIX<ByKeyPrefix<Order, Source>> = true;

// The columns of a table that is sorted by key prefix.
template <class Pairs>
DEVICE auto key_prefixes_of(const Pairs& pairs) {
    return field<0>(pairs.parts);
}
template <class Pairs>
DEVICE auto row_indices_of(const Pairs& pairs) {
    return field<0>(field<1>(pairs.parts).parts);
}
