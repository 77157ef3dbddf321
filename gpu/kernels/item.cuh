// The C++ form of items, and the few template tools that kernels need without a standard library.
#pragma once
#include "constants.cuh"
#include "half.cuh"
#include "port.cuh"

template <class A, class B>
constexpr bool SAME = false;
template <class A>
constexpr bool SAME<A, A> = true;
template <class T>
constexpr bool IS_FLOAT = SAME<T, f16> || SAME<T, bf16> || SAME<T, f32> || SAME<T, f64>;
template <class T>
constexpr bool IS_SIGNED =
    SAME<T, i8> || SAME<T, i16> || SAME<T, i32> || SAME<T, i64> || SAME<T, i128>;

template <class T>
constexpr bool IS_POINTER = false;
template <class T>
constexpr bool IS_POINTER<T*> = true;

template <bool FIRST, class A, class B>
struct Choice {
    using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
    using Type = B;
};
template <bool FIRST, class A, class B>
using Choose = typename Choice<FIRST, A, B>::Type;

// T without a reference or a const.
template <class T>
struct Stripped {
    using Type = T;
};
template <class T>
struct Stripped<const T> : Stripped<T> {};
template <class T>
struct Stripped<T&> : Stripped<T> {};
template <class T>
using Plain = typename Stripped<T>::Type;

// The unsigned integer of 1, 2, 4, 8 or 16 bytes.
template <u32 BYTES>
using Unsigned =
    Choose<BYTES == 1, u8,
           Choose<BYTES == 2, u16, Choose<BYTES == 4, u32, Choose<BYTES == 16, u128, u64>>>>;

template <u32... I>
struct Indices {};
template <u32 N, u32... I>
struct CountTo : CountTo<N - 1, N - 1, I...> {};
template <u32... I>
struct CountTo<0, I...> {
    using Type = Indices<I...>;
};
template <class... T>
using IndicesOf = typename CountTo<sizeof...(T)>::Type;

template <class T>
DEVICE constexpr T min(T a, T b) {
    return b < a ? b : a;
}
template <class T>
DEVICE constexpr T max(T a, T b) {
    return a < b ? b : a;
}

// Rust's [T; N].
template <class T, u32 N>
struct Array {
    T at[N];
};

// A Rust struct or tuple, with the layout of a C struct. Code that visits every field takes a
// `Fields<Indices<I...>, T...>` and folds over `field<I>`.
template <u32 I, class T>
struct Field {
    T value;
};
template <class, class... T>
struct Fields;
template <u32... I, class... T>
struct Fields<Indices<I...>, T...> : Field<I, T>... {};
template <class... T>
using Record = Fields<IndicesOf<T...>, T...>;

template <u32 I, class T>
DEVICE T& field(Field<I, T>& record) {
    return record.value;
}
template <u32 I, class T>
DEVICE const T& field(const Field<I, T>& record) {
    return record.value;
}
// How many bytes into a record a field starts. It is a constant once it is inlined.
template <u32 I, class Whole>
DEVICE u32 field_offset(const Whole& record) {
    return reinterpret_cast<const u8*>(&field<I>(record)) - reinterpret_cast<const u8*>(&record);
}
template <class... T>
DEVICE Record<T...> record(const T&... values) {
    return {{values}...};
}

// Equality field by field, with IEEE rules for floats.
template <class T>
DEVICE bool equals(const T& a, const T& b) {
    return a == b;
}
template <class T, u32 N>
DEVICE bool equals(const Array<T, N>& a, const Array<T, N>& b);
template <u32... I, class... T>
DEVICE bool equals(const Fields<Indices<I...>, T...>& a, const Fields<Indices<I...>, T...>& b) {
    return (true && ... && equals(field<I>(a), field<I>(b)));
}
template <class T, u32 N>
DEVICE bool equals(const Array<T, N>& a, const Array<T, N>& b) {
    for (u32 i = 0; i < N; i++) {
        if (!equals(a.at[i], b.at[i])) return false;
    }
    return true;
}

// Fills an item from its bytes. A 128-bit integer is put together from its halves, since the
// compiler would pass it through the stack if it were only reinterpreted.
template <class T>
DEVICE void assemble(T& item, const u8* bytes) {
    if constexpr (SAME<T, u128> || SAME<T, i128>) {
        u64 halves[2];
        move_bytes<sizeof(T)>(halves, bytes);
        item = T(Unsigned<sizeof(T)>(halves[1]) << 64 | halves[0]);
    } else {
        move_bytes<sizeof(T)>(&item, bytes);
    }
}
template <class T, u32 N>
DEVICE void assemble(Array<T, N>& array, const u8* bytes) {
    if constexpr (alignof(T) > sizeof(u64)) {
        UNROLL
        for (u32 i = 0; i < N; i++) assemble(array.at[i], bytes + i * sizeof(T));
    } else {
        move_bytes<sizeof(array)>(&array, bytes);
    }
}
template <u32... I, class... T>
DEVICE void assemble(Fields<Indices<I...>, T...>& record, const u8* bytes) {
    if constexpr (((alignof(T) > sizeof(u64)) || ...)) {
        (assemble(field<I>(record), bytes + field_offset<I>(record)), ...);
    } else {
        move_bytes<sizeof(record)>(&record, bytes);
    }
}

// The bytes of an item as 32-bit words, which is the form in which it is shuffled or published.
template <class T>
struct Payload {
    static constexpr u32 WORDS = (sizeof(T) + 3) / 4;
    u32 words[WORDS] = {};

    Payload() = default;
    DEVICE explicit Payload(const T& item) { move_bytes<sizeof(T)>(words, &item); }
    DEVICE T item() const {
        T item;
        assemble(item, reinterpret_cast<const u8*>(words));
        return item;
    }
};
