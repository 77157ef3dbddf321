use super::prelude::*;
use super::ranking::{Digits, FloatsDown, Ranking, Wide, Words, picked};

/// Long enough that sorting everything is not the obvious way.
const LONG: &[usize] = &[20_011];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let shapes = &[Shape::Uniform, Shape::Equal, Shape::Timestamps];
    registry
        .family("top_k/key=u32", Clause::TopK, random::<B, Words>)
        .ordinary(lens(&[0, 33]).numbers("k", &[0]))
        .ordinary(lens(&[33]).numbers("k", &[1, 33]))
        .ordinary(lens(LONG).shapes(shapes).numbers("k", &[1, 700]))
        .ordinary(lens(LONG).numbers("k", &[40]).offsets(&[1]))
        .medium(lens(MANY).shapes(shapes).numbers("k", &[1, 1000, 16_000, 131_073]))
        .medium(lens(MOST).numbers("k", &[100]));
    registry
        .family("top_k/key=f32", Clause::TopK, random::<B, FloatsDown>)
        .ordinary(lens(LONG).shapes(&[Shape::Special]).numbers("k", &[50]))
        .medium(lens(MANY).shapes(&[Shape::Special, Shape::Normal]).numbers("k", &[50]));
    registry
        .family("top_k/order=by_key", Clause::TopK, random::<B, Digits>)
        .medium(lens(MANY).numbers("k", &[300]));
    registry
        .family("top_k/key=i32x80", Clause::WideItems, random::<B, Wide>)
        .medium(lens(LONG).shapes(&[Shape::Ties]).numbers("k", &[300]));
    registry
        .family("top_k/k_too_large", Clause::Errors, |dev, cx| {
            let expected = Error::TooFewKeys { k: 4, len: 3 };
            let (keys, mut top, mut at) =
                (cx.hold(&[1, 2, 3])?, cx.places(4)?, cx.places::<u32>(4)?);
            let outcome =
                dev.top_k_into(keys.slice(), 4, Words::order(), top.slice_mut(), at.slice_mut());
            refused("the top 4 of 3", outcome, expected)
        })
        .ordinary(once());
}

fn random<B: Backend, R: Ranking>(dev: &B, cx: &Context) -> Check {
    let (keys, k) = (cx.items(), cx.number as usize);
    let (mut top, mut positions) = (cx.places(k)?, cx.places::<u32>(k)?);
    let held = cx.hold(&keys)?;
    let count =
        dev.top_k_into(held.slice(), k, R::order(), top.slice_mut(), positions.slice_mut())?;
    equal("the count", count, k)?;
    let expected = &R::ranked(&keys)[..k];
    positions.holds("the positions", expected)?;
    top.holds("the keys", &picked(&keys, expected))
}
