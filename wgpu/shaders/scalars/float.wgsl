// The exact operations on a float of any width. A float is held as its bits, and these work on the
// bits, because WGSL lets a device flush subnormal numbers and assume that no NaN occurs.

fn sign_T() -> T { return T(1) << (BITS - 1u); }
fn magnitude_T() -> T { return sign_T() - T(1); }
fn infinity_T() -> T { return (magnitude_T() >> FRACTION_BITS) << FRACTION_BITS; }
fn nan_T() -> T { return infinity_T() | (T(1) << (FRACTION_BITS - 1u)); }
fn one_T() -> T { return (infinity_T() >> (FRACTION_BITS + 1u)) << FRACTION_BITS; }
fn half_T() -> T { return one_T() - (T(1) << FRACTION_BITS); }
fn bias_T() -> i32 { return i32(one_T() >> FRACTION_BITS); }

// The exponent of the lowest bit of a subnormal number.
fn least_exponent_T() -> i32 { return 1 - bias_T() - i32(FRACTION_BITS); }

fn to_bits_T(a: T) -> T { return a; }

fn abs_T(a: T) -> T { return a & magnitude_T(); }
fn negate_T(a: T) -> T { return a ^ sign_T(); }
fn copysign_T(a: T, b: T) -> T { return abs_T(a) | (b & sign_T()); }
fn signum_T(a: T) -> T { return select(copysign_T(one_T(), a), a, is_nan_T(a)); }
fn canonical_T(a: T) -> T { return select(a, nan_T(), is_nan_T(a)); }

fn is_zero_T(a: T) -> bool { return abs_T(a) == T(0); }
fn is_nan_T(a: T) -> bool { return abs_T(a) > infinity_T(); }
fn is_infinite_T(a: T) -> bool { return abs_T(a) == infinity_T(); }
fn is_finite_T(a: T) -> bool { return abs_T(a) < infinity_T(); }
fn is_sign_negative_T(a: T) -> bool { return (a & sign_T()) != T(0); }
fn is_sign_positive_T(a: T) -> bool { return !is_sign_negative_T(a); }

// ---- Comparisons

// Unsigned integers with these bits are in the order of the numbers. The zeros tie, and so do the
// NaNs, which come last.
fn ordered_bits_T(a: T) -> T {
    let ordered = select(sign_T() + abs_T(a), sign_T() - abs_T(a), is_sign_negative_T(a));
    return select(ordered, sign_T() | magnitude_T(), is_nan_T(a));
}

fn is_equal_T(a: T, b: T) -> bool { return (a == b && !is_nan_T(a)) || is_zero_T(a | b); }
fn is_less_T(a: T, b: T) -> bool { return ordered_bits_T(a) < ordered_bits_T(b) && !is_nan_T(b); }
fn is_at_most_T(a: T, b: T) -> bool {
    return ordered_bits_T(a) <= ordered_bits_T(b) && !is_nan_T(b);
}

// A NaN loses to any number, and -0.0 is less than +0.0.
fn least_T(a: T, b: T) -> T {
    return select(select(b, a, is_less_T(a, b) || is_nan_T(b)), a | b, is_zero_T(a | b));
}
fn greatest_T(a: T, b: T) -> T {
    return select(select(b, a, is_less_T(b, a) || is_nan_T(b)), a & b, is_zero_T(a | b));
}

// ---- Casts

fn parts_T(a: T) -> Parts {
    let biased = i32(greatest_u32(u32(abs_T(a) >> FRACTION_BITS), 1u)) - 1;
    let significand = u64(abs_T(a) - (T(biased) << FRACTION_BITS));
    let exponent = select(INFINITE_EXPONENT, biased + least_exponent_T(), is_finite_T(a));
    return Parts(is_nan_T(a), is_sign_negative_T(a), significand, exponent);
}

