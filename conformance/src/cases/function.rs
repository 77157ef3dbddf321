//! The meaning of `func!`, where C++ and hardware would each do something else. Each function
//! works out many things at once, so that it costs one kernel.

use upsweep_spec::Func;
use upsweep_spec::func::Body;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, clause, body| {
        let grid = |len| lens(&[len]).shapes(&[Shape::Uniform, Shape::Special, Shape::Normal]);
        registry.family(name, clause, body).ordinary(grid(1001)).medium(grid(300_007));
    };
    family("function/integers/item=i32", Clause::Integers, words);
    family("function/integers/item=narrow_and_wide", Clause::Integers, other_widths);
    family("function/floats/item=f32", Clause::Floats, singles);
    family("function/floats/item=f64", Clause::Floats, doubles);
    family("function/casts", Clause::Floats, casts);
    family("function/control", Clause::Control, control);
    registry.family("function/faults", Clause::Errors, faults).ordinary(once());
}

fn agrees<B: Backend, T: Element, R: Element>(
    dev: &B,
    cx: &Context,
    function: Func<(T,), R, impl Body<(T,), R>>,
    model: &dyn Fn(T) -> R,
) -> Check {
    let (items, mut output) = (cx.items::<T>(), cx.places(cx.len)?);
    dev.transform_into(cx.hold(&items)?.slice(), function, output.slice_mut())?;
    output.holds_computed("the output", &Vec::from_iter(items.into_iter().map(model)))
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

macro_rules! floats {
    ($($name:ident $ty:ident)*) => {$(
        fn $name<B: Backend>(dev: &B, cx: &Context) -> Check {
            let function = func!(|x: [$ty; 3]| {
                let (a, b, c) = (x[0], x[1], x[2]);
                [a + b, a - b, a * b + c, a / b, a % b, a.sqrt(), a.mul_add(b, c), a.min(b), a.max(b)]
            });
            agrees(dev, cx, function, &|[a, b, c]| {
                let numbers = || [a, b].into_iter().filter(|x| !x.is_nan());
                let least = numbers().min_by($ty::total_cmp).unwrap_or(a);
                let greatest = numbers().max_by($ty::total_cmp).unwrap_or(a);
                [a + b, a - b, a * b + c, a / b, a % b, a.sqrt(), a.mul_add(b, c), least, greatest]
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
