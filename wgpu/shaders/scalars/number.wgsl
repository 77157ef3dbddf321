// The operations that are the same for integers and for floats.

fn is_unequal_T(a: T, b: T) -> bool { return !is_equal_T(a, b); }
fn is_greater_T(a: T, b: T) -> bool { return is_less_T(b, a); }
fn is_at_least_T(a: T, b: T) -> bool { return is_at_most_T(b, a); }

fn compare_T(a: T, b: T) -> u32 {
    if is_equal_T(a, b) {
        return EQUAL;
    }
    return select(select(UNORDERED, GREATER, is_less_T(b, a)), LESS, is_less_T(a, b));
}

fn clamp_T(a: T, low: T, high: T) -> T {
    let raised = select(a, low, is_less_T(a, low));
    return select(raised, high, is_less_T(high, raised));
}

fn rem_euclid_T(a: T, b: T) -> T {
    let rest = remainder_T(a, b);
    return select(rest, sum_T(rest, abs_T(b)), is_less_T(rest, T()));
}

// This is exponentiation by squaring.
fn pow_T(a: T, exponent: u32) -> T {
    var power = one_T();
    var square = a;
    for (var rest = exponent; rest != 0u; rest >>= 1u) {
        if (rest & 1u) != 0u {
            power = product_T(power, square);
        }
        square = product_T(square, square);
    }
    return power;
}
