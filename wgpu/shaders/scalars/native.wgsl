// The basic operations on an integer of up to 64 bits, or a `bool`. It is held as its bits, with
// zeros above them, in a `T` of WIDTH bits.

// These are functions because naga cannot compute a 64-bit constant.
fn ones_T() -> T { return ~T(0) >> (WIDTH - BITS); }
fn sign_T() -> T { return T(SIGN_BITS) << (BITS - 1u); }
fn one_T() -> T { return T(1); }

fn is_equal_T(a: T, b: T) -> bool { return a == b; }

// NVIDIA's Vulkan compiler joins a comparison and the arithmetic around it into saturating and
// three-way operations, which it then gets wrong. So it is not shown what is compared.
fn is_less_T(a: T, b: T) -> bool { return is_plainly_less_T(a | T(opaque_zero()), b); }

// A loop of a fixed length is tested with this, so that it can be unrolled.
fn is_plainly_less_T(a: T, b: T) -> bool { return (a ^ sign_T()) < (b ^ sign_T()); }

// That compiler also leaves stray bits above the result of a 16-bit operation, such as a swap of
// bytes. An opaque mask keeps the work in 32 bits.
fn wrap_T(a: T) -> T { return a & (ones_T() | T(select(0u, opaque_zero(), BITS == 16u))); }

fn sum_T(a: T, b: T) -> T { return wrap_T(a + b); }
fn difference_T(a: T, b: T) -> T { return wrap_T(a - b); }
fn product_T(a: T, b: T) -> T { return wrap_T(a * b); }
fn unsigned_quotient_T(a: T, b: T) -> T {
    if WIDTH == 64u {
        return T(divide_64_bits(u64(a), u64(b)));
    }
    return T(u32(a) / u32(b));
}

fn shift_left_T(a: T, count: u32) -> T { return wrap_T(a << (count % BITS)); }
fn unsigned_shift_right_T(a: T, count: u32) -> T { return a >> (count % BITS); }

// Every cast between integers passes through 128 bits. The compiler drops the unused words.
fn widen_T(a: T) -> vec2<u64> {
    return vec2(u64(a ^ sign_T()) - u64(sign_T()), select(0lu, ~0lu, is_negative_T(a)));
}
fn narrow_T(a: vec2<u64>) -> T { return T(a.x) & ones_T(); }

// The built-in functions on bits take only 32 of them.
fn count_ones_T(a: T) -> u32 {
    return countOneBits(u32(a)) + countOneBits(u32(u64(a) >> 32u));
}
fn leading_zeros_T(a: T) -> u32 {
    let high = u32(u64(a) >> 32u);
    let zeros = select(countLeadingZeros(high), 32u + countLeadingZeros(u32(a)), high == 0u);
    return zeros - (64u - BITS);
}
fn reverse_bits_T(a: T) -> T {
    let reversed = (u64(reverseBits(u32(a))) << 32u) | u64(reverseBits(u32(u64(a) >> 32u)));
    return T(reversed >> (64u - BITS));
}
fn swap_bytes_T(a: T) -> T {
    var swapped = T(0);
    for (var bit = 0u; bit < BITS; bit += 8u) {
        swapped = (swapped << 8u) | ((a >> bit) & T(255u | opaque_zero()));
    }
    return swapped;
}
