// Exact sums of floats, in fixed point (Kulisch, "Computer Arithmetic and Validity"; Collange et
// al., "Numerical Reproducibility for the Parallel Reduction on Multi- and Many-Core
// Architectures"). Nothing is rounded until the end, so atomics may add in any order.
//
// A long accumulator is a row of limbs that spans every exponent. Limb `i` is a signed 64-bit
// integer in units of 2^(32 * i). So a limb has room for a mantissa at any of 32 shifts. In global
// memory a limb takes only 32 bits at a time, so that no addition need wait to learn of a carry.
#pragma once
#include "arithmetic.cuh"

constexpr u32 LIMB_STEP = 32;

// A float in fixed point, or a sum of such. `parts[i]` belongs to limb `first + i`.
template <class Float>
using LimbParts = Array<u64, sizeof(Float) / sizeof(u32)>;

template <class Float>
struct FloatFields {
    static constexpr u32 FRACTION_BITS = SAME<Float, f32> ? 23 : 52;
    static constexpr u32 BIAS = SAME<Float, f32> ? 127 : 1023;
    using Bits = Unsigned<sizeof(Float)>;
    static constexpr Bits SIGN = Bits(1) << (8 * sizeof(Float) - 1);
    Bits bits;

    DEVICE u32 exponent() const { return (bits & ~SIGN) >> FRACTION_BITS; }
    DEVICE Bits fraction() const { return bits % (Bits(1) << FRACTION_BITS); }
    DEVICE bool is_negative() const { return bits >= SIGN; }
    DEVICE bool is_finite() const { return exponent() != 2 * BIAS + 1; }
};

// Splits finite floats into parts. The unit of limb 0 is the least subnormal over 2^offset. The
// offset is odd and below LIMB_STEP, and is chosen so that most floats have the same first limb.
template <class Float>
struct FixedPoint {
    using Fields = FloatFields<Float>;
    // The least subnormal is 2^-LEAST_SHIFT.
    static constexpr u32 LEAST_SHIFT = Fields::BIAS + Fields::FRACTION_BITS - 1;
    u32 offset;

    // The offset that starts a mantissa of this exponent about `shift` bits into its limb.
    static DEVICE FixedPoint placing(u32 exponent, u32 shift) {
        return {(shift + 1 - exponent) % LIMB_STEP | 1};
    }

    DEVICE u32 first_limb(u32 exponent) const { return (exponent + offset - 1) / LIMB_STEP; }

    // The base-2 logarithm of a limb's unit.
    DEVICE i32 unit_exponent(u32 limb) const { return limb * LIMB_STEP - LEAST_SHIFT - offset; }

    DEVICE LimbParts<Float> parts(Fields item, u32 first_limb) const {
        if constexpr (SAME<Float, f32>) {
            // This takes far fewer integer instructions than shifts would. The scale may be out of
            // the range of an f32, so it comes as two equal factors.
            f32 factor = from_bits((2 * Fields::BIAS - unit_exponent(first_limb)) << 22);
            return {{u64(i64(from_bits(item.bits) * factor * factor))}};
        } else {
            u64 mantissa = item.fraction() | u64(item.exponent() != 0) << Fields::FRACTION_BITS;
            u32 shift = (max(item.exponent(), 1u) + offset - 1) % LIMB_STEP;
            u64 low = u32(mantissa) << shift;
            u64 high = mantissa >> (LIMB_STEP - shift);
            return {{item.is_negative() ? -low : low, item.is_negative() ? -high : high}};
        }
    }
};

// Adds a part to a limb in shared memory. It returns the carry into the limb after the next: -1, 0
// or 1. The halves are added apart, as in scatter/atomic.cuh.
DEVICE i32 add_to_shared_limb(u64& limb, u64 part) {
    u32* halves = reinterpret_cast<u32*>(&limb);
    u32 low = part;
    u32 high = u32(part >> 32) + (atomic_add(halves, low) > ~low);
    u32 old = atomic_add(halves + 1, high);
    bool overflows = i32((old ^ (old + high)) & (high ^ (old + high))) < 0;
    return !overflows ? 0 : i32(high) < 0 ? -1 : 1;
}

