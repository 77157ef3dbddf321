// The functions from which approximate.wgsl makes the rest, for `f64`, for which WGSL has none.
// Each brings its argument near zero, and sums a Taylor series there.

// Testing the bits keeps a compiler from joining the parts of a constant again.
fn less_multiple_T(x: F, count: F, part: F) -> F {
    return value_T(canonical_T(bits_T(x - count * part)));
}

// The number times two to the `exponent`.
fn scaled_T(a: T, exponent: i32) -> T {
    var parts = parts_T(a);
    parts.exponent += exponent;
    return from_parts_T(parts);
}

fn exp_value_T(x: F) -> F {
    let held = value_T(clamp_T(bits_T(x), bits_T(-800.0), bits_T(800.0)));
    let twos = value_T(round_T(bits_T(held / LN_2)));
    let rest = less_multiple_T(less_multiple_T(held, twos, LN_2_HIGH), twos, LN_2_LOW);
    return value_T(scaled_T(bits_T(1.0 + exp_m1_series_T(rest)), i32(twos)));
}

fn exp2_T(a: T) -> T {
    let held = clamp_T(a, bits_T(-1100.0), bits_T(1100.0));
    let twos = value_T(round_T(held));
    return scaled_T(bits_T(1.0 + exp_m1_series_T((value_T(held) - twos) * LN_2)), i32(twos));
}

// The number is a power of two times a rest from 0.75 to 1.5.
fn ln_value_T(x: F) -> F {
    let top = normalised(parts_T(bits_T(x)), 0u);
    let twos = top.exponent + 63 + i32((top.significand >> 62u) & 1lu);
    return F(twos) * LN_2 + ln_1p_series_T(value_T(scaled_T(bits_T(x), -twos)) - 1.0);
}

// The sine of the angle plus some quarter turns.
fn turned_sine_T(x: F, added_quarters: u32) -> F {
    let quarters = round_T(bits_T(x / (PI / 2.0)));
    var rest = less_multiple_T(x, value_T(quarters), HALF_PI_HIGH);
    rest = less_multiple_T(rest, value_T(quarters), HALF_PI_MIDDLE);
    // Far from zero the rest is mostly rounding error, and must at least be small.
    rest = value_T(clamp_T(bits_T(rest - value_T(quarters) * HALF_PI_LOW), bits_T(-1.0), one_T()));
    let quadrant = u32(from_parts_i64(parts_T(quarters))) + added_quarters;
    let is_cosine = quadrant % 2u;
    var sum = F(1.0);
    for (var term = 9u; term > 0u; term--) {
        let power = 2u * term - is_cosine;
        sum = 1.0 - sum * rest * rest / F(power * (power + 1u));
    }
    sum *= select(rest, 1.0, is_cosine != 0u);
    return select(sum, -sum, (quadrant & 2u) != 0u);
}

fn sin_value_T(x: F) -> F { return turned_sine_T(x, 0u); }
fn cos_value_T(x: F) -> F { return turned_sine_T(x, 1u); }

// The tangent is at most one. Its angle is halved twice.
fn atan_value_T(x: F) -> F {
    let of_half = x / (1.0 + sqrt(1.0 + x * x));
    let of_quarter = of_half / (1.0 + sqrt(1.0 + of_half * of_half));
    return 4.0 * of_quarter * odd_reciprocal_series_T(-of_quarter * of_quarter);
}
