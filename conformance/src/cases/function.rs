//! The semantics of `func!` where C++ or the hardware would differ from Rust. Each function
//! computes many results at once, so that it needs only one kernel.

use upsweep_spec::Func;
use upsweep_spec::half::{bf16, f16};
use upsweep_spec::port::Body;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, clause, body| {
        let params = |len| {
            lens(&[len]).data(&[Distribution::Uniform, Distribution::Special, Distribution::Normal])
        };
        registry.family(name, clause, body).ordinary(params(1001)).medium(params(300_007));
    };
    family("function/integers/item=i32", Clause::Integers, words);
    family("function/integers/item=narrow_and_wide", Clause::Integers, other_widths);
    family("function/integers/item=i16", Clause::Integers, negations);
    family("function/floats/item=f32", Clause::Floats, singles);
    family("function/floats/item=f64", Clause::Floats, doubles);
    family("function/casts", Clause::Floats, casts);
    family("function/nans", Clause::Nans, nans);
    family("function/control", Clause::Control, control);
    registry.family("function/quiet_nans", Clause::Nans, quiet_nans).ordinary(once());
    registry.family("function/halves", Clause::Floats, halves).ordinary(once());
    registry.family("function/faults", Clause::Errors, faults).ordinary(once());
}

pub(super) fn agrees<B: Backend, T: Element, R: Element>(
    dev: &B,
    cx: &Context,
    function: Func<(T,), R, impl Body<(T,), R>>,
    model: &dyn Fn(T) -> R,
) -> Check {
    agrees_within_bounds(dev, cx, function, &|item, _| model(item))
}

/// The model is shown what the device found, and can return that if it is near enough.
fn agrees_within_bounds<B: Backend, T: Element, R: Element>(
    dev: &B,
    cx: &Context,
    function: Func<(T,), R, impl Body<(T,), R>>,
    model: &dyn Fn(T, R) -> R,
) -> Check {
    let (items, mut output) = (cx.items::<T>(), cx.output(cx.len)?);
    dev.transform_into(cx.guarded(&items)?.slice(), function, output.slice_mut())?;
    let expected =
        items.into_iter().zip(output.slice().to_vec()?).map(|(item, found)| model(item, found));
    output.holds_computed("the output", &Vec::from_iter(expected))
}

fn words<B: Backend>(dev: &B, cx: &Context) -> Check {
    let function = func!(|pair: [i32; 2]| {
        let (a, b) = (pair[0], pair[1]);
        [
            a + b,
            a - b,
            a * b,
            -a,
            a / (b | 1),
            a % (b | 1),
            a << b,
            a >> b,
            !a ^ b,
            a.min(b),
            a.abs(),
        ]
    });
    agrees(dev, cx, function, &|[a, b]| {
        [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            a.wrapping_mul(b),
            a.wrapping_neg(),
            a.wrapping_div(b | 1),
            a.wrapping_rem(b | 1),
            a << (b & 31),
            a >> (b & 31),
            !a ^ b,
            a.min(b),
            a.wrapping_abs(),
        ]
    })
}

/// C++ would widen the narrow ones to `int` first.
fn other_widths<B: Backend>(dev: &B, cx: &Context) -> Check {
    let function = func!(|pair: [i64; 2]| {
        let (a, b) = (pair[0], pair[1]);
        [
            ((a as u8 + b as u8) / 2) as i64,
            (a as u16 * b as u16 >> 3) as i64,
            ((a >> 56) as i8 / (b as i8 | 1)) as i64,
            ((a as u8) << (b as u8)) as i64,
            ((a as i16) >> (b as u32)) as i64,
            (!(a as u8) > 100) as i64,
            a * b,
            a / (b | 1),
            a << b,
            (a as u64 % (b as u64 | 1)) as i64,
        ]
    });
    agrees(dev, cx, function, &|[a, b]| {
        [
            ((a as u8).wrapping_add(b as u8) / 2).into(),
            ((a as u16).wrapping_mul(b as u16) >> 3).into(),
            ((a >> 56) as i8).wrapping_div(b as i8 | 1).into(),
            ((a as u8) << (b & 7)).into(),
            ((a as i16) >> (b & 15)).into(),
            (!(a as u8) > 100).into(),
            a.wrapping_mul(b),
            a.wrapping_div(b | 1),
            a << (b & 63),
            (a as u64 % (b as u64 | 1)) as i64,
        ]
    })
}

/// Each way to spell a negation wraps at the least `i16`, also when the result is then widened.
fn negations<B: Backend>(dev: &B, cx: &Context) -> Check {
    let function = func!(|[a, b, c, d, e, f, g]: [i16; 7]| [
        -a as i64,
        (b * -1) as i64,
        (!c + 1) as i64,
        (d / -1) as i64,
        e.abs() as i64,
        (-f < 0) as i64,
        (0 - g as u16) as i16 as i64,
    ]);
    agrees(dev, cx, function, &|[a, b, c, d, e, f, g]| {
        let [a, b, c, d, f, g] = [a, b, c, d, f, g].map(i16::wrapping_neg);
        [a, b, c, d, e.wrapping_abs(), (f < 0).into(), g].map(i64::from)
    })
}

