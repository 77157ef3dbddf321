//! `f16` and `bf16`, which compute through `f32`.

use upsweep_gpu::Gpu;
use upsweep_spec::half::{bf16, f16};
use upsweep_spec::prelude::*;
use upsweep_spec::{Reference, Result};

use crate::floats::edges;
use crate::{Results, Test, agree, pairs};

pub(crate) const TESTS: &[Test] = &[
    ("f16", |gpu| operations!(gpu, f16)),
    ("bf16", |gpu| operations!(gpu, bf16)),
    ("half_conversions", conversions),
    ("half_primitives", primitives),
];

macro_rules! operations {
    ($gpu:ident, $ty:ident) => {{
        let function = func!(|[a, b]: [$ty; 2]| Results(
            [
                a + b,
                a - b,
                a * b - $ty::ONE,
                a / b,
                a % b,
                -a,
                a.abs().sqrt(),
                a.mul_add(b, -1 as $ty),
                a.div_euclid(b),
                a.rem_euclid(b),
                a.powi(-2),
                a.min(b),
                a.max(b),
                a.clamp($ty::from_f32(-1.5), 2.5 as $ty),
                a.copysign(b),
                a.signum(),
                a.fract(),
                a as f16 as bf16 as $ty,
                a as i32 as $ty,
                $ty::from_bits(a.to_bits() >> 1),
            ],
            [a as u8 as u16, a as i16 as u16, a as u16, (a.to_f32() * 3.0) as u16],
            [a < b, a == b, [a, b] >= [b, a], a.is_finite(), a.is_infinite(), a.is_sign_negative()],
        ));
        let plain = |[a, b]: [$ty; 2]| {
            let (x, y, round) = (a.to_f32(), b.to_f32(), $ty::from_f32);
            let numbers = || [a, b].into_iter().filter(|x| !x.is_nan());
            let step = if x % y < 0.0 { y.signum() } else { 0.0 };
            Results(
                [
                    a + b,
                    a - b,
                    a * b - $ty::ONE,
                    a / b,
                    a % b,
                    -a,
                    round(x.abs().sqrt()),
                    round(x.mul_add(y, -1.0)),
                    round((a / b).to_f32().trunc() - step),
                    round(x.rem_euclid(y)),
                    $ty::ONE / (a * a),
                    numbers().min_by($ty::total_cmp).unwrap_or(a),
                    numbers().max_by($ty::total_cmp).unwrap_or(a),
                    round(x.clamp(-1.5, 2.5)),
                    a.copysign(b),
                    round(x.signum()),
                    round(x.fract()),
                    round(bf16::from_f32(f16::from_f32(x).to_f32()).to_f32()),
                    round(x as i32 as f32),
                    $ty::from_bits(a.to_bits() >> 1),
                ],
                [x as u8 as u16, x as i16 as u16, x as u16, (x * 3.0) as u16],
                [
                    a < b,
                    a == b,
                    [a, b] >= [b, a],
                    a.is_finite(),
                    a.is_infinite(),
                    a.is_sign_negative(),
                ],
            )
        };
        let mut edges: Vec<_> = edges().into_iter().map($ty::from_f64).collect();
        edges.extend([$ty::MAX, $ty::MIN_POSITIVE_SUBNORMAL, $ty::ONE + $ty::EPSILON]);
        agree($gpu, &pairs(&edges), (function, plain));
    }};
}
use operations;

/// At every exponent: ties to either side, their neighbours, and a carry into the exponent.
fn conversions(gpu: &Gpu) {
    let ties = [0, 0x1000, 0x3000, 0x8000, 0x1_8000, 0x20_0000, 0x40_0000, 0x7f_f000, 0x7f_8000];
    let around = |bits: u32| [bits.wrapping_sub(1), bits, bits + 1, bits | 1 << 31];
    let bits = (0..=255).flat_map(|exponent| ties.map(|tie| exponent << 23 | tie)).flat_map(around);
    let function = both!(|x: f32| [f16::from_f32(x).to_f32(), bf16::from_f32(x).to_f32()]);
    agree(gpu, &bits.map(f32::from_bits).collect::<Vec<_>>(), function);
}

fn primitives(gpu: &Gpu) {
    fn run(dev: &impl Backend) -> Result<()> {
        let values = dev.upload(&[1.5, -4.0, 0.25].map(bf16::from_f32))?;
        let (sum, least) = dev.reduce((&values, &values), (bf16::ZERO, bf16::NAN), (Add, Min))?;
        assert_eq!([sum, least].map(bf16::to_f32), [-2.25, -4.0]);
        Ok(())
    }
    run(&Reference::new()).unwrap();
    run(gpu).unwrap();
}
