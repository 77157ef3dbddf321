use std::ops::Range;

use super::orders::{FloatsDown, LowByte, OrderModel, Wide, Words};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let distributions = &[Distribution::Uniform, Distribution::Narrow, Distribution::Equal];
    registry
        .family("inner_join/key=u32", Clause::Join, joins::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 601]).data(distributions))
        .medium(lens(&[131_073]).data(&[Distribution::Uniform, Distribution::Duplicates]))
        .medium(lens(&[131_073]).data(&[Distribution::Zipf]).offsets(&[1]));
    registry
        .family("inner_join/key=f32", Clause::Join, joins::<B, FloatsDown>)
        .medium(lens(SOME).data(&[Distribution::Special]));
    registry
        .family("inner_join/order=by_less", Clause::Join, joins::<B, LowByte>)
        .medium(lens(&[20_011]));
    registry
        .family("inner_join/key=i32x80", Clause::WideItems, joins::<B, Wide>)
        .medium(lens(SOME).data(&[Distribution::Ties]));
    registry
        .family("inner_join/unsorted", Clause::Unsorted, |dev, cx| {
            let (keys, mut left, mut right) =
                (cx.guarded(&cx.items())?, dev.zeros(0)?, dev.zeros(0)?);
            let (few, order) = (keys.slice().slice(..cx.len.min(20)), Words::order());
            dev.inner_join_into::<_, u32>(few, keys.slice(), order, &mut left, &mut right)?;
            let past_the_end =
                |found: Vec<u32>, len| found.into_iter().find(|&at| at as usize >= len);
            equal("a left position past the end", past_the_end(left.to_vec()?, few.len()), None)?;
            equal("a right position past the end", past_the_end(right.to_vec()?, cx.len), None)
        })
        .ordinary(lens(&[601]).data(&[Distribution::Few]))
        .medium(lens(&[131_073]).data(&[Distribution::Few]));
}

/// Looks for keys that are present, out of order and some twice, and for keys that may not be.
fn joins<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let sorted = R::sorted(cx);
    let present = sorted.iter().step_by(cx.len / 8 + 1).rev().chain(sorted.last());
    let mut keys = Vec::from_iter(present.copied());
    keys.extend(cx.items::<R::Key>().into_iter().take(12));
    keys.push(upsweep_spec::Item::zeroed());
    let count =
        |key, most| sorted.iter().filter(|item| R::compare(item, key) <= most).count() as u32;
    let range = |key| count(key, std::cmp::Ordering::Less)..count(key, std::cmp::Ordering::Equal);
    let ranges: Vec<Range<u32>> = keys.iter().map(range).collect();
    let (sorted, sought) = (cx.guarded(&sorted)?, cx.guarded(&keys)?);
    let (sorted, sought, order) = (sorted.slice(), sought.slice(), R::order());

    let (mut starts, mut ends) = (cx.output(keys.len())?, cx.output(keys.len())?);
    dev.equal_range_into(sorted, sought, order, starts.slice_mut(), ends.slice_mut())?;
    starts.holds("the starts", &Vec::from_iter(ranges.iter().map(|range| range.start)))?;
    ends.holds("the ends", &Vec::from_iter(ranges.iter().map(|range| range.end)))?;

    let pairs = |(left, range): (u32, Range<u32>)| range.map(move |right| (left, right));
    let expected: (Vec<u32>, Vec<u32>) = (0..).zip(ranges).flat_map(pairs).unzip();
    let (mut left, mut right) = (cx.output(expected.0.len())?, cx.output(expected.0.len())?);
    let count = dev.inner_join_into(sought, sorted, order, left.slice_mut(), right.slice_mut())?;
    equal("the count", count, expected.0.len())?;
    left.holds("the left positions", &expected.0)?;
    right.holds("the right positions", &expected.1)
}
