use std::ops::Range;

use super::orders::{Digits, FloatsDown, LowByte, OrderModel, Wide, Words};
use super::prelude::*;
use super::segmented::Layout;
use crate::segmentation::Segmentation;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    use Distribution::{Equal, Few, Normal, Special, Ties, Timestamps, Uniform};
    let many = || lens(&[300_007]).numbers("longest", &[12, 300, 7000, 70_000, 1 << 30]);
    let mixed =
        || lens(&[1_000_003]).segments(Segmentation::ALL).numbers("longest", &[3001, 200_003]);
    registry
        .family("segmented_top_k/key=u32/k=3", Clause::TopK, top::<B, Words, 3>)
        .ordinary(lens(&[0, 1, 2]).numbers("longest", &[3]))
        .ordinary(lens(SOME).data(&[Uniform, Few]).numbers("longest", &[12, 300, 2000]))
        .ordinary(lens(SOME).segments(Segmentation::ALL).numbers("longest", &[700]))
        .ordinary(lens(&[3072]).numbers("width", &[256, 768]))
        .medium(many().data(&[Uniform, Few]))
        .medium(mixed().offsets(&[1]));
    registry
        .family("segmented_top_k/key=u32/k=70", Clause::TopK, top::<B, Words, 70>)
        .ordinary(lens(SOME).data(&[Timestamps, Equal]).numbers("longest", &[150, 1500]))
        .medium(
            lens(&[300_007]).data(&[Uniform, Timestamps, Equal]).numbers("longest", &[300, 70_000]),
        );
    registry
        .family("segmented_top_k/key=u32/k=256", Clause::TopK, top::<B, Words, 256>)
        .medium(lens(&[300_007]).numbers("longest", &[700, 70_000]));
    registry
        .family("segmented_top_k/key=u32/k=300", Clause::TopK, top::<B, Words, 300>)
        .ordinary(lens(&[1501]).numbers("longest", &[700]))
        .medium(lens(&[300_007]).numbers("longest", &[700, 70_000]));
    registry
        .family("segmented_top_k/key=f32", Clause::SortFloats, top::<B, FloatsDown, 50>)
        .medium(lens(&[300_007]).data(&[Special, Normal]).numbers("longest", &[700, 151_936]));
    registry
        .family("segmented_top_k/order=by_key", Clause::TopK, top::<B, Digits, 8>)
        .medium(many());
    registry
        .family("segmented_top_k/order=by_less", Clause::TopK, top::<B, LowByte, 20>)
        .medium(many());
    registry
        .family("segmented_top_k/key=i32x80", Clause::WideItems, top::<B, Wide, 3>)
        .medium(lens(SOME).data(&[Ties]).numbers("longest", &[90]));
    registry
        .family("segmented_max_index/key=f32", Clause::MinIndex, greatest)
        .ordinary(lens(&[0, 1501]).data(&[Special]).numbers("longest", &[5, 90]))
        .medium(many().data(&[Special, Normal]));
    registry
        .family("segmented_min_index/key=u32", Clause::MinIndex, |dev, cx| {
            let (keys, layout) = (cx.items::<u32>(), Layout::new(cx));
            let least = |range: Range<usize>| range.min_by_key(|&at| keys[at]);
            let expected =
                Vec::from_iter(layout.ranges().map(|it| least(it).unwrap_or(usize::MAX)));
            let found = dev.segmented_min_index(&dev.upload(&keys)?, &dev.upload(&layout.0)?)?;
            same("the positions", &found.to_vec()?, &expected)
        })
        .medium(many().data(&[Uniform, Few]));
    registry
        .family("segmented_top_k/bad_arguments", Clause::Errors, |dev, _| {
            let (keys, mut output) = (dev.zeros::<u32>(256)?, dev.zeros::<u8>(0)?);
            let outcome = dev.segmented_top_k(&keys, &dev.upload(&[0u32, 255])?, 3, Ascending);
            refused(
                "short offsets",
                outcome,
                Error::BadOffset { index: 1, offset: 255, len: 256 },
            )?;
            let outcome =
                dev.segmented_min_index_into(&keys, &dev.upload(&[0u32, 256])?, &mut output);
            refused("a position like the padding", outcome, Error::TooLong { len: 256, limit: 255 })
        })
        .ordinary(once());
}

fn top<B: Backend, R: OrderModel, const K: usize>(dev: &B, cx: &Context) -> Check {
    let (keys, layout) = (cx.items(), Layout::new(cx));
    let sorted = layout.argsort::<R>(&keys);
    let padded = |range: Range<usize>| sorted[range].iter().copied().chain([u32::MAX; K]).take(K);
    let expected = Vec::from_iter(layout.ranges().flat_map(padded));
    let key_at = |&at: &u32| keys.get(at as usize).copied().unwrap_or(upsweep_spec::Item::zeroed());

    let (on_device, offsets) = (cx.guarded(&keys)?, cx.guarded(&layout.0)?);
    let (mut top, mut positions) = (cx.output(expected.len())?, cx.output(expected.len())?);
    let (on_device, offsets, order) = (on_device.slice(), offsets.slice(), R::order());
    let count = dev.segmented_top_k_into(
        on_device,
        offsets,
        K,
        order,
        top.slice_mut(),
        positions.slice_mut(),
    )?;
    equal("the count", count, expected.len())?;
    positions.holds("the positions", &expected)?;
    top.holds("the keys", &Vec::from_iter(expected.iter().map(key_at)))
}

/// The key that is found in each segment is the first that equals what `Max` gives.
fn greatest<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, layout) = (cx.items::<f32>(), Layout::new(cx));
    let position = |mut range: Range<usize>| {
        let numbers = keys[range.clone()].iter().copied().filter(|key| !key.is_nan());
        let greatest = numbers.reduce(f32::max);
        range.find(|&at| greatest.is_none_or(|it| keys[at] == it)).map_or(u32::MAX, |at| at as u32)
    };
    let (on_device, offsets) = (cx.guarded(&keys)?, cx.guarded(&layout.0)?);
    cx.fills(&Vec::from_iter(layout.ranges().map(position)), &|output| {
        dev.segmented_max_index_into(on_device.slice(), offsets.slice(), output)
    })
}
