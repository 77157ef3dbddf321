//! Sorts that return a copy.

use super::common::{SKEWED, STRATEGIES, TILE_AND_LEVELS, UNEVEN};
use crate::cases::orders::{FloatsDown, OrderModel, Words, argsort_by, picked};
use crate::cases::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("sorted_pairs/key=u32", Clause::Sorted, pairs::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 12_289]))
        .ordinary(lens(TILE_AND_LEVELS).offsets(&[0, 1]))
        .ordinary(lens(&[3001]).data(SKEWED))
        .medium(lens(STRATEGIES))
        .medium(lens(&[40_009, 1_000_003]).data(SKEWED))
        .medium(lens(&[5_000_011]).data(UNEVEN));
    registry
        .family("sorted_pairs/key=f32", Clause::Sorted, pairs::<B, FloatsDown>)
        .medium(lens(MANY).data(&[Distribution::Special]));
    registry
        .family("sorted/key=tuple", Clause::Sorted, table)
        .ordinary(lens(&[1501]).data(&[Distribution::Zipf]))
        .medium(lens(MANY).data(&[Distribution::Uniform, Distribution::Zipf]));
    registry
        .family("sorted_pairs/source=computed", Clause::Sorted, computed)
        .ordinary(lens(&[1, 1501]))
        .medium(lens(MANY));
    registry.family("sorted_pairs/bad_input", Clause::Errors, bad_input).ordinary(once());
}

fn pairs<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let (keys, values) = (cx.items(), Vec::from_iter(0..cx.len as u32));
    let (stored_keys, stored_values) = (cx.guarded(&keys)?, cx.guarded(&values)?);
    let sorted = dev.sorted_pairs(stored_keys.slice(), stored_values.slice(), R::order())?;
    let positions = R::argsort(&keys);
    same("the sorted keys", &sorted.0.to_vec()?, &picked(&keys, &positions))?;
    same("their values", &sorted.1.to_vec()?, &positions)?;
    stored_keys.holds("the keys", &keys)?;
    stored_values.holds("the values", &values)
}

fn table<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (major, minor) = (cx.items::<u32>(), cx.below(1000));
    let stored = (cx.guarded(&major)?, cx.guarded(&minor)?);
    let sorted = dev.sorted((stored.0.slice(), stored.1.slice()), Ascending)?;
    let positions = argsort_by(cx.len, &|a, b| (major[a], minor[a]).cmp(&(major[b], minor[b])));
    same("the first column", &sorted.0.to_vec()?, &picked(&major, &positions))?;
    same("the second column", &sorted.1.to_vec()?, &picked(&minor, &positions))?;
    stored.0.holds("the first input", &major)?;
    stored.1.holds("the second input", &minor)
}

fn computed<B: Backend>(dev: &B, cx: &Context) -> Check {
    let items = cx.items::<u32>();
    let (stored, keys) = (dev.upload(&items)?, Vec::from_iter(items.iter().map(|x| x % 100)));
    let sources = (stored.map(func!(|x: u32| x % 100)), Counting::new(0u32, cx.len));
    let sorted = dev.sorted_pairs(sources.0, sources.1, Ascending)?;
    let positions = Words::argsort(&keys);
    same("the sorted keys", &sorted.0.to_vec()?, &picked(&keys, &positions))?;
    same("their values", &sorted.1.to_vec()?, &positions)?;

    let (_, sevens) = dev.sorted_pairs(&stored, Constant::new(7u32, cx.len), Ascending)?;
    same("the constant values", &sevens.to_vec()?, &vec![7; cx.len])
}

fn bad_input<B: Backend>(dev: &B, _: &Context) -> Check {
    let keys = dev.upload(&[3u32, 0, 2])?;
    let outcome = dev.sorted_pairs(&keys, keys.slice(1..), Ascending);
    refused("too few values", outcome, Error::LengthMismatch { left: 3, right: 2 })?;
    let outcome = dev.sorted_pairs(&keys, keys.gather(&keys), Ascending);
    refused("a value out of range", outcome, Error::IndexOutOfRange { index: 3, len: 3 })
}