macro_rules! floats {
    ($($name:ident $ty:ident)*) => {$(
        fn $name<B: Backend>(dev: &B, cx: &Context) -> Check {
            let function = func!(|x: [$ty; 3]| {
                let (a, b, c) = (x[0], x[1], x[2]);
                [a + b, a - b, a * b + c, a / b, a % b, a.sqrt(), a.mul_add(b, c), a.min(b), a.max(b)]
            });
            agrees_within_bounds(dev, cx, function, &|[a, b, c], found| {
                let numbers = || [a, b].into_iter().filter(|x| !x.is_nan());
                let least = numbers().min_by($ty::total_cmp).unwrap_or(a);
                let greatest = numbers().max_by($ty::total_cmp).unwrap_or(a);
                // These are WGSL's bounds, in units in the last place of the greater of the result
                // and `term`. They hold only well within the range of normal numbers.
                let bounded = |at: usize, exact: $ty, units: $ty, term: $ty| {
                    let range = 4.0 * $ty::MIN_POSITIVE..0.25 / $ty::MIN_POSITIVE;
                    let is_usual = [a, b, c, exact, term].iter().all(|x| range.contains(&x.abs()));
                    let is_near = (found[at] - exact).abs() <= units * $ty::EPSILON * exact.abs().max(term.abs());
                    if dev.has_exact_floats() || (is_usual && !is_near) { exact } else { found[at] }
                };
                [
                    bounded(0, a + b, 1.0, a + b),
                    bounded(1, a - b, 1.0, a - b),
                    bounded(2, a * b + c, 2.0, a * b),
                    bounded(3, a / b, 3.0, a / b),
                    a % b,
                    bounded(5, a.sqrt(), 5.0, a.sqrt()),
                    bounded(6, a.mul_add(b, c), 2.0, a * b),
                    least,
                    greatest,
                ]
            })
        }
    )*};
}
floats!(singles f32 doubles f64);

/// Floats saturate and NaN is zero, where C++ leaves both undefined.
fn casts<B: Backend>(dev: &B, cx: &Context) -> Check {
    let scale = 300.0;
    let function = func!(|x: f64| {
        let (y, bits) = (x * scale, x as i64);
        [
            y as u8 as i64,
            y as i8 as i64,
            y as f32 as i16 as i64,
            y as f32 as u32 as i64,
            y as i32 as i64,
            y as u64 as i64,
            bits as f32 as i64,
            bits as u64 as f64 as i64,
            bits as i8 as u32 as i64,
        ]
    });
    agrees(dev, cx, function, &|x| {
        let (y, bits) = (x * scale, x as i64);
        [
            (y as u8).into(),
            (y as i8).into(),
            (y as f32 as i16).into(),
            (y as f32 as u32).into(),
            (y as i32).into(),
            y as u64 as i64,
            bits as f32 as i64,
            bits as u64 as f64 as i64,
            (bits as i8 as u32).into(),
        ]
    })
}

/// C's `pow` and `hypot` ignore a quiet NaN in these cases, but may not ignore a signalling one.
fn quiet_nans<B: Backend>(dev: &B, _: &Context) -> Check {
    let signalling = f32::from_bits(0x7f80_0123);
    let ignored = func!(|[nan, zero, infinity]: [f32; 3]| {
        [(-nan).powf(zero), (zero + 1.0).powf(-nan), nan.abs().hypot(infinity)]
    });
    let found = dev.transform(&dev.upload(&[[signalling, 0.0, f32::INFINITY]])?, ignored)?;
    same("the results", &found.to_vec()?, &[[1.0, 1.0, f32::INFINITY]])
}

/// Checks the bits of a NaN after each way in which a value can be passed on, including to a later
/// function.
fn nans<B: Backend>(dev: &B, cx: &Context) -> Check {
    let bits_of = func!(|x: f64| x.to_bits());
    let first = func!(|[a, b]: [f64; 2]| {
        let sum = a + b;
        let (mut total, mut chosen) = (a, 0.0);
        total *= b;
        let mut running = 1.0;
        running -= b;
        chosen = if chosen < 1.0 { a } else { sum };
        let seen = [
            sum.to_bits(),
            bits_of(a / b),
            1.0f64.copysign(a - b).to_bits(),
            (a * b).is_sign_negative() as u64,
            (a as f32).to_bits() as u64,
            (a as f16).to_bits() as u64,
            (a as bf16).to_bits() as u64,
        ];
        (seen, [sum, total, running, chosen, b])
    });
    let second = func!(|(seen, floats): ([u64; 7], [f64; 5])| {
        let mut all = [0u64; 12];
        for i in 0..12 {
            all[i] = if i < 7 { seen[i % 7] } else { floats[(i - 7) % 5].to_bits() };
        }
        all
    });
    let model = |[a, b]: [f64; 2]| {
        let computed = |x: f64| if x.is_nan() { 0x7ff8 << 48 } else { x.to_bits() };
        let cast = |nan: u64, bits: u64| if a.is_nan() { nan } else { bits };
        let sign = |x: f64| computed(x) & 1 << 63;
        [
            computed(a + b),
            computed(a / b),
            1.0f64.to_bits() | sign(a - b),
            sign(a * b) >> 63,
            cast(0x7fc0_0000, (a as f32).to_bits().into()),
            cast(0x7e00, nearest(a, |bits| f16::from_bits(bits).into(), 0x7c00)),
            cast(0x7fc0, nearest(a, |bits| bf16::from_bits(bits).into(), 0x7f80)),
            computed(a + b),
            computed(a * b),
            computed(1.0 - b),
            a.to_bits(),
            b.to_bits(),
        ]
    };
    let items = cx.items::<[f64; 2]>();
    let found = dev.transform(cx.guarded(&items)?.slice().map(first), second)?;
    same("the bits", &found.to_vec()?, &Vec::from_iter(items.into_iter().map(model)))
}

