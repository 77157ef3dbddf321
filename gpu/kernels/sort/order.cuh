// Orders. Each has `less(faults, a, b)`. All but a comparator also give a key a string of BYTES
// bytes that sorts as it does, and `window(faults, key, from)` is the 8 of them that start at
// `from`, as a big-endian number. Bytes outside the string are zero, so `from` may be negative.
#pragma once
#include "source.cuh"
#include "thread/bytes.cuh"

// The bytes of a type's string: its size without padding.
template <class T>
constexpr u32 KEY_BYTES = sizeof(T);
template <u32... I, class... T>
constexpr u32 KEY_BYTES<Fields<Indices<I...>, T...>> = (0 + ... + KEY_BYTES<T>);

// The window at `from` of a string that is the bytes of `bytes`.
DEVICE u64 slide(u64 bytes, i32 from) {
    return from <= -8 || from >= 8 ? 0 : from >= 0 ? bytes << 8 * from : bytes >> -8 * from;
}

// An unsigned number that sorts as the scalar does. The zeros tie, and NaNs tie at the top.
template <class T>
DEVICE Unsigned<sizeof(T)> ordinal(T value) {
    using Bits = Unsigned<sizeof(T)>;
    constexpr Bits SIGN = Bits(1) << (8 * sizeof(T) - 1);
    if constexpr (IS_FLOAT<T>) {
        Bits bits = to_bits(value), magnitude = bits & ~SIGN;
        return value != value ? Bits(~0ull)
                              : Bits(bits & SIGN ? SIGN - magnitude : SIGN + magnitude);
    } else {
        return IS_SIGNED<T> ? Bits(value) ^ SIGN : Bits(value);
    }
}

template <class T>
DEVICE u64 key_window(const T& key, i32 from) {
    return slide(u64(ordinal(key)) << (64 - 8 * sizeof(T)), from);
}

template <class T, u32 N>
DEVICE u64 key_window(const Array<T, N>& key, i32 from);

template <u32... I, class... T>
DEVICE u64 key_window(const Fields<Indices<I...>, T...>& key, i32 from) {
    u64 window = 0;
    ((window |= key_window(field<I>(key), from), from -= KEY_BYTES<T>), ...);
    return window;
}

template <class T, u32 N>
DEVICE u64 key_window(const Array<T, N>& key, i32 from) {
    if constexpr (SAME<T, u8> && N >= 8) {
        if (u32(from) <= N - 8) {
            u32 halves[2];
            move_bytes<8>(halves, key.at + from);
            return u64(swap_bytes(halves[0])) << 32 | swap_bytes(halves[1]);
        }
    }
    constexpr i32 SIZE = sizeof(T), TOUCHED = (6 + SIZE) / SIZE + 1;
    u64 window = 0;
    i32 first = max(from, 0) / SIZE;
    UNROLL
    for (i32 k = 0; k < TOUCHED; k++) {
        i32 i = first + k;
        if (i < i32(N) && i * SIZE < from + 8) window |= key_window(key.at[i], from - i * SIZE);
    }
    return window;
}

// Compares two keys by their strings, which agree before `from`.
template <class Order, class Key>
DEVICE bool string_less(const Order& order, const Faults& faults, const Key& a, const Key& b,
                        i32 from) {
    NO_UNROLL
    for (; from < i32(Order::BYTES); from += 8) {
        u64 left = order.window(faults, a, from), right = order.window(faults, b, from);
        if (left != right) return left < right;
    }
    return false;
}

template <u32 LENGTH>
struct alignas(8) Ascending {
    static constexpr u32 BYTES = LENGTH;
    template <class Key>
    DEVICE u64 window(const Faults&, const Key& key, i32 from) const {
        return key_window(key, from);
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        if constexpr (BYTES > 32) return string_less(*this, faults, a, b, 0);
        // A key this short is in registers, where every index must be a constant.
        bool less = false;
        UNROLL
        for (i32 i = BYTES > 32 ? 0 : (BYTES + 7) / 8; i > 0; i--) {
            u64 left = key_window(a, 8 * i - 8), right = key_window(b, 8 * i - 8);
            less = left < right || (left == right && less);
        }
        return less;
    }
};

