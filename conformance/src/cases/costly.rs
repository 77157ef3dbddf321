//! Functions with long loops, which a backend may share out in a way of their own.

use upsweep_spec::Func;
use upsweep_spec::port::Body;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("transform/costly", Clause::Results, everywhere)
        .ordinary(lens(&[601]))
        .medium(lens(&[1, 100_003, 9_000_011]));
    registry
        .family("reduce/costly/item=f32", Clause::FloatSums, same_bits_under_a_long_bound)
        .medium(lens(&[1, 100_003, 9_000_011]));
}

/// The number of rounds is captured, so a backend cannot tell that they are few.
fn stir(rounds: u32) -> Func<(u32,), u32, impl Body<(u32,), u32>> {
    func!(|x: u32| {
        let mut x = x;
        for _ in 0..rounds {
            x = (x ^ (x >> 7)) * 0x9e37_79b1;
        }
        x
    })
}

fn stirred(items: &[u32]) -> Vec<u32> {
    let round = |x: u32| (x ^ (x >> 7)).wrapping_mul(0x9e37_79b1);
    Vec::from_iter(items.iter().map(|&x| round(round(x))))
}

/// In a source that is copied, reduced and scattered, and in the test of a selection.
fn everywhere<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, stir) = (cx.items::<u32>(), stir(2));
    let (input, expected) = (dev.upload(&items)?, stirred(&items));
    same("the copy", &dev.transform(&input, stir)?.to_vec()?, &expected)?;

    let sum = expected.iter().copied().fold(0, u32::wrapping_add);
    equal("the sum", dev.reduce(input.map(stir), 0, Add)?, sum)?;

    let mut target = dev.zeros(cx.len)?;
    dev.scatter(input.map(stir), Counting::new(0u32, cx.len), &mut target)?;
    same("the target", &target.to_vec()?, &expected)?;

    let kept = items.iter().zip(&expected).filter(|(_, stirred)| *stirred >> 31 == 1);
    let found = dev.select(&input, func!(|x: u32| stir(x) >> 31 == 1))?;
    same("the selection", &found.to_vec()?, &Vec::from_iter(kept.map(|(&item, _)| item)))
}

/// The sum of a short input is the same whether its bound is short or long.
fn same_bits_under_a_long_bound<B: Backend>(dev: &B, cx: &Context) -> Check {
    let stir = stir(2);
    let terms = |len| Counting::new(0u32, len).map(func!(|i: u32| stir(i) as f32));
    let count = dev.upload(&[cx.len])?;
    let bounded = dev.defer(|dev| dev.reduce(dev.take(terms(20_000_000), &count)?, 0.0, Add))?;
    same("the sum", &bounded.to_vec()?, &[dev.reduce(terms(cx.len), 0.0, Add)?])
}
