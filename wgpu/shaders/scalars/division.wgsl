// Division of 64-bit integers, without the operator. NVIDIA's Vulkan compiler gets the code around
// its own 64-bit division wrong, so that a loop whose bounds come from a quotient may never end.
//
// The method is from Rodeheffer, "Software Integer Division" (2008). It multiplies by a reciprocal,
// which a compiler computes beforehand if the divisor is a constant.

// The upper 64 bits of a product. It is made in pieces of 32 bits, so that no carry is lost.
fn high_product(a: u64, b: u64) -> u64 {
    let a_low = a & 0xfffffffflu;
    let b_low = b & 0xfffffffflu;
    let inner = (a >> 32u) * b_low + ((a_low * b_low) >> 32u);
    let outer = (b >> 32u) * a_low + (inner & 0xfffffffflu);
    return (a >> 32u) * (b >> 32u) + (inner >> 32u) + (outer >> 32u);
}

// A step of Newton's method, which doubles the right bits of a reciprocal and never overshoots.
fn refined_reciprocal(estimate: u64, b: u64) -> u64 {
    return estimate + high_product(estimate, (0lu - b) * estimate);
}

// This is under 2^64 / b, by less than 2. The first estimate, from the top 16 bits of `b`, has 14
// correct bits.
fn reciprocal(b: u64) -> u64 {
    let zeros = leading_zeros_u64(b);
    let top = u32((b << zeros) >> 48u);
    let estimate = (u64(0xffffffffu / (top + 1u)) << 47u) >> (63u - zeros);
    return refined_reciprocal(refined_reciprocal(refined_reciprocal(estimate, b), b), b);
}

// The divisor is not zero.
fn divide_64_bits(a: u64, b: u64) -> u64 {
    // Division by a power of two is a shift. A compiler does not find that in the multiplications
    // below, even if the divisor is a constant.
    if (b & (b - 1lu)) == 0lu {
        return a >> (63u - leading_zeros_u64(b));
    }
    // The product falls short of the quotient by at most 2.
    let whole = high_product(a, reciprocal(b));
    let rest = a - whole * b;
    return whole + u64(u32(!is_less_u64(rest, b)) + u32(!is_less_u64(rest >> 1u, b)));
}
