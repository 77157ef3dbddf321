//! The methods and comparisons that a function can use. Each function works out many of them at
//! once, so that it costs one kernel.

use upsweep_spec::half::{bf16, f16};

use super::function::agrees;
use super::prelude::*;

/// Checks a function against a closure of the same text, where Rust and `func!` mean the same.
macro_rules! as_in_rust {
    ($dev:ident, $cx:ident, $($closure:tt)*) => {
        agrees($dev, $cx, func!($($closure)*), &$($closure)*)
    };
}

pub(super) use as_in_rust;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, clause, body| {
        let distributions = &[
            Distribution::Uniform,
            Distribution::Special,
            Distribution::Normal,
            Distribution::Ties,
        ];
        registry.family(name, clause, body).ordinary(lens(&[1001]).data(distributions));
    };
    family("function/methods/item=i16", Clause::Integers, shorts);
    family("function/methods/item=i64", Clause::Integers, longs);
    family("function/methods/item=i128", Clause::Integers, widest);
    family("function/methods/signed", Clause::Integers, signed);
    family("function/methods/unsigned", Clause::Integers, unsigned);
    family("function/methods/bytes", Clause::Integers, bytes);
    family("function/methods/division", Clause::Integers, divisions);
    family("function/methods/idioms", Clause::Integers, idioms);
    family("function/methods/item=f64", Clause::Floats, doubles);
    family("function/methods/halves", Clause::Floats, halves);
    family("function/comparisons", Clause::Floats, comparisons);
}

macro_rules! integers {
    ($($name:ident $ty:ident)*) => {$(
        fn $name<B: Backend>(dev: &B, cx: &Context) -> Check {
            as_in_rust!(dev, cx, |[a, b]: [$ty; 2]| [
                a.signum(),
                a.clamp(-9, 1000),
                a.rotate_left(b as u32),
                a.rotate_right(b as u32),
                a.count_ones() as $ty,
                a.count_zeros() as $ty,
                a.leading_zeros() as $ty,
                a.trailing_zeros() as $ty,
                a.unsigned_abs().is_power_of_two() as $ty,
                a.swap_bytes(),
                a.reverse_bits(),
                a.abs_diff(b) as $ty,
                a.saturating_add(b),
                a.saturating_sub(b),
                a.saturating_mul(b),
                (a % 8).pow(b as u32 % 5),
            ])
        }
    )*};
}
integers!(shorts i16 longs i64 widest i128);

fn signed<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [i16; 2]| [
        a.leading_ones() as i16,
        a.trailing_ones() as i16,
        a.is_positive() as i16 + 2 * a.is_negative() as i16,
        (a.cast_unsigned() / 3).cast_signed(),
        a.cast_unsigned().wrapping_add_signed(b) as i16,
        a.overflowing_add(b).0,
        a.overflowing_sub(b).0,
        a.overflowing_add(b).1 as i16 + 2 * a.overflowing_sub(b).1 as i16,
        a.saturating_neg(),
        a.saturating_abs(),
        a.midpoint(b),
        a.unbounded_shl(b as u32 % 20),
        a.unbounded_shr(b as u32 % 20),
        a.wrapping_div_euclid(b | 1),
        a.wrapping_rem_euclid(b | 1),
        a.to_be() ^ b.to_le(),
        i16::from_be(a) ^ i16::from_le(b),
    ])
}

/// The shifts give numbers of every length.
fn unsigned<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [u64; 2]| {
        let (word, byte, wide) =
            (a >> (b % 64), a as u8, ((a as u128) << 64 | b as u128) >> (b % 128));
        let power = 10u64.pow(b as u32 % 19) + a % 3;
        [
            (word | 1).ilog2() as u64,
            (wide | 1).ilog2() as u64,
            power.max(2).wrapping_sub(1).ilog10() as u64,
            byte.max(1).ilog10() as u64,
            (wide | 1).ilog10() as u64,
            word.isqrt(),
            byte.isqrt() as u64,
            wide.isqrt() as u64,
            (word >> 1).next_power_of_two(),
            (word >> 1).next_multiple_of(b % 100 + 1),
            a.midpoint(b),
            a.unbounded_shr(b as u32 % 70),
            a.overflowing_add(b).1 as u64 + 2 * a.overflowing_sub(b).1 as u64,
        ]
    })
}

fn bytes<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[word, other]: [[u8; 4]; 2]| {
        let [high, low] = i16::from_le_bytes([word[0], other[3]]).to_be_bytes();
        [
            u32::from_be_bytes(word).to_le_bytes(),
            (i32::from_le_bytes(word) >> 3).to_be_bytes(),
            (u32::from_ne_bytes(word) / 3).to_ne_bytes(),
            f32::from_be_bytes(word).to_le_bytes(),
            f32::from_le_bytes(word).to_be_bytes(),
            f32::from_ne_bytes(other).to_ne_bytes(),
            [high, low, b"0123456789abcdef"[word[0] as usize % 16], (word < *b"\x80abc") as u8],
        ]
    })
}

/// The operands are widened, so that no quotient overflows.
fn divisions<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [i32; 2]| {
        let by = (b % 100) as i64 | 1;
        [
            (a as i64).div_euclid(by),
            (a as i64).rem_euclid(by),
            (a as u64).div_ceil(by.unsigned_abs()) as i64,
            (a as u32).is_multiple_of(b as u32 % 4) as i64,
        ]
    })
}

/// An optimiser turns each of these into one operation, which some driver has then got wrong.
fn idioms<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [u64; 2]| {
        let (short, mut sign) = (a as u16, a as i64);
        for _ in 0..5 {
            sign = sign.signum().rem_euclid(5);
        }
        [
            short.swap_bytes() as u64,
            short.rotate_left(8) as u64,
            (short.swap_bytes() == short) as u64,
            if a.wrapping_add(b) < a { u64::MAX } else { a.wrapping_add(b) },
            a.max(b) - a,
            (if a < b { -1 } else { (a != b) as i64 }) as u64,
            sign as u64,
        ]
    })
}

fn doubles<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [f64; 2]| [
        -a,
        a.abs(),
        a.copysign(b),
        a.signum(),
        a.clamp(-1.0, 2.0),
        a.div_euclid(b),
        a.rem_euclid(b),
        a.recip(),
        a.fract(),
        // Powers of two are exact, so the order of the multiplications does not show.
        2.0f64.powi(a.to_bits() as i32 % 30),
        f64::from_bits(a.to_bits() >> 2),
        a.is_nan() as u8 as f64,
        a.is_finite() as u8 as f64,
        a.is_infinite() as u8 as f64,
        a.is_sign_positive() as u8 as f64,
    ])
}

fn halves<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |bits: u16| [
        f16::from_bits(bits).to_f32(),
        bf16::from_bits(bits).to_f32(),
    ])
}

/// Arrays and tuples compare by their first unequal field. If that is a NaN, every ordering
/// comparison is false.
fn comparisons<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [[f32; 2]; 2]| {
        let (c, d) = ((a[0] > 0.0, b, a[1]), (b[0] > 0.0, [a[0]; 2], b[1]));
        [a == b, a < b, a <= b, a > b, a >= b, c != d, c < d, c <= d, c > d, c >= d]
    })
}
