use super::disorder::are_all_pairs;
use super::prelude::*;
use super::ranking::{FloatsDown, LowByte, Ranking, Wide, Words, picked};

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let shapes = &[Shape::Uniform, Shape::Few, Shape::Timestamps];
    registry
        .family("merge_pairs/key=u32", Clause::MergeStable, pairs::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 33, 9001]).numbers("percent", &[50]))
        .ordinary(lens(SOME).shapes(shapes).numbers("percent", &[0, 3, 50, 100]))
        .ordinary(lens(SOME).numbers("percent", &[50]).offsets(&[1]))
        .medium(lens(MANY).shapes(shapes).numbers("percent", &[0, 3, 50]));
    registry
        .family("merge_pairs/order=by_less", Clause::MergeStable, pairs::<B, LowByte>)
        .ordinary(lens(SOME).numbers("percent", &[70]))
        .medium(lens(MANY).numbers("percent", &[70]));
    registry
        .family("merge_pairs/key=i32x80", Clause::WideItems, pairs::<B, Wide>)
        .ordinary(lens(&[101]).shapes(&[Shape::Few]).numbers("percent", &[50]))
        .medium(lens(&[20_011]).shapes(&[Shape::Ties]).numbers("percent", &[50]));
    registry
        .family("merge/key=f32", Clause::MergeStable, |dev, cx| {
            let (keys, middle) = halves::<FloatsDown>(cx);
            let (first, second) = (cx.hold(&keys[..middle])?, cx.hold(&keys[middle..])?);
            let merged = dev.merge(first.slice(), second.slice(), FloatsDown::order())?;
            same("the keys", &merged.to_vec()?, &picked(&keys, &FloatsDown::ranked(&keys)))
        })
        .ordinary(lens(SOME).shapes(&[Shape::Special]).numbers("percent", &[50]))
        .medium(lens(MANY).shapes(&[Shape::Special]).numbers("percent", &[50]));
    registry
        .family("merge/unsorted", Clause::Unsorted, unsorted)
        .ordinary(tiles(64, 600))
        .ordinary(lens(&[9001]))
        .medium(large_tiles())
        .medium(lens(MANY));
    registry
        .family("merge_pairs/nearly_sorted", Clause::Unsorted, nearly_sorted)
        .ordinary(lens(&[601, 3001, 20_011]))
        .medium(lens(MANY));
}

/// Two sorted inputs end to end, and where the second starts.
fn halves<R: Ranking>(cx: &Context) -> (Vec<R::Key>, usize) {
    let (keys, middle) = (cx.items(), cx.len * cx.number as usize / 100);
    let halves = [&keys[..middle], &keys[middle..]];
    (halves.map(|half| picked(half, &R::ranked(half))).concat(), middle)
}

fn pairs<B: Backend, R: Ranking>(dev: &B, cx: &Context) -> Check {
    let (keys, middle) = halves::<R>(cx);
    let (first, second) = (cx.hold(&keys[..middle])?, cx.hold(&keys[middle..])?);
    let first = (first.slice(), Counting::new(0, middle));
    let second = (second.slice(), Counting::new(middle as u32, cx.len - middle));
    let (mut merged, mut values) = (cx.places(cx.len)?, cx.places(cx.len)?);
    let count =
        dev.merge_pairs_into(first, second, R::order(), merged.slice_mut(), values.slice_mut())?;
    equal("the count", count, cx.len)?;
    let expected = R::ranked(&keys);
    values.holds("the values", &expected)?;
    merged.holds("the keys", &picked(&keys, &expected))
}

/// The order divides by zero if it is shown anything but a real key.
fn unsorted<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut keys = cx.tagged();
    let (first, second) = (cx.hold(&keys[..cx.len / 3])?, cx.hold(&keys[cx.len / 3..])?);
    let mut merged = dev.merge(first.slice(), second.slice(), ByKey(vetted(cx.tag)))?.to_vec()?;
    keys.sort_unstable();
    merged.sort_unstable();
    same("the keys, in order", &merged, &keys)
}

/// A few keys are out of place, so the path breaks inside a tile, between two, or not at all.
fn nearly_sorted<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut keys, middle) = (cx.items::<u32>(), cx.len / 2);
    keys[..middle].sort_unstable();
    keys[middle..].sort_unstable();
    for (key, draw) in keys.iter_mut().zip(cx.below(1 << 32)) {
        if draw % 100 == 0 {
            *key = draw.reverse_bits();
        }
    }
    let held = dev.upload(&keys)?;
    let side = |start, end| (held.slice(start..end), Counting::new(start, end - start));
    let (merged, from) = dev.merge_pairs(side(0, middle), side(middle, cx.len), Ascending)?;
    are_all_pairs(&keys, &merged.to_vec()?, &from.to_vec()?)
}
