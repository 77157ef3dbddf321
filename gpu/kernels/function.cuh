// The operations that a printed function can call, beside those of arithmetic.cuh. Only a program
// that has a function includes this.
#pragma once
#include "arithmetic.cuh"

namespace op {

// ---- Indices and arrays

DEVICE u64 position(const Faults& faults, u64 index, u64 len) {
    return faults.in_range(index, len) ? index : 0;
}

template <class T>
DEVICE T non_negative(const Faults& faults, T index) {
    if (index < 0) faults.raise(FAULT_NEGATIVE_INDEX, u64(i64(index)));
    return index;
}

template <class T, u32 N>
DEVICE void fill(Array<T, N>& array, const T& element) {
    for (u32 i = 0; i < N; i++) array.at[i] = element;
}

// ---- Integers and bools

template <class T>
DEVICE T bit_and(T a, T b) {
    return T(a & b);
}
template <class T>
DEVICE T bit_or(T a, T b) {
    return T(a | b);
}
template <class T>
DEVICE T bit_xor(T a, T b) {
    return T(a ^ b);
}
template <class T>
DEVICE T bit_not(T a) {
    return T(~a);
}
DEVICE bool bit_not(bool a) { return !a; }

// ---- Integers

// The bits of `a`, and zeros above them.
template <class T>
DEVICE Wrapping<T> word(T a) {
    return Unsigned<sizeof(T)>(a);
}
// How many of those zeros there are.
template <class T>
constexpr u32 SPARE = BITS<Wrapping<T>> - BITS<T>;

template <class T, class Count>
DEVICE T shift_left(T a, Count count) {
    return T(word(a) << u32(count) % BITS<T>);
}
template <class T, class Count>
DEVICE T shift_right(T a, Count count) {
    return T(a >> u32(count) % BITS<T>);
}
template <class T>
DEVICE T rotate_left(T a, u32 count) {
    return T(word(a) << count % BITS<T> | word(a) >> (0 - count) % BITS<T>);
}
template <class T>
DEVICE T rotate_right(T a, u32 count) {
    return rotate_left(a, 0 - count);
}

// The port counts in up to 64 bits, so a 128-bit integer goes by its halves.
template <class T>
DEVICE u32 count_ones(T a) {
    if constexpr (sizeof(T) == 16) {
        return ::count_ones(u64(a >> 64)) + ::count_ones(u64(a));
    } else {
        return ::count_ones(word(a));
    }
}
template <class T>
DEVICE u32 count_zeros(T a) {
    return BITS<T> - count_ones(a);
}
template <class T>
DEVICE u32 leading_zeros(T a) {
    if constexpr (sizeof(T) == 16) {
        return ::leading_zeros(u64(a >> 64)) + (u64(a >> 64) == 0 ? ::leading_zeros(u64(a)) : 0);
    } else {
        return ::leading_zeros(word(a)) - SPARE<T>;
    }
}
template <class T>
DEVICE u32 trailing_zeros(T a) {
    if constexpr (sizeof(T) == 16) {
        return ::trailing_zeros(u64(a)) + (u64(a) == 0 ? ::trailing_zeros(u64(a >> 64)) : 0);
    } else {
        return min(::trailing_zeros(word(a)), BITS<T>);
    }
}
template <class T>
DEVICE bool is_power_of_two(T a) {
    return a > 0 && count_ones(a) == 1;
}

template <class T>
DEVICE T swap_bytes(T a) {
    if constexpr (sizeof(T) >= 8) {
        using Half = Unsigned<sizeof(T) / 2>;
        Wrapping<T> high = swap_bytes(Half(a));
        return T(high << BITS<Half> | swap_bytes(Half(word(a) >> BITS<Half>)));
    } else {
        return T(::swap_bytes(word(a)) >> SPARE<T>);
    }
}
template <class T>
DEVICE T reverse_bits(T a) {
    using W = Wrapping<T>;
    // These are the patterns 0x0f0f.., 0x3333.. and 0x5555.., at any width.
    constexpr W NIBBLES = MAX<W> / 17, PAIRS = MAX<W> / 5, SINGLES = MAX<W> / 3;
    W bits = word(swap_bytes(a));
    bits = (bits & NIBBLES) << 4 | (bits >> 4 & NIBBLES);
    bits = (bits & PAIRS) << 2 | (bits >> 2 & PAIRS);
    return T((bits & SINGLES) << 1 | (bits >> 1 & SINGLES));
}

template <class T>
DEVICE Unsigned<sizeof(T)> abs_diff(T a, T b) {
    return a < b ? difference(b, a) : difference(a, b);
}
template <class T>
DEVICE Unsigned<sizeof(T)> unsigned_abs(T a) {
    return abs(a);
}
template <class T>
DEVICE bool is_multiple_of(T a, T b) {
    return b == 0 ? a == 0 : remainder(a, b) == 0;
}
template <class T>
DEVICE T div_ceil(T a, T b) {
    T rest = remainder(a, b);
    return T(quotient(a, b) + (rest != 0 && (rest > 0) == (b > 0)));
}

template <class T>
DEVICE T saturating_add(T a, T b) {
    T wrapped = op::sum(a, b);
    return b > 0 ? (wrapped < a ? MAX<T> : wrapped) : (wrapped > a ? MIN<T> : wrapped);
}
template <class T>
DEVICE T saturating_sub(T a, T b) {
    T wrapped = difference(a, b);
    return b > 0 ? (wrapped > a ? MIN<T> : wrapped) : (wrapped < a ? MAX<T> : wrapped);
}
template <class T>
DEVICE T saturating_mul(T a, T b) {
    if (b == 0) return 0;
    T limit = (a > 0) == (b > 0) ? MAX<T> : MIN<T>;
    return unsigned_abs(a) > unsigned_abs(limit) / unsigned_abs(b) ? limit : op::product(a, b);
}

// Exponentiation by squaring. `powi` uses it for floats too.
template <class T>
DEVICE T pow(T a, u32 exponent) {
    T power = T(1);
    for (; exponent != 0; exponent >>= 1) {
        if (exponent & 1) power = op::product(power, a);
        a = op::product(a, a);
    }
    return power;
}

// ---- Floats

using ::to_bits;
template <class T>
DEVICE T from_bits(Unsigned<sizeof(T)> bits) {
    return with_bits<T>(bits);
}

#define FROM_LIBM(name, c_name)          \
    template <class T, class... More>    \
    DEVICE T name(T a, More... more) {   \
        return libm::c_name(a, more...); \
    }
FROM_LIBM(sqrt, sqrt)
FROM_LIBM(floor, floor)
FROM_LIBM(ceil, ceil)
FROM_LIBM(round, round)
FROM_LIBM(round_ties_even, rint)
FROM_LIBM(trunc, trunc)
FROM_LIBM(exp, exp)
FROM_LIBM(exp2, exp2)
FROM_LIBM(exp_m1, expm1)
FROM_LIBM(ln, log)
FROM_LIBM(log2, log2)
FROM_LIBM(log10, log10)
FROM_LIBM(ln_1p, log1p)
FROM_LIBM(powf, pow)
FROM_LIBM(cbrt, cbrt)
FROM_LIBM(hypot, hypot)
FROM_LIBM(sin, sin)
FROM_LIBM(cos, cos)
FROM_LIBM(tan, tan)
FROM_LIBM(asin, asin)
FROM_LIBM(acos, acos)
FROM_LIBM(atan, atan)
FROM_LIBM(atan2, atan2)
FROM_LIBM(sinh, sinh)
FROM_LIBM(cosh, cosh)
FROM_LIBM(tanh, tanh)
#undef FROM_LIBM

// The sum of two doubles, rounded to odd. Knuth's two-sum finds what the addition rounded off.
DEVICE f64 sum_to_odd(f64 a, f64 b) {
    f64 nearest = a + b;
    f64 from_b = nearest - a;
    f64 lost = (a - (nearest - from_b)) + (b - from_b);
    if (lost == 0 || lost != lost) return nearest;
    bool went_outward = (lost < 0) != (nearest < 0);
    return ::from_bits((to_bits(nearest) - went_outward) | 1);
}
template <class T>
DEVICE T mul_add(T a, T b, T c) {
    if constexpr (IS_HALF<T>) {
        return cast<T>(sum_to_odd(f64(f32(a)) * f64(f32(b)), f32(c)));
    } else {
        return libm::fma(a, b, c);
    }
}

// A NaN becomes the quiet one with no sign and no payload. The choice is made on the bits, since a
// compiler may take any NaN for any other.
template <class T>
DEVICE T canonical(T a) {
    constexpr u32 FRACTION = SAME<T, f64> ? 52 : SAME<T, f32> ? 23 : SAME<T, f16> ? 10 : 7;
    using Bits = Unsigned<sizeof(T)>;
    constexpr Bits QUIET_NAN = MAX<Bits> >> FRACTION << (FRACTION - 1);
    return with_bits<T>(a != a ? QUIET_NAN : to_bits(a));
}

template <class T>
DEVICE T recip(T a) {
    return T(1) / a;
}
template <class T>
DEVICE T fract(T a) {
    return a - trunc(a);
}
template <class T>
DEVICE T powi(T a, i32 exponent) {
    T power = pow(a, unsigned_abs(exponent));
    return exponent < 0 ? recip(power) : power;
}

template <class T>
DEVICE bool is_nan(T a) {
    return a != a;
}
template <class T>
DEVICE bool is_finite(T a) {
    return a - a == T(0);
}
template <class T>
DEVICE bool is_infinite(T a) {
    return !is_finite(a) && !is_nan(a);
}
template <class T>
DEVICE bool is_sign_negative(T a) {
    return to_bits(a) >> (BITS<T> - 1);
}
template <class T>
DEVICE bool is_sign_positive(T a) {
    return !is_sign_negative(a);
}

}  // namespace op
