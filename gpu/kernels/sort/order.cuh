// The orders that a sort can be given. Each has:
//
// - `less(faults, a, b)`, which compares two keys.
// - BYTES, the length of a key's normalized form under this order (see normalized_key.cuh). It is
//   zero if there is no such form, as with a user's comparator.
// - `normalized(faults, key, from)`, the 8 bytes of that form that start at byte `from`.
#pragma once
#include "sort/normalized_key.cuh"
#include "source.cuh"

// Compares two keys by their normalized forms, which are known to agree before byte `from`.
template <class Order, class Key>
DEVICE bool normalized_less(const Order& order, const Faults& faults, const Key& a, const Key& b,
                            i32 from) {
    NO_UNROLL
    for (; from < i32(Order::BYTES); from += 8) {
        u64 left = order.normalized(faults, a, from);
        u64 right = order.normalized(faults, b, from);
        if (left != right) return left < right;
    }
    return false;
}

template <u32 LENGTH>
struct alignas(8) Ascending {
    static constexpr u32 BYTES = LENGTH;

    template <class Key>
    DEVICE u64 normalized(const Faults&, const Key& key, i32 from) const {
        return normalize(key, from);
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        constexpr u32 MAX_BYTES_IN_REGISTERS = 32;
        if constexpr (BYTES > MAX_BYTES_IN_REGISTERS) {
            return normalized_less(*this, faults, a, b, 0);
        } else {
            // Registers can only be indexed by constants, so this loop is unrolled. It starts at
            // the last word, which lets each earlier word overrule the result without a branch.
            bool less = false;
            UNROLL
            for (i32 word = (BYTES + 7) / 8; word > 0; word--) {
                u64 left = normalize(a, 8 * word - 8);
                u64 right = normalize(b, 8 * word - 8);
                less = left < right || (left == right && less);
            }
            return less;
        }
    }
};

template <u32 LENGTH, class Function>
struct ByKey {
    static constexpr u32 BYTES = LENGTH;
    Function function;

    template <class Key>
    DEVICE u64 normalized(const Faults& faults, const Key& key, i32 from) const {
        return normalize(function(faults, key), from);
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return Ascending<BYTES>{}.less(faults, function(faults, a), function(faults, b));
    }
};

template <class Function>
struct ByLess {
    static constexpr u32 BYTES = 0;
    Function function;

    template <class Key>
    DEVICE u64 normalized(const Faults&, const Key&, i32) const {
        return 0;
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return function(faults, a, b);
    }
};

// Of the 8 bytes from byte `from`, those within a normalized form of this length. A descending
// order inverts only these, since those outside must stay zero.
DEVICE u64 bytes_within(u32 length, i32 from) {
    u64 after_start = shift_bytes(~0ull, min(from, 0));
    u64 before_end = shift_bytes(~0ull, max(from + 8 - i32(length), 0));
    return after_start & before_end;
}

template <class Order>
struct Reversed {
    static constexpr u32 BYTES = Order::BYTES;
    Order order;

    template <class Key>
    DEVICE u64 normalized(const Faults& faults, const Key& key, i32 from) const {
        return order.normalized(faults, key, from) ^ bytes_within(BYTES, from);
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return order.less(faults, b, a);
    }
};

// An order that an argument may reverse.
template <class Order>
struct Directed {
    static constexpr u32 BYTES = Order::BYTES;
    Order order;
    // All ones if the order is reversed, and otherwise zero.
    u64 flipped_bits;

    template <class Key>
    DEVICE u64 normalized(const Faults& faults, const Key& key, i32 from) const {
        return order.normalized(faults, key, from) ^ (bytes_within(BYTES, from) & flipped_bits);
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return flipped_bits ? order.less(faults, b, a) : order.less(faults, a, b);
    }
};

// The order of byte strings. A key is a string's start and end, which the host has checked.
struct Strings {
    static constexpr u32 BYTES = 0;
    const u8* bytes;
    u64 len;

    template <class Key>
    DEVICE u64 normalized(const Faults&, const Key&, i32) const {
        return 0;
    }

    template <class Key>
    DEVICE bool less(const Faults&, const Key& a, const Key& b) const {
        auto left = field<0>(a), right = field<0>(b);
        NO_UNROLL
        for (; left < field<1>(a) && right < field<1>(b); left++, right++) {
            if (bytes[left] != bytes[right]) return bytes[left] < bytes[right];
        }
        return right < field<1>(b);
    }
};

// The lexicographic order of tuples, with an order for each field.
template <u32 LENGTH, class... Orders>
struct ByFields {
    static constexpr u32 BYTES = LENGTH;
    Record<Orders...> orders;

    template <u32... I, class... T>
    DEVICE u64 normalized(const Faults& faults, const Fields<Indices<I...>, T...>& key,
                          i32 from) const {
        u64 word = 0;
        auto append = [&](const auto& order, const auto& part) {
            word |= order.normalized(faults, part, from);
            from -= Plain<decltype(order)>::BYTES;
        };
        (append(field<I>(orders), field<I>(key)), ...);
        return word;
    }

    template <u32... I, class... T>
    DEVICE bool less(const Faults& faults, const Fields<Indices<I...>, T...>& a,
                     const Fields<Indices<I...>, T...>& b) const {
        bool less = false;
        auto differs = [&](const auto& order, const auto& left, const auto& right) {
            less = order.less(faults, left, right);
            return less || order.less(faults, right, left);
        };
        // The fold stops at the first field that differs.
        (void)(differs(field<I>(orders), field<I>(a), field<I>(b)) || ...);
        return less;
    }
};