template <u32 LENGTH, class Function>
struct ByKey {
    static constexpr u32 BYTES = LENGTH;
    Function function;
    template <class Key>
    DEVICE u64 window(const Faults& faults, const Key& key, i32 from) const {
        return key_window(function(faults, key), from);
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
    DEVICE u64 window(const Faults&, const Key&, i32) const {
        return 0;
    }
    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return function(faults, a, b);
    }
};

template <class Order>
struct Reversed {
    static constexpr u32 BYTES = Order::BYTES;
    Order order;
    template <class Key>
    DEVICE u64 window(const Faults& faults, const Key& key, i32 from) const {
        u64 after_start = slide(~0ull, min(from, 0)),
            before_end = slide(~0ull, max(from + 8 - i32(BYTES), 0));
        return order.window(faults, key, from) ^ (after_start & before_end);
    }
    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return order.less(faults, b, a);
    }
};

template <u32 LENGTH, class... Orders>
struct ByFields {
    static constexpr u32 BYTES = LENGTH;
    Record<Orders...> orders;

    template <u32... I, class... T>
    DEVICE u64 window(const Faults& faults, const Fields<Indices<I...>, T...>& key,
                      i32 from) const {
        u64 window = 0;
        ((window |= field<I>(orders).window(faults, field<I>(key), from), from -= Orders::BYTES),
         ...);
        return window;
    }

    template <u32... I, class... T>
    DEVICE bool less(const Faults& faults, const Fields<Indices<I...>, T...>& a,
                     const Fields<Indices<I...>, T...>& b) const {
        bool less = false;
        auto decides = [&](const auto& order, const auto& left, const auto& right) {
            return (less = order.less(faults, left, right)) || order.less(faults, right, left);
        };
        (void)(decides(field<I>(orders), field<I>(a), field<I>(b)) || ...);
        return less;
    }
};

// True only if two keys have the same bytes, which is far quicker to see than that their strings
// do.
template <class Source>
DEVICE bool identical(const Source&, u64, u64) {
    return false;
}
template <class T, u32 ALIGN>
DEVICE bool identical(const Column<T, ALIGN>& keys, u64 a, u64 b) {
    constexpr u32 PIECE = access_bytes(sizeof(T), ALIGN), BATCH = 2;
    if constexpr (PIECE < 4) return false;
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

// The order of labels that stand for wide keys. A label is a window of its key, and its position.
// The window skips a start that most keys share with the first. A key that does not share it gets
// the least or the greatest window. Only when windows tie are the keys themselves looked at.
template <class Order, class Source>
struct ByLabel {
    static constexpr u32 BYTES = Order::BYTES;
    Order order;
    Source keys;
    u32* skipped;  // The bytes of that start.

    DEVICE u64 window_of(const Faults& faults, u64 position, i32 skip) const {
        const auto& key = keys.at(faults, position);
        NO_UNROLL
        for (i32 from = skip - (skip + 7) / 8 * 8; from < skip; from += 8) {
            u64 own = order.window(faults, key, from),
                usual = order.window(faults, keys.at(faults, 0), from);
            if (own != usual) return own < usual ? 0 : ~0ull;
        }
        return order.window(faults, key, skip);
    }

    template <class Label>
    DEVICE u64 window(const Faults&, const Label& label, i32) const {
        return field<0>(label);
    }

    template <class Label>
    DEVICE bool less(const Faults& faults, const Label& a, const Label& b) const {
        if (field<0>(a) != field<0>(b)) return field<0>(a) < field<0>(b);
        if constexpr (BYTES == 0) {
            return order.less(faults, keys.at(faults, field<1>(a)), keys.at(faults, field<1>(b)));
        } else {
            return rest_less(faults, field<0>(a), field<1>(a), field<1>(b));
        }
    }

    // A sort compares in dozens of places, and a copy of this in each would take seconds to
    // compile.
    OUTLINED bool rest_less(const Faults& faults, u64 window, u64 a, u64 b) const {
        bool may_start_apart = window == 0 || window == ~0ull;
        return !identical(keys, a, b) &&
               string_less(order, faults, keys.at(faults, a), keys.at(faults, b),
                           may_start_apart ? 0 : *skipped + 8);
    }
};