// `number * 2^exponent`. The power itself may be out of the range of an f64, so it takes steps.
DEVICE f64 times_power_of_two(f64 number, i32 exponent) {
    NO_UNROLL
    while (exponent != 0) {
        i32 step = exponent % 1000 != 0 ? exponent % 1000 : exponent < 0 ? -1000 : 1000;
        number *= from_bits(u64(step + FloatFields<f64>::BIAS) << FloatFields<f64>::FRACTION_BITS);
        exponent -= step;
    }
    return number;
}

// A long accumulator for each place, in global memory that starts as zeros. It takes up to
// 2^EXACT_LEN_BITS items.
template <class Float>
struct LongAccumulators {
    using Fields = FloatFields<Float>;
    using Parts = LimbParts<Float>;
    static constexpr u32 PARTS = sizeof(Parts) / sizeof(u64);
    // The last two take only carries.
    static constexpr u32 LIMBS = SAME<Float, f32> ? F32_LIMBS : F64_LIMBS;
    static_assert(LIMBS == (2 * Fields::BIAS + LIMB_STEP - 2) / LIMB_STEP + PARTS + 2);

    // The flags of a place. A NaN counts as both infinities.
    static constexpr u32 PLUS_INFINITY = 1, MINUS_INFINITY = 2;

    // The first limb of every place, then the second, and so on. Few of those arrays are in use,
    // and so they stay in the L2 cache.
    u64* limbs;
    u32* flags;
    FixedPoint<Float>* point;
    u64 places;

    DEVICE void add_non_finite(u32 place, Fields item) const {
        u32 sign = item.is_negative() ? MINUS_INFINITY : PLUS_INFINITY;
        u32 bits = item.fraction() != 0 ? PLUS_INFINITY | MINUS_INFINITY : sign;
        if ((load_relaxed(&flags[place]) & bits) != bits) atomic_or(&flags[place], bits);
    }

    // Each limb gets a digit from 1 to 2^32, and the one after them gets the signed rest. So the
    // least limb that a place has used is never zero, even if its items cancel out.
    DEVICE void add(u32 place, u32 first, const Parts& parts) const {
        i64 rest = 0;
        UNROLL
        for (u32 i = 0; i < PARTS; i++) {
            i64 low = rest + u32(parts.at[i]) - 1;
            add_to_limb(place, first + i, i64(u32(low)) + 1);
            rest = (i64(parts.at[i]) >> 32) + (low >> 32);
        }
        if (rest != 0) add_to_limb(place, first + PARTS, rest);
    }

    DEVICE void add_to_limb(u32 place, u32 limb, i64 digit) const {
        atomic_add(&limbs[limb * u32(places) + place], u64(digit));
    }

    // Returns whether anything was added to a place, and gives its sum.
    //
    // What each limb holds depends on timing, so this first carries the limbs into signed digits of
    // 32 bits, which the sum alone decides. It rounds those into an f64 from the least up, in units
    // of the latest, so that no partial sum overflows.
    DEVICE bool total(u32 place, f64& sum) const {
        bool any = flags[place] != 0;
        i32 latest = 0;
        i64 carry = 0;
        sum = 0;
        for (i32 i = 0; i < i32(LIMBS); i++) {
            i64 limb = limbs[i * places + place];
            any |= limb != 0;
            i32 digit = i32(limb + carry);
            carry = (limb + carry - digit) >> 32;
            if (digit == 0) continue;
            if (sum != 0) sum = times_power_of_two(sum, (latest - i) * i32(LIMB_STEP));
            sum += digit;
            latest = i;
        }
        sum = times_power_of_two(sum, point->unit_exponent(latest));

        u32 infinities = flags[place] & (PLUS_INFINITY | MINUS_INFINITY);
        if (infinities != 0) {
            f64 infinity = from_bits(u64(0x7ff) << FloatFields<f64>::FRACTION_BITS);
            sum = (infinities & PLUS_INFINITY ? infinity : 0) -
                  (infinities & MINUS_INFINITY ? infinity : 0);
        }
        return any;
    }
};
