// The orders that a sort can be given. Each has:
//
// - `less(faults, a, b)`, which compares two keys.
// - BYTES, the length of a key's normalized form under this order (see normalized_key.cuh). It is
//   zero if there is no such form, as with a user's comparator, and VARIABLE_KEY_BYTES with
//   strings.
// - `normalized(faults, key)`, a view of that form, if there is one. The view's `word(from)` is the
//   8 bytes that start at byte `from`, and `len()` is its length. It may refer to `key`.
//
// No key's normalized form begins another's, so the forms of a tuple's fields can be joined.
#pragma once
#include "sort/keys/normalized_key.cuh"
#include "source.cuh"

// Calls `visit(from)` for each word of a normalized key in `from..end`, until it returns false.
// Registers can only be indexed by constants, so for a key that fits in them the loop is unrolled.
template <u32 BYTES, class Visit>
DEVICE void for_each_word(i64 from, i64 end, Visit visit) {
    if constexpr (BYTES <= MAX_KEY_BYTES_IN_REGISTERS) {
        UNROLL
        for (i64 at = 0; at < BYTES; at += 8) {
            if (at >= from && at < end && !visit(at)) break;
        }
    } else {
        NO_UNROLL
        while (from < end && visit(from)) from += 8;
    }
}

template <u32 BYTES, class View>
DEVICE bool normalized_less(const View& a, const View& b) {
    bool less = false;
    for_each_word<BYTES>(0, a.len(), [&](i64 from) {
        u64 left = a.word(from);
        u64 right = b.word(from);
        less = left < right;
        return left == right;
    });
    return less;
}

// ---- Views of normalized keys

// `Held` is a key's type, or a reference to it.
template <u32 BYTES, class Held>
struct NormalizedItem {
    Held key;

    DEVICE i64 len() const { return BYTES; }
    DEVICE u64 word(i64 from) const {
        return normalize(key, i32(min<i64>(max<i64>(from, -8), BYTES)));
    }
};

// Another view, XORed with `flipped_bits`. The bytes outside it stay zero.
template <class View>
struct NormalizedFlipped {
    View view;
    u64 flipped_bits;

    DEVICE i64 len() const { return view.len(); }
    DEVICE u64 word(i64 from) const {
        u64 after_start = shift_bytes(flipped_bits, min<i64>(from, 0));
        u64 before_end = shift_bytes(flipped_bits, max<i64>(from + 8 - len(), 0));
        return view.word(from) ^ (after_start & before_end);
    }
};

template <class Numbers, class... Views>
struct NormalizedFields;
template <u32... I, class... Views>
struct NormalizedFields<Indices<I...>, Views...> {
    Record<Views...> views;

    DEVICE i64 len() const { return (0 + ... + field<I>(views).len()); }
    DEVICE u64 word(i64 from) const {
        u64 word = 0;
        auto append = [&](const auto& view) {
            word |= view.word(from);
            from -= view.len();
        };
        (append(field<I>(views)), ...);
        return word;
    }
};

// ---- Orders

template <u32 LENGTH>
struct alignas(8) Ascending {
    static constexpr u32 BYTES = LENGTH;

    template <class Key>
    DEVICE NormalizedItem<BYTES, const Key&> normalized(const Faults&, const Key& key) const {
        return {key};
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return normalized_less<BYTES>(normalized(faults, a), normalized(faults, b));
    }
};

template <u32 LENGTH, class Function>
struct ByKey {
    static constexpr u32 BYTES = LENGTH;
    Function function;

    template <class Key>
    DEVICE auto normalized(const Faults& faults, const Key& key) const {
        return NormalizedItem<BYTES, decltype(function(faults, key))>{function(faults, key)};
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return normalized_less<BYTES>(normalized(faults, a), normalized(faults, b));
    }
};

template <class Function>
struct ByLess {
    static constexpr u32 BYTES = 0;
    Function function;

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        return function(faults, a, b);
    }
};

// The directions of a `Directed`. The first is known when the kernel is compiled.
struct alignas(8) Backwards {
    DEVICE bool is_reversed() const { return true; }
};
struct ChosenDirection {
    u64 reversed;
    DEVICE bool is_reversed() const { return reversed != 0; }
};

// An order, or its opposite.
template <class Direction, class Order>
struct Directed {
    static constexpr u32 BYTES = Order::BYTES;
    Direction direction;
    Order order;

    template <class Key>
    DEVICE auto normalized(const Faults& faults, const Key& key) const {
        using View = decltype(order.normalized(faults, key));
        u64 flipped_bits = direction.is_reversed() ? ~0ull : 0;
        return NormalizedFlipped<View>{order.normalized(faults, key), flipped_bits};
    }

    template <class Key>
    DEVICE bool less(const Faults& faults, const Key& a, const Key& b) const {
        bool is_reversed = direction.is_reversed();
        return order.less(faults, is_reversed ? b : a, is_reversed ? a : b);
    }
};

// The lexicographic order of tuples, with an order for each field.
template <u32 LENGTH, class... Orders>
struct ByFields {
    static constexpr u32 BYTES = LENGTH;
    Record<Orders...> orders;

    template <u32... I, class... T>
    DEVICE auto normalized(const Faults& faults, const Fields<Indices<I...>, T...>& key) const {
        using View =
            NormalizedFields<Indices<I...>,
                             decltype(field<I>(orders).normalized(faults, field<I>(key)))...>;
        return View{record(field<I>(orders).normalized(faults, field<I>(key))...)};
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
