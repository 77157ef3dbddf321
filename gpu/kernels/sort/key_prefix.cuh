// The order for a key-prefix sort (Nyberg et al., "AlphaSort: A RISC Machine Sort").
//
// A wide key stays where it is, and a pair of its key prefix and its row index is sorted in its
// place. The key prefix is one word of the normalized key. Only when two key prefixes are equal are
// the keys themselves read, through the indices.
#pragma once
#include "sort/order.cuh"

// True only if two keys have the same bytes. That is far quicker to check than that their
// normalized forms are equal. It may always return false, and does so where it cannot use vector
// accesses.
template <class Source>
DEVICE bool same_bytes(const Source&, u64, u64) {
    return false;
}

template <class T, u32 ALIGN>
DEVICE bool same_bytes(const Column<T, ALIGN>& keys, u64 a, u64 b) {
    constexpr u32 PIECE = access_bytes(sizeof(T), ALIGN);
    constexpr u32 BATCH = 2;
    if constexpr (PIECE < sizeof(u32)) return false;
    NO_UNROLL
    for (u32 first = 0; first < sizeof(T); first += BATCH * PIECE) {
        u32 differences = 0;
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            alignas(16) u32 left[4] = {}, right[4] = {};
            u32 at = min<u32>(first + k * PIECE, sizeof(T) - PIECE);
            move_aligned<PIECE>(left, reinterpret_cast<const u8*>(keys.items + a) + at);
            move_aligned<PIECE>(right, reinterpret_cast<const u8*>(keys.items + b) + at);
            UNROLL
            for (u32 i = 0; i < 4; i++) differences |= left[i] ^ right[i];
        }
        if (differences != 0) return false;
    }
    return true;
}

// Orders pairs of a key prefix and a row index as `Order` orders the keys in those rows.
//
// Leading bytes that nearly all keys share would not tell them apart, so key prefixes skip them.
// device/sort_prefixes.cuh finds how many there are, from a sample.
template <class Order, class Source>
struct ByKeyPrefix {
    static constexpr u32 BYTES = Order::BYTES;
    Order order;
    Source keys;
    u32* skipped_bytes;

    // A key whose first `skip` bytes differ from those of key 0 sorts before or after all keys
    // whose bytes do not, so it gets the least or the greatest key prefix.
    DEVICE u64 key_prefix(const Faults& faults, u64 row, i32 skip) const {
        const auto& key = keys.at(faults, row);
        // The first word starts at or before byte 0, so that the last one ends at `skip`.
        NO_UNROLL
        for (i32 from = skip - (skip + 7) / 8 * 8; from < skip; from += 8) {
            u64 own = order.normalized(faults, key, from);
            u64 common = order.normalized(faults, keys.at(faults, 0), from);
            if (own != common) return own < common ? 0 : ~0ull;
        }
        return order.normalized(faults, key, skip);
    }

    // The sort asks only for the word at byte 0, which is the radix key.
    template <class Pair>
    DEVICE u64 normalized(const Faults&, const Pair& pair, i32) const {
        return field<0>(pair);
    }

    template <class Pair>
    DEVICE bool less(const Faults& faults, const Pair& a, const Pair& b) const {
        if (field<0>(a) != field<0>(b)) return field<0>(a) < field<0>(b);
        if constexpr (BYTES == 0) {
            return order.less(faults, keys.at(faults, field<1>(a)), keys.at(faults, field<1>(b)));
        } else {
            return break_tie(faults, field<0>(a), field<1>(a), field<1>(b));
        }
    }

    // Compares the keys in rows `a` and `b`, which have the same key prefix. It is not inlined
    // because a sort compares in dozens of places, and a copy in each would take seconds to
    // compile.
    OUTLINED bool break_tie(const Faults& faults, u64 key_prefix, u64 a, u64 b) const {
        bool skipped_bytes_may_differ = key_prefix == 0 || key_prefix == ~0ull;
        return !same_bytes(keys, a, b) &&
               normalized_less(order, faults, keys.at(faults, a), keys.at(faults, b),
                               skipped_bytes_may_differ ? 0 : *skipped_bytes + 8);
    }
};
