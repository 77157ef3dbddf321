//! `u128` and `i128`. The methods of one are in methods.rs, and its sorts in the sort's folder.

use upsweep_spec::half::{bf16, f16};

use super::function::agrees;
use super::methods::as_in_rust;
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let distributions = &[Distribution::Uniform, Distribution::Special, Distribution::LogUniform];
    let mut family = |name, clause, body| {
        registry
            .family(name, clause, body)
            .ordinary(lens(&[1001]).data(distributions))
            .medium(lens(&[300_007]).data(distributions));
    };
    family("function/integers/item=i128", Clause::Integers, arithmetic);
    family("function/casts/item=i128", Clause::Floats, casts);
    family("reduce/op=add_min_max/item=i128", Clause::Accumulator, totals);
    family("histogram_even/sample=i128", Clause::Histogram, even_bins);
    registry.family("function/halves/item=i128", Clause::Floats, halves).ordinary(once());
}

fn arithmetic<B: Backend>(dev: &B, cx: &Context) -> Check {
    const LARGE: u128 = u128::MAX / 3 * 2;
    // The byte puts the wide capture where the arguments of a kernel do not align it.
    let (byte, salt) = (cx.tag as u8, (7u8, [-(1i128 << 100) + i128::from(cx.tag); 2]));
    as_in_rust!(dev, cx, |[a, b]: [i128; 2]| {
        let (c, d) = (a as u128, (b as u128 >> (a as u32 % 128)).max(1));
        let kind = match c {
            0 => 0,
            1..0x1_0000_0000_0000_0000 => 1,
            LARGE.. => 2,
            _ => 3,
        };
        [
            a.wrapping_add(b) ^ byte as i128,
            a.wrapping_sub(salt.1[b as usize % 2]),
            a.wrapping_mul(b),
            a.wrapping_neg(),
            a.wrapping_div(d as i128),
            a.wrapping_rem(d as i128),
            (c / d) as i128,
            (c % d) as i128,
            a.wrapping_shl(b as u32),
            a.wrapping_shr(b as u32),
            !a & b | i128::MIN,
            a.min(b),
            c.max(d) as i128,
            c.saturating_mul(d) as i128,
            a as i8 as i128 + b as u64 as i128 + kind,
        ]
    })
}

/// The shift gives integers of every length, and the last two casts reach past both limits.
fn casts<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[a, b]: [i128; 2]| {
        let (a, single, double) = (a >> (b & 127), f32::from_bits(b as u32), b as f64 * 2.5);
        [
            (a as f32).to_bits() as i128,
            (a as u128 as f32).to_bits() as i128,
            (a as f64).to_bits() as i128,
            (a as u128 as f64).to_bits() as i128,
            (a as f64 * 0.3) as i128,
            single as i128,
            single as u128 as i128,
            double as i128,
            double as u128 as i128,
        ]
    })
}

/// The first two are just past a tie between two `bf16`s, by a bit that an `f64` has no room for.
fn halves<B: Backend>(dev: &B, _: &Context) -> Check {
    let function = func!(|n: i128| [(n as bf16) as i128, (n as f16) as i128]);
    let found =
        dev.transform(&dev.upload(&[(257 << 100) + 1, -(257 << 100) - 1, 2051])?, function)?;
    let expected = [[258 << 100, i128::MAX], [-258 << 100, i128::MIN], [2048, 2052]];
    same("the rounded numbers", &found.to_vec()?, &expected)
}

/// The count passes 2^64, and the tuple has padding after its first field.
fn totals<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, first) = (cx.items::<i128>(), u128::from(u64::MAX) - 5);
    let stored = cx.guarded(&items)?;
    let sources = (
        Constant::new(1u8, cx.len),
        stored.slice(),
        stored.slice(),
        Counting::new(first, cx.len),
        Constant::new(-1i128 << 70, cx.len),
        Constant::new([first, 1], cx.len),
    );
    let found =
        dev.reduce(sources, (0, 7, i128::MAX, 0, 0, [0; 2]), (Add, Add, Min, Max, Add, Add))?;
    let expected = (
        cx.len as u8,
        items.iter().fold(7, |sum, &item| i128::wrapping_add(sum, item)),
        items.iter().copied().min().unwrap_or(i128::MAX),
        (first..).take(cx.len).last().unwrap_or(0),
        -(cx.len as i128) << 70,
        [first * cx.len as u128, cx.len as u128],
    );
    equal("the totals", found, expected)
}

/// The low half of every outlier is that of some sample in the range.
fn even_bins<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (low, width) = (-5i128 << 90, 1i128 << 64);
    let samples = Vec::from_iter(cx.items::<i128>().into_iter().map(|item| low + (item >> 62)));
    let mut expected = [0; 3];
    for sample in samples.iter().filter(|sample| (low..low + width).contains(sample)) {
        expected[((sample - low) * 3 / width) as usize] += 1;
    }
    let samples = cx.guarded(&samples)?;
    let counts = dev.histogram_even(samples.slice(), low..=low + width - 1, 3)?;
    same("the counts", &counts.to_vec()?, &expected)?;
    let too_wide = dev.histogram_even(samples.slice(), low..=low + width, 3);
    equal("the refusal of a wider range", matches!(too_wide, Err(Error::BadBins { .. })), true)
}