/// The bits of the half that is nearest to `x`, by a search of them all. A tie goes to the even
/// one.
fn nearest(x: f64, value: fn(u16) -> f64, infinity: u16) -> u64 {
    let mut below = 0;
    for bit in (0..15).rev().map(|shift| 1 << shift) {
        if below | bit < infinity && value(below | bit) <= x.abs() {
            below |= bit;
        }
    }
    // The step from the greatest number to infinity counts as the one before it.
    let lower = below.min(infinity - 2);
    let midpoint = value(below) + (value(lower + 1) - value(lower)) / 2.0;
    let rounds_up = x.abs() > midpoint || (x.abs() == midpoint && below % 2 == 1);
    u64::from(below + u16::from(rounds_up)) | u64::from(x.is_sign_negative()) << 15
}

/// Each value is just to one side of a tie between two halves, and `f32` would round it to the tie.
fn halves<B: Backend>(dev: &B, _: &Context) -> Check {
    let function = func!(|(x, n, [a, b, c]): (f64, i64, [f32; 3])| [
        (x as f16).to_f32(),
        (x as bf16).to_f32(),
        (n as bf16).to_f32(),
        (n as i32 as bf16).to_f32(),
        (n.unsigned_abs() as bf16).to_f32(),
        (a as f16).mul_add(b as f16, c as f16).to_f32(),
        (a as bf16).mul_add(b as bf16, c as bf16).to_f32(),
    ]);
    let (tiny, unit) = (2f32.powi(-24), (1 << 20) as f32);
    let doubles = dev.upload(&[2_049.000_000_1, 257.000_000_1, -2_050.999_999_9])?;
    let integers = dev.upload(&[(257 << 20) + 1, -(257 << 20) - 1, (259 << 20) - 1])?;
    let triples = dev.upload(&[[9.0, 229.0, tiny], [7.0, 37.0, -1e-30], [9.0, 29.0, 1e-30]])?;
    let expected = [
        [2050.0, 2048.0, 258.0 * unit, 258.0 * unit, 258.0 * unit, 2062.0, 2064.0],
        [257.0, 258.0, -258.0 * unit, -258.0 * unit, 258.0 * unit, 259.0, 258.0],
        [-2050.0, -2048.0, 258.0 * unit, 258.0 * unit, 258.0 * unit, 261.0, 262.0],
    ];
    let found = dev.transform((&doubles, &integers, &triples), function)?;
    same("the halves", &found.to_vec()?, &expected)
}

fn control<B: Backend>(dev: &B, cx: &Context) -> Check {
    let weights = [3, 1, cx.tag, 4];
    let function = func!(|x: u32| {
        let mut total = 0u32;
        for bit in 0..x % 40 {
            if bit == 32 {
                break;
            }
            total += (x >> bit & 1) * weights[bit as usize % 4];
        }
        // The divisions come only where the divisor is not zero.
        let low = x % 4;
        let large = low != 0 && x / low > 1000;
        let share = match low {
            0 => total,
            1 => return 7,
            _ => total / low,
        };
        if large { share } else { !share }
    });
    agrees(dev, cx, function, &|x| {
        let weight = |bit: u32| (x >> bit & 1) * weights[bit as usize % 4];
        let (total, low) = ((0..(x % 40).min(32)).map(weight).sum::<u32>(), x % 4);
        match (low, x.checked_div(low).is_some_and(|part| part > 1000)) {
            (1, _) => 7,
            (_, true) => total / low,
            (_, false) => !(total / low.max(1)),
        }
    })
}

fn faults<B: Backend>(dev: &B, _: &Context) -> Check {
    let run = |items: &[u32], divisor: u32| {
        let table = [10u32, 20, 30];
        let function = func!(|x: u32| table[x as usize / 2] % (x % 2) + x / divisor);
        dev.transform(&dev.upload(items)?, function)?.to_vec()
    };
    refused("a remainder by zero", run(&[1, 2], 1), Error::DivisionByZero)?;
    refused("a division by a captured zero", run(&[1, 3], 0), Error::DivisionByZero)?;
    refused(
        "an index past an array",
        run(&[1, 7], 1),
        Error::IndexOutOfRange { index: 3, len: 3 },
    )?;
    same("the output for no items", &run(&[], 0)?, &[])?;
    same("the output for sound items", &run(&[1, 5], 2)?, &[0, 2])
}
