// Arithmetic as Rust defines it, with integers wrapping: the built-in operators, and the operations
// on any number or item that a printed function applies.
#pragma once
#include "fault.cuh"
#include "item.cuh"

// The unsigned type in which a T wraps. Anything narrower would be promoted to a signed int.
template <class T>
using Wrapping = Choose<sizeof(T) >= 8, Unsigned<sizeof(T)>, u32>;

template <class T>
DEVICE T sum(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        return a + b;
    } else {
        return T(Wrapping<T>(a) + Wrapping<T>(b));
    }
}
template <class T>
DEVICE T product(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        return a * b;
    } else {
        return T(Wrapping<T>(a) * Wrapping<T>(b));
    }
}

template <class T>
DEVICE T with_bits(Unsigned<sizeof(T)> bits) {
    if constexpr (sizeof(T) > 2) {
        return from_bits(bits);
    } else {
        T half;
        half.bits = bits;
        return half;
    }
}

// Rust's `min` and `max`. A NaN loses to any number, and -0.0 is less than +0.0.
template <class T>
DEVICE T least(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        if (a == b) return with_bits<T>(to_bits(a) | to_bits(b));
    }
    return a < b || b != b ? a : b;
}
template <class T>
DEVICE T greatest(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        if (a == b) return with_bits<T>(to_bits(a) & to_bits(b));
    }
    return a > b || b != b ? a : b;
}

// One function for each `Op`, under its name. Those for integers alone and for floats alone are in
// function.cuh.
namespace op {

using ::greatest;
using ::least;

// Cuts the result of an operation down to a T. NVIDIA's assembler (CUDA 13.0) does not wrap a
// 16-bit negation whose result is then widened or compared, so -32768 becomes +32768. The optimiser
// can also turn a sum or a product with a constant, such as `x * -1`, into a negation. So a user's
// function passes every such 16-bit result through `opaque`, which keeps the work in 32 bits. The
// built-in operators have no constant operands, and do not need this.
template <class T>
DEVICE T wrap(Wrapping<T> result) {
    if constexpr (sizeof(T) == 2) {
        return T(opaque(result));
    } else {
        return T(result);
    }
}

template <class T>
DEVICE T sum(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        return ::sum(a, b);
    } else {
        return wrap<T>(::sum<Wrapping<T>>(a, b));
    }
}
template <class T>
DEVICE T product(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        return ::product(a, b);
    } else {
        return wrap<T>(::product<Wrapping<T>>(a, b));
    }
}

template <class T>
constexpr u32 BITS = 8 * sizeof(T);
template <class T>
constexpr T MAX = T(~Wrapping<T>(0) >> (BITS<Wrapping<T>> - BITS<T> + IS_SIGNED<T>));
template <class T>
constexpr T MIN = T(~MAX<T>);

template <class T>
constexpr bool IS_HALF = IS_FLOAT<T> && sizeof(T) == 2;

// Rounding to odd cuts digits off, and sets the last bit if any was lost. Rounding the result
// again, to a half, then gives what one rounding would (Boldo and Melquiond).
DEVICE f32 round_to_odd(f64 a) {
    f32 nearest = f32(a);
    if (f64(nearest) == a || a != a) return nearest;
    bool went_outward = libm::fabs(f64(nearest)) > libm::fabs(a);
    return ::from_bits((::to_bits(nearest) - went_outward) | 1);
}
template <class Integer>
DEVICE f32 round_to_odd(Integer a) {
    using Word = Wrapping<Integer>;
    bool negative = IS_SIGNED<Integer> && a < Integer(1) && a != 0;
    Word magnitude = negative ? 0 - Word(a) : Word(a);
    u32 cut = max(BITS<Word> - ::leading_zeros(magnitude), 24u) - 24;
    Word kept = magnitude >> cut;
    f32 rounded = f32((kept | Word(kept << cut != magnitude)) << cut);
    return negative ? -rounded : rounded;
}

// The casts between floats and 128-bit integers are made of 64-bit ones, so that their rounding
// does not rest on a compiler's library. The top 64 bits are rounded to odd, converted, and scaled.
template <class To, class From>
DEVICE To float_of_128_bits(From a) {
    bool negative = IS_SIGNED<From> && a < 1 && a != 0;
    Wrapping<From> magnitude = negative ? 0 - Wrapping<From>(a) : Wrapping<From>(a);
    u32 cut = 64 - ::leading_zeros(u64(magnitude >> 64));
    u64 kept = u64(magnitude >> cut) | u64(magnitude >> cut << cut != magnitude);
    using Float = Choose<SAME<To, f64>, f64, f32>;
    Float scale = Float(::from_bits(u64(1023 + cut) << 52));
    Float rounded = (IS_HALF<To> ? Float(round_to_odd(kept)) : Float(kept)) * scale;
    return To(negative ? -rounded : rounded);
}

// The number must not be a NaN. Each step is exact, but for the last, which drops the fraction.
template <class To>
DEVICE To truncate_to_128_bits(f64 a) {
    if (a >= (IS_SIGNED<To> ? 0x1p127 : 0x1p128)) return MAX<To>;
    if (a <= (IS_SIGNED<To> ? -0x1p127 : 0.0)) return MIN<To>;
    u64 high = u64(libm::fabs(a) * 0x1p-64);
    Wrapping<To> magnitude = Wrapping<To>(high) << 64 | u64(libm::fabs(a) - f64(high) * 0x1p64);
    return To(a < 0 ? 0 - magnitude : magnitude);
}

