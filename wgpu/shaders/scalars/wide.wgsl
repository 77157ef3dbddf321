// The basic operations on a 128-bit integer, which is held as its low half and then its high half.

fn ones_T() -> T { return T(~0lu, ~0lu); }
fn sign_T() -> T { return T(0lu, u64(SIGN_BITS) << 63u); }
fn one_T() -> T { return T(1lu, 0lu); }

fn is_equal_T(a: T, b: T) -> bool { return a.x == b.x && a.y == b.y; }

// Carries come from the top bits. With comparisons in their place, NVIDIA's Vulkan compiler runs a
// loop over an empty range of these.
fn carry_T(a: u64, b: u64) -> u64 { return ((a & b) | ((a | b) & ~(a + b))) >> 63u; }
fn borrow_T(a: u64, b: u64) -> u64 { return ((~a & b) | ((~a | b) & (a - b))) >> 63u; }

fn is_less_T(a: T, b: T) -> bool {
    let is_high_less = u32(is_less_u64(a.y ^ sign_T().y, b.y ^ sign_T().y));
    let is_high_equal = u32((a.y | u64(opaque_zero())) == b.y);
    return (is_high_less | (is_high_equal & u32(is_less_u64(a.x, b.x)))) != opaque_zero();
}
fn is_plainly_less_T(a: T, b: T) -> bool { return is_less_T(a, b); }

fn sum_T(a: T, b: T) -> T { return T(a.x + b.x, a.y + b.y + carry_T(a.x, b.x)); }
fn difference_T(a: T, b: T) -> T { return T(a.x - b.x, a.y - b.y - borrow_T(a.x, b.x)); }

fn product_T(a: T, b: T) -> T {
    return T(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x);
}

// This is long division, from the highest bit that the quotient can have.
fn unsigned_quotient_T(a: T, b: T) -> T {
    var whole = T();
    var rest = a;
    for (var bit = i32(leading_zeros_T(b)) - i32(leading_zeros_T(a)); bit >= 0; bit--) {
        let part = shift_left_T(b, u32(bit));
        whole = shift_left_T(whole, 1u);
        if !is_less_U(rest, part) {
            rest = difference_T(rest, part);
            whole |= one_T();
        }
    }
    return whole;
}

// The bits that cross between the halves move in two steps, since a shift by 64 would be one by 0.
fn shift_left_T(a: T, count: u32) -> T {
    let by = count % 64u;
    let shifted = T(a.x << by, (a.y << by) | ((a.x >> 1u) >> (63u - by)));
    return select(shifted, T(0lu, shifted.x), (count & 64u) != 0u);
}
fn unsigned_shift_right_T(a: T, count: u32) -> T {
    let by = count % 64u;
    let shifted = T((a.x >> by) | ((a.y << 1u) << (63u - by)), a.y >> by);
    return select(shifted, T(shifted.y, 0lu), (count & 64u) != 0u);
}

fn widen_T(a: T) -> vec2<u64> { return a; }
fn narrow_T(a: vec2<u64>) -> T { return a; }

fn count_ones_T(a: T) -> u32 { return count_ones_u64(a.x) + count_ones_u64(a.y); }
fn leading_zeros_T(a: T) -> u32 {
    return select(leading_zeros_u64(a.y), 64u + leading_zeros_u64(a.x), a.y == 0lu);
}
fn reverse_bits_T(a: T) -> T { return T(reverse_bits_u64(a.y), reverse_bits_u64(a.x)); }
fn swap_bytes_T(a: T) -> T { return T(swap_bytes_u64(a.y), swap_bytes_u64(a.x)); }
