//! Every operation on floats, on each pair of edge values.

use upsweep_gpu::Gpu;
use upsweep_spec::func;

use crate::{Results, Test, agree, pairs, transform};

pub(crate) const TESTS: &[Test] = &[
    ("f32", |gpu| exact!(gpu, f32)),
    ("f64", |gpu| exact!(gpu, f64)),
    ("f32_approximate", |gpu| approximate!(gpu, f32)),
    ("f64_approximate", |gpu| approximate!(gpu, f64)),
    ("sequences_with_nans", sequences_with_nans),
];

/// Each comes with both signs. Squaring 1 + 2^-13 or 1 + 2^-30 shows a fused multiply-add.
const MAGNITUDES: [f64; 16] = [
    0.0,
    5e-324,
    1e-45,
    0.1,
    0.499_999_970_197_677_6,
    1.0,
    1.0 + 1.0 / 8192.0,
    1.0 + 1.0 / 1_073_741_824.0,
    2.5,
    255.9,
    2_147_483_648.0,
    9_223_372_036_854_775_808.0,
    f32::MAX as f64,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

pub(crate) fn edges() -> Vec<f64> {
    MAGNITUDES.iter().flat_map(|&magnitude| [magnitude, -magnitude]).collect()
}

macro_rules! exact {
    ($gpu:ident, $ty:ident) => {{
        let (values, plain_values) = both!(|[a, b]: [$ty; 2]| [
            (a + b) as f64,
            (a - b) as f64,
            (a * b) as f64,
            (a / b) as f64,
            (a % b) as f64,
            (a * b - 1.0) as f64,
            a.mul_add(b, -1.0) as f64,
            a.div_euclid(b) as f64,
            a.rem_euclid(b) as f64,
            a.copysign(b) as f64,
            a.clamp(-1.0, 2.0) as f64,
            -a as f64,
            a.abs() as f64,
            a.signum() as f64,
            a.sqrt() as f64,
            a.recip() as f64,
            a.floor() as f64,
            a.ceil() as f64,
            a.round() as f64,
            a.round_ties_even() as f64,
            a.trunc() as f64,
            a.fract() as f64,
            a as f32 as f64,
            $ty::from_bits(a.to_bits() >> 1) as f64,
        ]);
        let (integers, plain_integers) = both!(|[a, b]: [$ty; 2]| [
            a as u8 as u64,
            a as i8 as u64,
            a as u16 as u64,
            a as i16 as u64,
            a as u32 as u64,
            a as i32 as u64,
            a as u64,
            a as i64 as u64,
            (a == b) as u64 + 2 * (a != b) as u64,
            (a < b) as u64 + 2 * (a <= b) as u64,
            (a > b) as u64 + 2 * (a >= b) as u64,
            a.is_nan() as u64 + 2 * a.is_finite() as u64 + 4 * a.is_infinite() as u64,
            a.is_sign_negative() as u64 + 2 * a.is_sign_positive() as u64,
        ]);
        // Rust leaves these open, and the laws of `func!` settle them.
        let settled = |[a, b]: [$ty; 2]| {
            let numbers = || [a, b].into_iter().filter(|x| !x.is_nan());
            let (least, greatest) =
                (numbers().min_by($ty::total_cmp), numbers().max_by($ty::total_cmp));
            let fifth = a * ((a * a) * (a * a));
            [least.unwrap_or(a), greatest.unwrap_or(a), fifth, 1.0 / fifth].map(f64::from)
        };
        let all = func!(|[a, b]: [$ty; 2]| Results(
            values([a, b]),
            integers([a, b]),
            [a.min(b) as f64, a.max(b) as f64, a.powi(5) as f64, a.powi(-5) as f64],
        ));
        let plain = |x| Results(plain_values(x), plain_integers(x), settled(x));
        let edges: Vec<_> = edges().into_iter().map(|edge| edge as $ty).collect();
        agree($gpu, &pairs(&edges), (all, plain));
    }};
}
use exact;

macro_rules! approximate {
    ($gpu:ident, $ty:ident) => {{
        let (function, closure) = both!(|[a, b]: [$ty; 2]| [
            a.exp(),
            a.exp2(),
            a.exp_m1(),
            a.ln(),
            a.log2(),
            a.log10(),
            a.ln_1p(),
            a.powf(b),
            a.cbrt(),
            a.hypot(b),
            a.sin(),
            a.cos(),
            a.tan(),
            a.asin(),
            a.acos(),
            a.atan(),
            a.atan2(b),
            a.sinh(),
            a.cosh(),
            a.tanh(),
        ]);
        let edges: Vec<_> = edges().into_iter().map(|edge| edge as $ty).collect();
        let inputs = pairs(&edges);
        let native = transform(&upsweep_spec::Reference::new(), &inputs, function).unwrap();
        let printed = transform($gpu, &inputs, function).unwrap();
        for (index, &input) in inputs.iter().enumerate() {
            for (method, expected) in closure(input).into_iter().enumerate() {
                for found in [native[index][method], printed[index][method]] {
                    let is_close = match expected.is_nan() {
                        true => found.is_nan(),
                        false => found.to_bits().abs_diff(expected.to_bits()) <= 16,
                    };
                    assert!(is_close, "method {method} of {input:?} is {found}, not {expected}");
                }
            }
        }
    }};
}
use approximate;

fn sequences_with_nans(gpu: &Gpu) {
    let function = both!(|[a, b]: [[f32; 2]; 2]| {
        let (c, d) = ((a[0] > 0.0, b, a[1]), (b[0] > 0.0, a, b[1]));
        [
            [a == b, a != b, a < b, a <= b, a > b, a >= b],
            [c == d, c != d, c < d, c <= d, c > d, c >= d],
        ]
    });
    agree(gpu, &pairs(&pairs(&[-0.0, 0.0, 1.0, f32::NAN])), function);
}
