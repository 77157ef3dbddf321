// Correctly rounded float arithmetic on integers. It is `f64` on a device that has none.

fn sum_T(a: T, b: T) -> T { return from_parts_T(sum_of_parts(parts_T(a), parts_T(b))); }
fn product_T(a: T, b: T) -> T { return from_parts_T(product_of_parts(parts_T(a), parts_T(b))); }
fn mul_add_T(a: T, b: T, c: T) -> T { return software_mul_add_T(a, b, c); }

// The product keeps 62 bits, so this rounds only once unless `T` is `f64`.
fn software_mul_add_T(a: T, b: T, c: T) -> T {
    return from_parts_T(sum_of_parts(product_of_parts(parts_T(a), parts_T(b)), parts_T(c)));
}

// This is long division, one bit at a time.
fn quotient_T(a: T, b: T) -> T {
    let sign = (a ^ b) & sign_T();
    if is_nan_T(a) || is_nan_T(b) || is_zero_T(a | b) || (is_infinite_T(a) && is_infinite_T(b)) {
        return nan_T();
    }
    if is_zero_T(b) {
        return sign | infinity_T();
    }
    let dividend = normalised(parts_T(a), 1u);
    let by = normalised(parts_T(b), 1u);
    var whole = 0lu;
    var rest = dividend.significand;
    for (var bit = 0u; bit < 58u; bit++) {
        let fits = rest >= by.significand;
        whole = (whole << 1u) | u64(fits);
        rest = (rest - select(0lu, by.significand, fits)) << 1u;
    }
    let exponent = dividend.exponent - by.exponent - 57;
    return from_parts_T(Parts(false, sign != T(0), whole | u64(rest != 0lu), exponent));
}

// The root gains one bit for each two bits of the significand.
fn sqrt_T(a: T) -> T {
    if is_zero_T(a) || a == infinity_T() {
        return a;
    }
    if is_nan_T(a) || is_sign_negative_T(a) {
        return nan_T();
    }
    let top = normalised(parts_T(a), 0u);
    var square = normalised(top, u32(top.exponent & 1));
    var root = 0lu;
    var rest = 0lu;
    for (var bit = 0u; bit < 58u; bit++) {
        rest = (rest << 2u) | (square.significand >> 62u);
        square.significand <<= 2u;
        let trial = (root << 2u) | 1lu;
        root = (root << 1u) | u64(rest >= trial);
        rest -= select(0lu, trial, rest >= trial);
    }
    return from_parts_T(Parts(false, false, root | u64(rest != 0lu), square.exponent / 2 - 26));
}
