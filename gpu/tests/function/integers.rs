//! Every operation on integers, on each pair of edge values.

use upsweep_gpu::Gpu;
use upsweep_spec::{Error, func};

use crate::{Results, Test, agree, pairs, transform};

/// Values at and beside each place where some type wraps, or where a float must round.
const EDGES: [i128; 22] = [
    0,
    1,
    2,
    3,
    7,
    8,
    33,
    64,
    -1,
    -2,
    -7,
    0x7f,
    0x80,
    0x7fff,
    -0x8000,
    0x100_0001,
    0x7fff_ffff,
    0x8000_0000,
    0x1234_5678_9abc_def0,
    // Just over halfway between two f32s. By way of f64 it would round down.
    0x1000_0010_0000_0001,
    i64::MAX as i128,
    i64::MIN as i128,
];

macro_rules! tests {
    ($($ty:ident)*) => {
        pub(crate) const TESTS: &[Test] = &[
            ("captured_divisors", captured_divisors),
            $((stringify!($ty), |gpu| test!(gpu, $ty))),*
        ];
    };
}

macro_rules! test {
    ($gpu:ident, $ty:ident) => {{
        // Some of these exist in plain Rust only for one signedness, or panic there.
        let wrapping = |[a, b]: [$ty; 2]| {
            let (wide, by) = (a as i128, if b == 0 { 1 } else { b as i128 });
            let ceiling = if by > 0 { -(-wide).div_euclid(by) } else { -wide.div_euclid(-by) };
            let exact = [
                wide + b as i128,
                wide - b as i128,
                wide.wrapping_mul(b as i128),
                -wide,
                wide / by,
                wide % by,
                wide.div_euclid(by),
                wide.rem_euclid(by),
                ceiling,
                wide.abs(),
                wide.abs(),
                wide.signum(),
                a.wrapping_shl(b as u32) as i128,
                a.wrapping_shr(b as u32) as i128,
                a.wrapping_pow(b as u32) as i128,
                wide.max(b as i128).min(7),
                (wide > 0 && wide & (wide - 1) == 0) as i128,
                (if b == 0 { a == 0 } else { wide % by == 0 }) as i128,
            ];
            exact.map(|result| result as $ty as u64)
        };
        let wrapped = func!(|[a, b]: [$ty; 2]| {
            let by = if b == 0 { 1 } else { b };
            let narrow = [
                a + b,
                a - b,
                a * b,
                -a,
                a / by,
                a % by,
                a.div_euclid(by),
                a.rem_euclid(by),
                a.div_ceil(by),
                a.abs(),
                a.unsigned_abs() as $ty,
                a.signum(),
                a << b,
                a >> b,
                a.pow(b as u32),
                a.clamp(b, 7),
                a.is_power_of_two() as $ty,
                a.is_multiple_of(b) as $ty,
            ];
            let mut wide = [0; 18];
            for i in 0..wide.len() {
                wide[i] = narrow[i] as u64;
            }
            wide
        });
        let (function, closure) = both!(|[a, b]: [$ty; 2]| [
            (a & b) as u64,
            (a | b) as u64,
            (a ^ !b) as u64,
            a.min(b) as u64,
            $ty::max(a, b) as u64,
            a.abs_diff(b) as u64,
            a.saturating_add(b) as u64,
            a.saturating_sub(b) as u64,
            a.saturating_mul(b) as u64,
            a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b.wrapping_neg()) as u64,
            a.rotate_left(b as u32) as u64,
            a.rotate_right(b as u32) as u64,
            a.swap_bytes() as u64,
            a.reverse_bits() as u64,
            u64::from(a.count_ones()),
            u64::from(a.count_zeros()),
            u64::from(a.leading_zeros()),
            a.trailing_zeros().into(),
            (a == b) as u64 + 2 * (a != $ty::MIN) as u64,
            (a < b) as u64 + 2 * (a <= b) as u64,
            (a > b) as u64 + 2 * (a >= b) as u64,
        ]);
        let (casts, plain_casts) = both!(|a: $ty| [
            a as u8 as u64,
            a as i8 as u64,
            a as u16 as u64,
            a as i16 as u64,
            a as u32 as u64,
            a as i32 as u64,
            a as i64 as u64,
            (a as f32).to_bits() as u64,
            (a as f64).to_bits(),
        ]);
        let all = func!(|x: [$ty; 2]| Results(wrapped(x), function(x), casts(x[0])));
        let plain = |x: [$ty; 2]| Results(wrapping(x), closure(x), plain_casts(x[0]));
        agree($gpu, &pairs(&EDGES.map(|edge| edge as $ty)), (all, plain));
    }};
}

tests!(u8 i8 u16 i16 u32 i32 u64 i64);

/// A kernel multiplies in place of dividing by these, in the function itself and in one that it calls.
fn captured_divisors(gpu: &Gpu) {
    let edges = EDGES.map(|edge| edge as u64);
    for long in edges.into_iter().chain([10, 2_000_000, (1 << 32) + 1, (1 << 63) + 1]) {
        let short = long as u32;
        let by_short = func!(|x: u32| [x / short, x % short, short]);
        let function = func!(|x: u64| {
            let [quotient, remainder, itself] = by_short(x as u32);
            [x / long, x % long, quotient as u64, remainder as u64, itself as u64]
        });
        if short == 0 {
            assert_eq!(transform(gpu, &edges, function).unwrap_err(), Error::DivisionByZero);
            continue;
        }
        let plain = |x: u64| {
            let (low, short) = (u64::from(x as u32), u64::from(short));
            [x / long, x % long, low / short, low % short, short]
        };
        // A quotient is most easily wrong on either side of the last multiple.
        let last = [u64::MAX - u64::MAX % long, u64::from(u32::MAX - u32::MAX % short)];
        let beside = [long, last[0], last[1]].into_iter().flat_map(|x| [x - 1, x]);
        agree(gpu, &Vec::from_iter(edges.into_iter().chain(beside)), (function, plain));
    }
}