// From a float to an integer, Rust saturates and takes NaN to zero, where C++ is undefined.
template <class To, class From>
DEVICE To cast(From a) {
    if constexpr (IS_FLOAT<From> && sizeof(To) == 16) {
        return a != a ? To(0) : truncate_to_128_bits<To>(a);
    } else if constexpr (IS_FLOAT<To> && sizeof(From) == 16) {
        return float_of_128_bits<To>(a);
    } else if constexpr (IS_HALF<To> && sizeof(From) >= 4 && !SAME<From, f32>) {
        return To(round_to_odd(a));
    } else {
        if constexpr (IS_FLOAT<From> && !IS_FLOAT<To>) {
            if (a >= From(MAX<To>)) return MAX<To>;
            if (a <= From(MIN<To>)) return MIN<To>;
            if (a != a) return 0;
        }
        return To(a);
    }
}

template <class T>
DEVICE T difference(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        return a - b;
    } else {
        return wrap<T>(Wrapping<T>(a) - Wrapping<T>(b));
    }
}
template <class T>
DEVICE T negate(T a) {
    if constexpr (IS_FLOAT<T>) {
        return -a;
    } else {
        return difference(T(0), a);
    }
}
template <class T>
DEVICE T abs(T a) {
    if constexpr (IS_FLOAT<T>) {
        return libm::fabs(a);
    } else {
        return a > 0 || !IS_SIGNED<T> ? a : negate(a);
    }
}
template <class T>
DEVICE T copysign(T a, T b) {
    constexpr auto MAGNITUDE = MAX<Unsigned<sizeof(T)>> >> 1;
    return with_bits<T>((to_bits(a) & MAGNITUDE) | (to_bits(b) & ~MAGNITUDE));
}
template <class T>
DEVICE T signum(T a) {
    if constexpr (IS_FLOAT<T>) {
        return a != a ? a : copysign(T(1), a);
    } else {
        return T(a > 0 ? 1 : a == 0 ? 0 : -1);
    }
}
template <class T>
DEVICE T clamp(T a, T low, T high) {
    T raised = a < low ? low : a;
    return raised > high ? high : raised;
}

// ---- Division. An integer divisor has been through `divisor`, or is known not to be zero.

template <class T>
DEVICE T divisor(const Faults& faults, T b) {
    if (b == 0) faults.raise(FAULT_DIVISION_BY_ZERO);
    return b == 0 ? T(1) : b;
}

// MIN / -1 wraps in Rust, and traps in C++.
template <class T>
DEVICE T quotient(T a, T b) {
    if constexpr (IS_SIGNED<T>) {
        return b == -1 ? negate(a) : T(a / b);
    } else {
        return T(a / b);
    }
}
template <class T>
DEVICE T remainder(T a, T b) {
    if constexpr (IS_FLOAT<T>) {
        return libm::fmod(a, b);
    } else if constexpr (IS_SIGNED<T>) {
        return b == -1 ? T(0) : T(a % b);
    } else {
        return T(a % b);
    }
}
template <class T>
DEVICE T div_euclid(T a, T b) {
    T whole = quotient(a, b);
    if constexpr (IS_FLOAT<T>) whole = libm::trunc(whole);
    if (remainder(a, b) < T(0)) return b > T(0) ? difference(whole, T(1)) : op::sum(whole, T(1));
    return whole;
}
template <class T>
DEVICE T rem_euclid(T a, T b) {
    T rest = remainder(a, b);
    return rest < T(0) ? op::sum(rest, abs(b)) : rest;
}

// ---- Comparisons. Arrays and tuples go by their first parts that are not equal.

enum class Ordering { Less, Equal, Greater, Unordered };

template <class T>
DEVICE Ordering order(const T& a, const T& b) {
    return a < b    ? Ordering::Less
           : a == b ? Ordering::Equal
           : a > b  ? Ordering::Greater
                    : Ordering::Unordered;
}
template <class T, u32 N>
DEVICE Ordering order(const Array<T, N>& a, const Array<T, N>& b);
template <u32... I, class... T>
DEVICE Ordering order(const Fields<Indices<I...>, T...>& a, const Fields<Indices<I...>, T...>& b) {
    Ordering first = Ordering::Equal;
    (void)(... && ((first = order(field<I>(a), field<I>(b))) == Ordering::Equal));
    return first;
}
template <class T, u32 N>
DEVICE Ordering order(const Array<T, N>& a, const Array<T, N>& b) {
    Ordering first = Ordering::Equal;
    for (u32 i = 0; i < N && first == Ordering::Equal; i++) first = order(a.at[i], b.at[i]);
    return first;
}

template <class T>
constexpr bool IS_SCALAR = IS_FLOAT<T> || !__is_class(T);

template <class T>
DEVICE bool is_equal(const T& a, const T& b) {
    return equals(a, b);
}
template <class T>
DEVICE bool is_unequal(const T& a, const T& b) {
    return !equals(a, b);
}
template <class T>
DEVICE bool is_less(const T& a, const T& b) {
    if constexpr (IS_SCALAR<T>) {
        return a < b;
    } else {
        return order(a, b) == Ordering::Less;
    }
}
template <class T>
DEVICE bool is_at_most(const T& a, const T& b) {
    if constexpr (IS_SCALAR<T>) {
        return a <= b;
    } else {
        return order(a, b) <= Ordering::Equal;
    }
}
template <class T>
DEVICE bool is_greater(const T& a, const T& b) {
    return is_less(b, a);
}
template <class T>
DEVICE bool is_at_least(const T& a, const T& b) {
    return is_at_most(b, a);
}

}  // namespace op
