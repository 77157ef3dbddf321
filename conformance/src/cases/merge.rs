use super::invalid_orders::are_all_pairs;
use super::orders::{FloatsDown, LowByte, OrderModel, Wide, Words, in_each_direction, picked};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let distributions = &[Distribution::Uniform, Distribution::Few, Distribution::Timestamps];
    registry
        .family("merge_pairs/key=u32", Clause::MergeStable, pairs::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 33, 9001]).numbers("percent", &[50]))
        .ordinary(lens(SOME).data(distributions).numbers("percent", &[0, 3, 50, 100]))
        .ordinary(lens(SOME).numbers("percent", &[50]).offsets(&[1]))
        .medium(lens(MANY).data(distributions).numbers("percent", &[0, 3, 50]));
    registry
        .family("merge_pairs/order=by_less", Clause::MergeStable, pairs::<B, LowByte>)
        .ordinary(lens(SOME).numbers("percent", &[70]))
        .medium(lens(MANY).numbers("percent", &[70]));
    registry
        .family("merge_pairs/order=direction", Clause::SortDirection, in_each_direction!(pairs))
        .medium(lens(&[3001, 300_007]).data(distributions).numbers("percent", &[70]));
    registry
        .family("merge_pairs/key=i32x80", Clause::WideItems, pairs::<B, Wide>)
        .ordinary(lens(&[101]).data(&[Distribution::Few]).numbers("percent", &[50]))
        .medium(lens(&[20_011]).data(&[Distribution::Ties]).numbers("percent", &[50]));
    registry
        .family("merge/key=f32", Clause::MergeStable, |dev, cx| {
            let (keys, middle) = halves::<FloatsDown>(cx);
            let (first, second) = (cx.guarded(&keys[..middle])?, cx.guarded(&keys[middle..])?);
            let merged = dev.merge(first.slice(), second.slice(), FloatsDown::order())?;
            same("the keys", &merged.to_vec()?, &picked(&keys, &FloatsDown::argsort(&keys)))
        })
        .ordinary(lens(SOME).data(&[Distribution::Special]).numbers("percent", &[50]))
        .medium(lens(MANY).data(&[Distribution::Special]).numbers("percent", &[50]));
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
fn halves<R: OrderModel>(cx: &Context) -> (Vec<R::Key>, usize) {
    let (keys, middle) = (cx.items(), cx.len * cx.number as usize / 100);
    let halves = [&keys[..middle], &keys[middle..]];
    (halves.map(|half| picked(half, &R::argsort(half))).concat(), middle)
}

fn pairs<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let (keys, middle) = halves::<R>(cx);
    let (first, second) = (cx.guarded(&keys[..middle])?, cx.guarded(&keys[middle..])?);
    let first = (first.slice(), Counting::new(0, middle));
    let second = (second.slice(), Counting::new(middle as u32, cx.len - middle));
    let (mut merged, mut values) = (cx.output(cx.len)?, cx.output(cx.len)?);
    let count =
        dev.merge_pairs_into(first, second, R::order(), merged.slice_mut(), values.slice_mut())?;
    equal("the count", count, cx.len)?;
    let expected = R::argsort(&keys);
    values.holds("the values", &expected)?;
    merged.holds("the keys", &picked(&keys, &expected))
}

/// The order divides by zero if it is shown anything but a real key.
fn unsorted<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut keys = cx.tagged();
    let (first, second) = (cx.guarded(&keys[..cx.len / 3])?, cx.guarded(&keys[cx.len / 3..])?);
    let mut merged =
        dev.merge(first.slice(), second.slice(), ByKey(require_tag(cx.tag)))?.to_vec()?;
    keys.sort_unstable();
    merged.sort_unstable();
    same("the keys, in order", &merged, &keys)
}

/// A few keys are out of order, so the merge path may be inconsistent within a tile, between two
/// tiles, or not at all.
fn nearly_sorted<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut keys, middle) = (cx.items::<u32>(), cx.len / 2);
    keys[..middle].sort_unstable();
    keys[middle..].sort_unstable();
    for (key, draw) in keys.iter_mut().zip(cx.below(1 << 32)) {
        if draw % 100 == 0 {
            *key = draw.reverse_bits();
        }
    }
    let on_device = dev.upload(&keys)?;
    let side = |start, end| (on_device.slice(start..end), Counting::new(start, end - start));
    let (merged, from) = dev.merge_pairs(side(0, middle), side(middle, cx.len), Ascending)?;
    are_all_pairs(&keys, &merged.to_vec()?, &from.to_vec()?)
}
