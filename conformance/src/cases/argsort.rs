use super::orders::{FloatsDown, OrderModel, Words};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("argsort/key=u32", Clause::Argsort, argsorts::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 257]))
        .ordinary(lens(SOME).data(&[Distribution::Few]).offsets(&[0, 1]))
        .medium(lens(MANY).data(&[Distribution::Uniform, Distribution::Zipf]));
    registry
        .family("argsort/key=f32", Clause::Argsort, argsorts::<B, FloatsDown>)
        .ordinary(lens(&[257]).data(&[Distribution::Special]))
        .medium(lens(MANY).data(&[Distribution::Special]));
    registry
        .family("argsort/sink=mapped", Clause::Sinks, |dev, cx| {
            let keys = cx.items();
            let expected = Vec::from_iter(Words::argsort(&keys).iter().map(|at| at + 7));
            let (keys, shifted) = (dev.upload(&keys)?, func!(|at: u32| at + 7));
            cx.fills(&expected, &|output| dev.argsort_into(&keys, Ascending, output.after(shifted)))
        })
        .ordinary(lens(&[0, 257]))
        .medium(lens(MANY));
    registry
        .family("argsort/key=starts_with_nothing", Clause::Argsort, |dev, cx| {
            let keys = cx.items();
            let (nothing, on_device) = (Constant::new((), cx.len), dev.upload(&keys)?);
            let argsort = |output: &mut DeviceVec<u32>| {
                dev.argsort_into((nothing, &on_device), Ascending, output)
            };
            cx.fills(&Words::argsort(&keys), &argsort)
        })
        .ordinary(lens(&[33, 1001]));
    registry.family("argsort/narrow_positions", Clause::Errors, narrow_positions).ordinary(once());
}

fn argsorts<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let keys = cx.items();
    let (on_device, mut output) = (cx.guarded(&keys)?, cx.output::<u32>(cx.len)?);
    equal(
        "the count",
        dev.argsort_into(on_device.slice(), R::order(), output.slice_mut())?,
        cx.len,
    )?;
    output.holds("the positions", &R::argsort(&keys))?;
    on_device.holds("the keys", &keys)
}

fn narrow_positions<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut positions = dev.zeros::<u8>(0)?;
    let mut argsort = |len| dev.argsort_into(Counting::new(0u32, len), Descending, &mut positions);
    refused("257 positions as bytes", argsort(257), Error::TooLong { len: 257, limit: 256 })?;
    argsort(256)?;
    same("the positions", &positions.to_vec()?, &Vec::from_iter((0..=255).rev()))
}
