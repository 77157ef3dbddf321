// The operations on an integer of any width, with Rust's meaning, from those of native.wgsl or
// wide.wgsl. The suffix `_U` names the unsigned type of the same width.

fn min_T() -> T { return sign_T(); }
fn max_T() -> T { return ones_T() ^ sign_T(); }

fn is_zero_T(a: T) -> bool { return is_equal_T(a, T()); }
fn is_negative_T(a: T) -> bool { return !is_zero_T(a & sign_T()); }
fn is_at_most_T(a: T, b: T) -> bool { return !is_less_T(b, a); }

// Unsigned integers with these bits are in the order of the numbers.
fn ordered_bits_T(a: T) -> T { return a ^ sign_T(); }

fn least_T(a: T, b: T) -> T { return select(a, b, is_less_T(b, a)); }
fn greatest_T(a: T, b: T) -> T { return select(a, b, is_less_T(a, b)); }

fn negate_T(a: T) -> T { return difference_T(T(), a); }
fn negate_if_T(a: T, condition: bool) -> T { return select(a, negate_T(a), condition); }
fn abs_T(a: T) -> T { return negate_if_T(a, is_negative_T(a)); }
fn unsigned_abs_T(a: T) -> T { return abs_T(a); }
fn abs_diff_T(a: T, b: T) -> T { return difference_T(greatest_T(a, b), least_T(a, b)); }

// NVIDIA's Vulkan compiler can fail on a choice among -1, 0 and 1 by comparisons.
fn signum_T(a: T) -> T {
    let is_nonzero = unsigned_shift_right_T(a | negate_T(a), BITS - 1u);
    return select(T(), ones_T(), is_negative_T(a)) | is_nonzero;
}

// ---- Division. A divisor has been through `divisor`, or is known not to be zero.

fn divisor_T(b: T) -> T {
    if is_zero_T(b) {
        raise(FAULT_DIVISION_BY_ZERO, 0lu, 0lu, 0lu);
        return one_T();
    }
    return b;
}

// Dividing the magnitudes makes MIN / -1 wrap, as it does in Rust.
fn quotient_T(a: T, b: T) -> T {
    return negate_if_T(unsigned_quotient_T(abs_T(a), abs_T(b)), is_negative_T(a ^ b));
}
fn remainder_T(a: T, b: T) -> T { return difference_T(a, product_T(quotient_T(a, b), b)); }
fn div_euclid_T(a: T, b: T) -> T {
    let whole = quotient_T(a, b);
    return select(whole, difference_T(whole, signum_T(b)), is_negative_T(remainder_T(a, b)));
}
fn div_ceil_T(a: T, b: T) -> T {
    let rest = remainder_T(a, b);
    let rounds_up = !is_zero_T(rest) && !is_negative_T(rest ^ b);
    return sum_T(quotient_T(a, b), select(T(), one_T(), rounds_up));
}
fn is_multiple_of_T(a: T, b: T) -> bool {
    let rest = remainder_T(a, select(b, one_T(), is_zero_T(b)));
    return is_zero_T(select(rest, a, is_zero_T(b)));
}

// ---- Saturation

// An overflow is read from the top bits. Comparing the sum with an operand would be shorter, but
// NVIDIA's Vulkan compiler turns that into a 64-bit saturating addition that always saturates.
fn has_top_bit_T(a: T) -> bool { return !is_zero_T(unsigned_shift_right_T(a, BITS - 1u)); }

fn saturating_add_T(a: T, b: T) -> T {
    let wrapped = sum_T(a, b);
    let carries = (a & b) | ((a | b) & ~wrapped);
    let overflows = select(carries, (a ^ wrapped) & (b ^ wrapped), SIGN_BITS != 0u);
    let limit = select(max_T(), min_T(), is_negative_T(b));
    return select(wrapped, limit, has_top_bit_T(overflows));
}
fn saturating_sub_T(a: T, b: T) -> T {
    let wrapped = difference_T(a, b);
    let borrows = (~a & b) | ((~a | b) & wrapped);
    let overflows = select(borrows, (a ^ b) & (a ^ wrapped), SIGN_BITS != 0u);
    let limit = select(min_T(), max_T(), is_negative_T(b));
    return select(wrapped, limit, has_top_bit_T(overflows));
}
fn saturating_mul_T(a: T, b: T) -> T {
    if is_zero_T(b) {
        return b;
    }
    let limit = select(max_T(), min_T(), is_negative_T(a ^ b));
    let most = unsigned_quotient_T(abs_T(limit), abs_T(b));
    return select(product_T(a, b), limit, is_less_U(most, abs_T(a)));
}

// ---- Bits

fn bit_and_T(a: T, b: T) -> T { return a & b; }
fn bit_or_T(a: T, b: T) -> T { return a | b; }
fn bit_xor_T(a: T, b: T) -> T { return a ^ b; }
fn bit_not_T(a: T) -> T { return a ^ ones_T(); }

fn shift_right_T(a: T, count: u32) -> T {
    let fill = select(T(), ones_T(), is_negative_T(a));
    return unsigned_shift_right_T(a ^ fill, count) ^ fill;
}
fn rotate_left_T(a: T, count: u32) -> T {
    return shift_left_T(a, count) | unsigned_shift_right_T(a, 0u - count);
}
fn rotate_right_T(a: T, count: u32) -> T { return rotate_left_T(a, 0u - count); }

fn count_zeros_T(a: T) -> u32 { return BITS - count_ones_T(a); }
fn trailing_zeros_T(a: T) -> u32 { return leading_zeros_T(reverse_bits_T(a)); }
fn is_power_of_two_T(a: T) -> bool { return !is_negative_T(a) && count_ones_T(a) == 1u; }

fn non_negative_T(index: T) -> T {
    if is_negative_T(index) {
        raise(FAULT_NEGATIVE_INDEX, widen_T(index).x, 0lu, 0lu);
    }
    return index;
}

// ---- Casts to and from floats

fn parts_T(a: T) -> Parts {
    return parts_of_wide(is_negative_T(a), widen_U(abs_T(a)), 0);
}

// The fraction is dropped, a number out of range saturates, and a NaN is zero.
fn from_parts_T(parts: Parts) -> T {
    let whole_bits = 64 - i32(leading_zeros_u64(parts.significand)) + parts.exponent;
    if parts.is_nan || parts.significand == 0lu || whole_bits <= 0 {
        return T();
    }
    if whole_bits > i32(BITS - SIGN_BITS) || (parts.is_negative && SIGN_BITS == 0u) {
        return select(max_T(), min_T(), parts.is_negative);
    }
    let whole = narrow_T(vec2(parts.significand >> u32(max(-parts.exponent, 0)), 0lu));
    return negate_if_T(shift_left_T(whole, u32(max(parts.exponent, 0))), parts.is_negative);
}
