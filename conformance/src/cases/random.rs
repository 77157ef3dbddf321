use upsweep_spec::Reference;
use upsweep_spec::half::{bf16, f16};

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("random/bits", Clause::Random, bits)
        .ordinary(lens(&[0, 3001]))
        .medium(lens(&[300_007]));
    registry.family("random/halves", Clause::Random, halves).medium(lens(&[131_073]));
    registry
        .family("shuffled/enumerate", Clause::Random, shuffle)
        .ordinary(lens(&[0, 1, 2, 255, 256, 257, 3001]))
        .medium(lens(&[300_007]));
    registry
        .family("shuffled/past_32_bits", Clause::Lengths, |dev, _| {
            let sample =
                Counting::new(0u64, (1 << 39) + 5).shuffled(3).slice(1 << 38..).slice(..999);
            let expected = Reference::new().collect(sample)?.to_vec()?;
            equal("whether it reaches far", expected.iter().any(|&item| item >= 1 << 38), true)?;
            same("the sample", &dev.collect(sample)?.to_vec()?, &expected)
        })
        .medium(once());
}

/// SplitMix64 in its usual form, from a state that is the seed after one mixing.
fn split_mix(seed: u64) -> impl Iterator<Item = u64> {
    let mix = |bits: u64| {
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    let next = |state: &u64| Some(state.wrapping_add(0x9e37_79b9_7f4a_7c15));
    std::iter::successors(Some(mix(seed)), next).skip(1).map(mix)
}

fn expected<T>(cx: &Context, item: impl Fn(u64) -> T) -> Vec<T> {
    split_mix(cx.tag.into()).take(cx.len).map(item).collect()
}

fn random<T: Number>(cx: &Context) -> Random<T> {
    Random::new(cx.tag.into(), cx.len)
}

fn bits<B: Backend>(dev: &B, cx: &Context) -> Check {
    equal("the model's first number", split_mix(0).next(), Some(0xe220_a839_7b1d_cdaf))?;
    let (words, bytes, singles, doubles) =
        dev.collect((random::<u64>(cx), random::<i8>(cx), random::<f32>(cx), random::<f64>(cx)))?;
    same("the u64s", &words.to_vec()?, &expected(cx, |bits| bits))?;
    same("the i8s", &bytes.to_vec()?, &expected(cx, |bits| (bits >> 56) as i8))?;
    same(
        "the f32s",
        &singles.to_vec()?,
        &expected(cx, |bits| (bits >> 40) as f32 / 2f32.powi(24)),
    )?;
    same("the f64s", &doubles.to_vec()?, &expected(cx, |bits| (bits >> 11) as f64 / 2f64.powi(53)))
}

fn halves<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (halves, brains) = dev.collect((random::<f16>(cx), random::<bf16>(cx)))?;
    let fraction = |bits: u64, width: u32| (bits >> (64 - width)) as f32 / (1 << width) as f32;
    same("the f16s", &halves.to_vec()?, &expected(cx, |bits| f16::from_f32(fraction(bits, 11))))?;
    same("the bf16s", &brains.to_vec()?, &expected(cx, |bits| bf16::from_f32(fraction(bits, 8))))
}

/// A shuffle has each item once, in the order that the reference gives.
fn shuffle<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, seed) = (cx.items::<u32>(), cx.tag.into());
    let (positions, found) = dev.collect(cx.guarded(&items)?.slice().enumerate().shuffled(seed))?;
    let mut positions = positions.to_vec()?;
    same("the items", &found.to_vec()?, &Vec::from_iter(positions.iter().map(|&at| items[at])))?;
    let expected = Reference::new().collect(Counting::new(0, cx.len).shuffled(seed))?;
    same("the positions", &positions, &expected.to_vec()?)?;
    positions.sort_unstable();
    same("the positions, in order", &positions, &Vec::from_iter(0..cx.len))
}
