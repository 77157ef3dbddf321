use super::orders::{Digits, FloatsDown, OrderModel, Wide, Words, in_each_direction, picked};
use super::prelude::*;

/// Long enough that sorting everything is not the obvious way.
const LONG: &[usize] = &[20_011];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let distributions = &[Distribution::Uniform, Distribution::Equal, Distribution::Timestamps];
    registry
        .family("top_k/key=u32", Clause::TopK, random::<B, Words>)
        .ordinary(lens(&[0, 33]).numbers("k", &[0]))
        .ordinary(lens(&[33, 513]).numbers("k", &[1]))
        .ordinary(lens(&[301]).numbers("k", &[301]))
        .ordinary(lens(LONG).data(distributions).numbers("k", &[1, 300]))
        .ordinary(lens(LONG).numbers("k", &[700]).offsets(&[1]))
        .medium(lens(MANY).data(distributions).numbers("k", &[1, 1000, 131_073]))
        .medium(lens(&[131_073]).data(distributions).numbers("k", &[33, 256]))
        .medium(lens(&[3_000_017]).numbers("k", &[2_250_012]))
        .medium(lens(MOST).numbers("k", &[100]));
    registry
        .family("top_k/key=f32", Clause::TopK, random::<B, FloatsDown>)
        .ordinary(lens(LONG).data(&[Distribution::Special]).numbers("k", &[50]))
        .medium(
            lens(MANY).data(&[Distribution::Special, Distribution::Normal]).numbers("k", &[50]),
        );
    registry
        .family("top_k/order=by_key", Clause::TopK, random::<B, Digits>)
        .medium(lens(MANY).numbers("k", &[300]));
    registry
        .family("top_k/order=direction", Clause::SortDirection, in_each_direction!(random))
        .medium(lens(&[20_011, 300_007]).numbers("k", &[300]));
    registry
        .family("top_k/key=i32x80", Clause::WideItems, random::<B, Wide>)
        .medium(lens(LONG).data(&[Distribution::Ties]).numbers("k", &[300]));
    registry
        .family("top_k/k_too_large", Clause::Errors, |dev, cx| {
            let expected = Error::TooFewKeys { k: 4, len: 3 };
            let (keys, mut top, mut at) =
                (cx.guarded(&[1, 2, 3])?, cx.output(4)?, cx.output::<u32>(4)?);
            let outcome =
                dev.top_k_into(keys.slice(), 4, Words::order(), top.slice_mut(), at.slice_mut());
            refused("the top 4 of 3", outcome, expected)
        })
        .ordinary(once());
}

fn random<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let (keys, k) = (cx.items(), cx.number as usize);
    let (mut top, mut positions) = (cx.output(k)?, cx.output::<u32>(k)?);
    let on_device = cx.guarded(&keys)?;
    let count =
        dev.top_k_into(on_device.slice(), k, R::order(), top.slice_mut(), positions.slice_mut())?;
    equal("the count", count, k)?;
    let expected = &R::argsort(&keys)[..k];
    positions.holds("the positions", expected)?;
    top.holds("the keys", &picked(&keys, expected))
}
