// A number of any type, taken apart. Casts that involve a float pass through this form, so that
// they round as Rust's do on every device.

// The magnitude is `significand` times two to the `exponent`. Where lower bits were cut off, the
// lowest one is set if any of them was, which is all that rounding needs to know.
struct Parts {
    is_nan: bool,
    is_negative: bool,
    significand: u64,
    exponent: i32,
}

// An infinity is a number that overflows every type, even after a product or a quotient.
const INFINITE_EXPONENT = 1i << 20u;

const TOWARDS_ZERO = 0u;
const AWAY_FROM_ZERO = 1u;
const NEAREST = 2u;
const NEAREST_EVEN = 3u;

fn is_infinite_parts(a: Parts) -> bool { return a.exponent > INFINITE_EXPONENT / 2; }

// Shifts right, and sets the lowest bit if any that was set is lost.
fn sticky_shift(bits: u64, count: u32) -> u64 {
    let kept = select(bits >> (count % 64u), 0lu, count >= 64u);
    return kept | u64((kept << (count % 64u)) != bits);
}

// The same number, with `spare` zeros above the highest bit of its significand.
fn normalised(a: Parts, spare: u32) -> Parts {
    let zeros = leading_zeros_u64(a.significand) % 64u;
    let significand = sticky_shift(a.significand << zeros, spare);
    return Parts(a.is_nan, a.is_negative, significand, a.exponent - i32(zeros) + i32(spare));
}

fn parts_of_wide(is_negative: bool, magnitude: vec2<u64>, exponent: i32) -> Parts {
    if magnitude.y == 0lu {
        return Parts(false, is_negative, magnitude.x, exponent);
    }
    let zeros = leading_zeros_u64(magnitude.y);
    let top = shift_left_u128(magnitude, zeros);
    return Parts(false, is_negative, top.y | u64(top.x != 0lu), exponent + 64 - i32(zeros));
}

fn product_of_parts(a: Parts, b: Parts) -> Parts {
    let magnitude = product_u128(vec2(a.significand, 0lu), vec2(b.significand, 0lu));
    var result = parts_of_wide(a.is_negative != b.is_negative, magnitude, a.exponent + b.exponent);
    let is_zero_times_infinity = result.significand == 0lu && is_infinite_parts(result);
    result.is_nan = a.is_nan || b.is_nan || is_zero_times_infinity;
    return result;
}

fn sum_of_parts(left: Parts, right: Parts) -> Parts {
    let a = normalised(left, 1u);
    let b = normalised(right, 1u);
    let subtracts = a.is_negative != b.is_negative;
    let are_infinite = is_infinite_parts(a) && is_infinite_parts(b);
    let is_nan = a.is_nan || b.is_nan || (subtracts && are_infinite);
    // The exponent of a zero means nothing.
    let a_exponent = select(a.exponent, b.exponent, a.significand == 0lu);
    let exponent = max(a_exponent, select(b.exponent, a_exponent, b.significand == 0lu));
    let x = sticky_shift(a.significand, u32(exponent - a.exponent));
    let y = sticky_shift(b.significand, u32(exponent - b.exponent));
    if !subtracts {
        return Parts(is_nan, a.is_negative, x + y, exponent);
    }
    let is_negative = x != y && select(a.is_negative, b.is_negative, x < y);
    return Parts(is_nan, is_negative, max(x, y) - min(x, y), exponent);
}
