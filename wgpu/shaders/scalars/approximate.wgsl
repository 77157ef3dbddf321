// The approximate methods of a float, from the five functions of builtin.wgsl or series.wgsl. WGSL
// defines no result for an infinity or a NaN, so those are picked out by their bits.

// ---- Series, for arguments below a half. A longer float takes more terms.

fn exp_m1_series_T(x: F) -> F {
    var sum = F(0.0);
    for (var power = FRACTION_BITS / 4u + 4u; power > 0u; power--) {
        sum = (1.0 + sum) * x / F(power);
    }
    return sum;
}

// This is 1 + x / 3 + x * x / 5, and so on.
fn odd_reciprocal_series_T(x: F) -> F {
    var sum = F(0.0);
    for (var term = FRACTION_BITS / 4u + 4u; term > 0u; term--) {
        sum = sum * x + 1.0 / F(2u * term - 1u);
    }
    return sum;
}

fn ln_1p_series_T(x: F) -> F {
    let ratio = x / (2.0 + x);
    return 2.0 * ratio * odd_reciprocal_series_T(ratio * ratio);
}

// ---- Exponentials and logarithms

fn exp_T(a: T) -> T { return bits_T(exp_value_T(value_T(a))); }

// Near zero, adding or taking one would lose the digits of these two.
fn exp_m1_value_T(x: F) -> F {
    return select(exp_value_T(x) - 1.0, exp_m1_series_T(x), abs(x) < 0.5);
}
fn exp_m1_T(a: T) -> T { return copysign_T(bits_T(exp_m1_value_T(value_T(a))), a); }
fn ln_1p_T(a: T) -> T {
    let x = value_T(a);
    let logarithm = select(ln_value_T(1.0 + x), ln_1p_series_T(x), abs_T(a) < half_T());
    return with_logarithm_limits_T(bits_T(1.0 + x), logarithm);
}

// The logarithm of `a`, which is right as it is only if `a` is finite and above zero.
fn with_logarithm_limits_T(a: T, logarithm: F) -> T {
    if is_zero_T(a) {
        return negate_T(infinity_T());
    }
    return select(select(nan_T(), a, a == infinity_T()), bits_T(logarithm), a < infinity_T());
}

fn ln_T(a: T) -> T { return with_logarithm_limits_T(a, ln_value_T(value_T(a))); }
fn log2_T(a: T) -> T { return with_logarithm_limits_T(a, ln_value_T(value_T(a)) / LN_2); }
fn log10_T(a: T) -> T { return with_logarithm_limits_T(a, ln_value_T(value_T(a)) / LN_10); }

// ---- Hyperbolic functions

fn sinh_T(a: T) -> T {
    let x = value_T(abs_T(a));
    return copysign_T(bits_T((exp_m1_value_T(x) - exp_m1_value_T(-x)) / 2.0), a);
}
fn cosh_T(a: T) -> T { return bits_T((exp_value_T(value_T(a)) + exp_value_T(-value_T(a))) / 2.0); }
fn tanh_T(a: T) -> T {
    let less_one = exp_m1_value_T(-2.0 * value_T(abs_T(a)));
    return copysign_T(bits_T(less_one / (less_one + 2.0)), a);
}

// ---- Powers and roots

// The magnitude of `a` to a power that is neither zero nor a NaN.
fn magnitude_to_power_T(a: T, power: F) -> T {
    if is_zero_T(a) || is_infinite_T(a) {
        return select(T(0), infinity_T(), is_zero_T(a) == (power < 0.0));
    }
    return bits_T(exp_value_T(power * ln_value_T(value_T(abs_T(a)))));
}

fn powf_T(a: T, b: T) -> T {
    if is_zero_T(b) || a == one_T() || (abs_T(a) == one_T() && is_infinite_T(b)) {
        return one_T();
    }
    if is_nan_T(a) || is_nan_T(b) || (is_less_T(a, T(0)) && is_finite_T(a) && trunc_T(b) != b) {
        return nan_T();
    }
    let is_odd = abs_T(remainder_T(b, bits_T(2.0))) == one_T();
    return magnitude_to_power_T(a, value_T(b)) | select(T(0), a & sign_T(), is_odd);
}

fn cbrt_T(a: T) -> T {
    return select(copysign_T(magnitude_to_power_T(a, 1.0 / 3.0), a), a, is_nan_T(a));
}

// The lesser magnitude over the greater, which is one if they are equal.
fn ratio_T(a: T, b: T) -> F {
    let ratio = value_T(min(abs_T(a), abs_T(b))) / value_T(max(abs_T(a), abs_T(b)));
    return select(ratio, F(!is_zero_T(a)), abs_T(a) == abs_T(b));
}

// The ratio is at most one, so its square cannot overflow.
fn hypot_T(a: T, b: T) -> T {
    let ratio = ratio_T(a, b);
    let length = value_T(max(abs_T(a), abs_T(b))) * sqrt(1.0 + ratio * ratio);
    return select(bits_T(length), infinity_T(), is_infinite_T(a) || is_infinite_T(b));
}

// ---- Trigonometry

fn sin_T(a: T) -> T { return select(nan_T(), bits_T(sin_value_T(value_T(a))), is_finite_T(a)); }
fn cos_T(a: T) -> T { return select(nan_T(), bits_T(cos_value_T(value_T(a))), is_finite_T(a)); }
fn tan_T(a: T) -> T {
    let x = value_T(a);
    return select(nan_T(), bits_T(sin_value_T(x) / cos_value_T(x)), is_finite_T(a));
}

fn atan2_T(y: T, x: T) -> T {
    var angle = atan_value_T(ratio_T(x, y));
    angle = select(angle, PI / 2.0 - angle, abs_T(y) > abs_T(x));
    angle = select(angle, PI - angle, is_sign_negative_T(x));
    return select(copysign_T(bits_T(angle), y), nan_T(), is_nan_T(x) || is_nan_T(y));
}

// The other leg of a right triangle whose hypotenuse is one.
fn other_leg_T(a: T) -> T {
    let x = value_T(a);
    return select(bits_T(sqrt((1.0 - x) * (1.0 + x))), nan_T(), abs_T(a) > one_T());
}

fn atan_T(a: T) -> T { return atan2_T(a, one_T()); }
fn asin_T(a: T) -> T { return atan2_T(a, other_leg_T(a)); }
fn acos_T(a: T) -> T { return atan2_T(other_leg_T(a), a); }
