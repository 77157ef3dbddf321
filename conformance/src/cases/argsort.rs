use super::prelude::*;
use super::ranking::{FloatsDown, Ranking, Words};

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("argsort/key=u32", Clause::Argsort, ranks::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 257]))
        .ordinary(lens(SOME).shapes(&[Shape::Few]).offsets(&[0, 1]))
        .medium(lens(MANY).shapes(&[Shape::Uniform, Shape::Zipf]));
    registry
        .family("argsort/key=f32", Clause::Argsort, ranks::<B, FloatsDown>)
        .ordinary(lens(&[257]).shapes(&[Shape::Special]))
        .medium(lens(MANY).shapes(&[Shape::Special]));
    registry
        .family("argsort/sink=mapped", Clause::Sinks, |dev, cx| {
            let keys = cx.items();
            let expected = Vec::from_iter(Words::ranked(&keys).iter().map(|at| at + 7));
            let (keys, shifted) = (dev.upload(&keys)?, func!(|at: u32| at + 7));
            cx.fills(&expected, &|output| dev.argsort_into(&keys, Ascending, output.after(shifted)))
        })
        .ordinary(lens(&[0, 257]))
        .medium(lens(MANY));
    registry
        .family("argsort/key=starts_with_nothing", Clause::Argsort, |dev, cx| {
            let keys = cx.items();
            let (nothing, held) = (Constant::new((), cx.len), dev.upload(&keys)?);
            let rank =
                |output: &mut DeviceVec<u32>| dev.argsort_into((nothing, &held), Ascending, output);
            cx.fills(&Words::ranked(&keys), &rank)
        })
        .ordinary(lens(&[33, 1001]));
    registry.family("argsort/narrow_positions", Clause::Errors, narrow_positions).ordinary(once());
}

fn ranks<B: Backend, R: Ranking>(dev: &B, cx: &Context) -> Check {
    let keys = cx.items();
    let (held, mut output) = (cx.hold(&keys)?, cx.places::<u32>(cx.len)?);
    equal("the count", dev.argsort_into(held.slice(), R::order(), output.slice_mut())?, cx.len)?;
    output.holds("the positions", &R::ranked(&keys))?;
    held.holds("the keys", &keys)
}

fn narrow_positions<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut positions = dev.zeros::<u8>(0)?;
    let mut rank = |len| dev.argsort_into(Counting::new(0u32, len), Descending, &mut positions);
    refused("257 positions as bytes", rank(257), Error::TooLong { len: 257, limit: 256 })?;
    rank(256)?;
    same("the positions", &positions.to_vec()?, &Vec::from_iter((0..=255).rev()))
}