// This rounds to the nearest float, and breaks a tie towards the even one.
fn from_parts_T(parts: Parts) -> T {
    if parts.is_nan {
        return nan_T();
    }
    let sign = select(T(0), sign_T(), parts.is_negative);
    let number = normalised(parts, 0u);
    let exponent = max(number.exponent + i32(63u - FRACTION_BITS), least_exponent_T());
    let cut = u32(exponent - number.exponent);
    if parts.significand == 0lu || cut > 64u {
        return sign;
    }
    if exponent + i32(FRACTION_BITS) > bias_T() {
        return sign | infinity_T();
    }
    let kept = (number.significand >> 1u) >> (cut - 1u);
    let lost = number.significand << (64u - cut);
    let rounded = kept + u64((lost | (kept & 1lu)) > (1lu << 63u));
    // The leading bit of the significand adds one to the exponent, as does a carry from rounding.
    return sign | ((T(exponent - least_exponent_T()) << FRACTION_BITS) + T(rounded));
}

// ---- Rounding to an integer

// Rounds in the given direction, by adding to the magnitude and then dropping the fraction. A
// magnitude that is below one gives one if `small_goes_up`.
fn to_integer_T(a: T, direction: u32, small_goes_up: bool) -> T {
    if abs_T(a) < one_T() {
        return copysign_T(select(T(0), one_T(), small_goes_up), a);
    }
    let whole_bits = u32(i32(abs_T(a) >> FRACTION_BITS) - bias_T());
    if whole_bits >= FRACTION_BITS {
        return a;
    }
    let unit = T(1) << (FRACTION_BITS - whole_bits);
    var added = T(0);
    switch direction {
        case AWAY_FROM_ZERO { added = unit - T(1); }
        case NEAREST { added = unit >> 1u; }
        case NEAREST_EVEN { added = (unit >> 1u) - T((a & unit) == T(0)); }
        default {}
    }
    return (a + added) & ~(unit - T(1));
}

fn trunc_T(a: T) -> T { return to_integer_T(a, TOWARDS_ZERO, false); }
fn round_T(a: T) -> T { return to_integer_T(a, NEAREST, abs_T(a) >= half_T()); }
fn round_ties_even_T(a: T) -> T { return to_integer_T(a, NEAREST_EVEN, abs_T(a) > half_T()); }
fn floor_T(a: T) -> T {
    let outward = to_integer_T(a, AWAY_FROM_ZERO, !is_zero_T(a));
    return select(trunc_T(a), outward, is_sign_negative_T(a));
}
fn ceil_T(a: T) -> T { return negate_T(floor_T(negate_T(a))); }

// ---- Division

// This is long division of the significands, by as many bits at a time as a `u64` has room for.
fn remainder_T(a: T, b: T) -> T {
    if !is_finite_T(a) || is_nan_T(b) || is_zero_T(b) {
        return nan_T();
    }
    if abs_T(a) < abs_T(b) {
        return a;
    }
    var rest = parts_T(a);
    let modulus = parts_T(b);
    loop {
        let shift = min(rest.exponent - modulus.exponent, i32(63u - FRACTION_BITS));
        rest.significand = remainder_u64(rest.significand << u32(shift), modulus.significand);
        rest.exponent -= shift;
        if rest.exponent == modulus.exponent {
            break;
        }
    }
    return from_parts_T(rest);
}

// ---- These are as exact as the arithmetic that they use.

fn difference_T(a: T, b: T) -> T { return sum_T(a, negate_T(b)); }
fn recip_T(a: T) -> T { return quotient_T(one_T(), a); }
fn fract_T(a: T) -> T { return difference_T(a, trunc_T(a)); }
fn div_euclid_T(a: T, b: T) -> T {
    let whole = trunc_T(quotient_T(a, b));
    return select(whole, difference_T(whole, signum_T(b)), is_less_T(remainder_T(a, b), T(0)));
}
fn powi_T(a: T, exponent: u32) -> T {
    let power = pow_T(a, abs_i32(exponent));
    return select(power, recip_T(power), is_negative_i32(exponent));
}
