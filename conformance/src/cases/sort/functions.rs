//! Sorts by a user's key function or comparator: valid ones, faulting ones and invalid ones.

use upsweep_spec::Order;

use super::common::{SKEWED, STRATEGIES, TIED, UNEVEN, keys, pairs, sort_pairs, split};
use super::expected::{DOWN, Rows, Rule, Sort, UP, sorts};
use crate::cases::invalid_orders::{KINDS, invalid_order, unless_refused};
use crate::cases::prelude::*;

/// Descending by tens, so most keys tie with others that differ from them.
pub(super) const BY_TENS: Rule = |_, radix_key| !(radix_key / 10);

pub(super) fn greater_tens() -> impl Order<u32> {
    ByLess(func!(|a: u32, b: u32| a / 10 > b / 10))
}

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, body| {
        registry
            .family(name, Clause::SortStable, body)
            .ordinary(lens(&[0, 2, 33, 257, 1024, 4097, 9001]).data(&[Distribution::Narrow]))
            .ordinary(lens(&[1501]).data(&[
                Distribution::Uniform,
                Distribution::Sorted,
                Distribution::Reversed,
            ]))
            .ordinary(lens(&[1501]).data(&[Distribution::Equal, Distribution::Heavy]))
            .ordinary(lens(&[1001]).offsets(&[1]))
            .medium(large_tiles().data(&[Distribution::Narrow]))
            .medium(lens(STRATEGIES))
            .medium(lens(&[1_000_003]).data(SKEWED))
            .medium(lens(&[4001, 300_007]).data(UNEVEN))
            .medium(lens(MOST));
    };
    family("sort_pairs/by_key/key=u32", |dev, cx| {
        pairs::<B, u32, u32>(dev, cx, ByKey(func!(|key: u32| key / 10)).descending(), BY_TENS)
    });
    family("sort_pairs/by_less/key=u32", |dev, cx| {
        pairs::<B, u32, u32>(dev, cx, greater_tens(), BY_TENS)
    });
    let mut family = |name, body, small: &[usize]| {
        registry
            .family(name, Clause::SortStable, body)
            .ordinary(lens(small).data(&[Distribution::Uniform, Distribution::Ties]))
            .medium(lens(&[1001, 300_007]).data(TIED));
    };
    family("sort/by_key/key=u64", by_low_bytes, &[1501]);
    family("sort_pairs/by_key/result=u32x9", by_long_result, &[1501]);
    family("sort/by_less/key=tuple", by_mixed_fields, &[1501]);
    family("sort_pairs/by_less/key=u32x16", wide_by_less, &[601]);
    family("sort_pairs/by_key/key=u32x16", wide_by_key, &[301]);
    family("sort_pairs/by_less/key=u32x20", wider_by_less, &[301]);
    family("sort_pairs/by_key/loop", by_costly_key, &[1501]);
    family("sort/by_less/key=u8", bytes_by_less, &[]);
    tagged_orders(registry);
    registry
        .family("sort_pairs/invalid_comparator", Clause::SortInvalid, invalid)
        .ordinary(lens(&[13, 3001]).numbers("kind", KINDS))
        .medium(lens(&[40_009, 1_000_003]).numbers("kind", KINDS));
    registry
        .family("sort_pairs/cyclic_comparator", Clause::SortInvalid, cyclic)
        .ordinary(lens(&[9001]))
        .medium(lens(&[40_009]));
}

fn tagged_orders<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, clause, body, small: ParamSet| {
        registry
            .family(name, clause, body)
            .ordinary(small)
            .medium(lens(&[2305, 40_009, 1_000_003]));
    };
    let (real, after) = (Clause::RealOperands, Clause::AfterError);
    let edges = || lens(&[3, 255, 513, 3001]);
    family(
        "sort_pairs/by_key/refuses_garbage",
        real,
        |dev, cx| tagged(cx, &|columns| sort_pairs::<B, u32, u32>(dev, columns, tagged_key(cx))),
        edges(),
    );
    family(
        "sort_pairs/by_less/refuses_garbage",
        real,
        |dev, cx| tagged(cx, &|columns| sort_pairs::<B, u32, u32>(dev, columns, tagged_less(cx))),
        edges(),
    );
    family(
        "sort_pairs/by_key/faulty",
        after,
        |dev, cx| faulty(cx, &|columns| sort_pairs::<B, u32, u32>(dev, columns, tagged_key(cx))),
        lens(&[2, 1501]),
    );
    family(
        "sort_pairs/by_less/faulty",
        after,
        |dev, cx| faulty(cx, &|columns| sort_pairs::<B, u32, u32>(dev, columns, tagged_less(cx))),
        lens(&[2, 1501]),
    );
}

/// A key function that returns a tuple, and loses most of the key.
fn by_low_bytes<B: Backend>(dev: &B, cx: &Context) -> Check {
    let order = ByKey(func!(|key: u64| (key as i8, (key >> 8) as u8 & 3)));
    keys::<B, u64>(dev, cx, order, |_, key| ((key ^ 0x80) & 0xff) << 8 | key >> 8 & 3)
}

/// A key function whose result is too long to compare in one piece, and has many ties.
fn by_long_result<B: Backend>(dev: &B, cx: &Context) -> Check {
    let order = ByKey(func!(|key: u32| [key >> 30, 0, 0, 0, 0, 0, 0, 0, key >> 24]));
    pairs::<B, u32, u32>(dev, cx, order, |_, key| key >> 24)
}

/// A key function that is worth computing only once for each item.
fn by_costly_key<B: Backend>(dev: &B, cx: &Context) -> Check {
    let byte_sum = func!(|key: u32| {
        let mut sum = 0u32;
        for byte in 0..4u32 {
            sum += key >> (8 * byte) & 0xff;
        }
        sum
    });
    let rule: Rule = |_, key| key.to_le_bytes().into_iter().map(u64::from).sum();
    pairs::<B, u32, u32>(dev, cx, ByKey(byte_sum), rule)
}

/// A comparator for one field, and a key function for the next.
fn by_mixed_fields<B: Backend>(dev: &B, cx: &Context) -> Check {
    let order =
        (ByLess(func!(|a: u8, b: u8| a >> 6 < b >> 6)).descending(), ByKey(func!(|x: f32| x)));
    let rule: Rule =
        |position, radix_key| if position == 0 { !(radix_key >> 6) } else { radix_key };
    sorts(cx, &[u8::TYPE, f32::TYPE], &[], rule, &|columns| {
        let [first, second] = split(columns);
        dev.sort((first.slice_mut::<u8>(), second.slice_mut::<f32>()), order)
    })
}

/// Looks at nothing but the last scalar of the first sixteen.
const BY_LAST: Rule = |position, radix_key| if position == 15 { radix_key } else { 0 };

fn wide_by_less<B: Backend>(dev: &B, cx: &Context) -> Check {
    let order = ByLess(func!(|a: [u32; 16], b: [u32; 16]| a[15] < b[15]));
    pairs::<B, [u32; 16], u32>(dev, cx, order, BY_LAST)
}

fn wider_by_less<B: Backend>(dev: &B, cx: &Context) -> Check {
    let order = ByLess(func!(|a: [u32; 20], b: [u32; 20]| a[15] < b[15]));
    pairs::<B, [u32; 20], u32>(dev, cx, order, BY_LAST)
}

fn wide_by_key<B: Backend>(dev: &B, cx: &Context) -> Check {
    pairs::<B, [u32; 16], u32>(dev, cx, ByKey(func!(|key: [u32; 16]| key[15])), BY_LAST)
}

fn bytes_by_less<B: Backend>(dev: &B, cx: &Context) -> Check {
    keys::<B, u8>(dev, cx, ByLess(func!(|a: u8, b: u8| a > b)), DOWN)
}

fn tagged_key(cx: &Context) -> impl Order<u32> {
    ByKey(require_tag(cx.tag))
}

fn tagged_less(cx: &Context) -> impl Order<u32> {
    let tag = cx.tag;
    ByLess(func!(|a: u32, b: u32| a < b / ((a >> 24 == tag && b >> 24 == tag) as u32)))
}

fn tagged_rows(cx: &Context) -> Rows {
    let mut rows = Rows::new(cx, &[u32::TYPE], &[u32::TYPE]);
    cx.tagged().into_iter().enumerate().for_each(|(row, key)| rows.set_key(row, key.into()));
    rows
}

fn tagged(cx: &Context, sort: Sort) -> Check {
    let mut rows = tagged_rows(cx);
    let mut stored = rows.store(cx)?;
    sort(&mut stored)?;
    rows.sort(UP);
    rows.are_in(&stored)
}

fn faulty(cx: &Context, sort: Sort) -> Check {
    for row in [0, cx.len / 2, cx.len - 1] {
        let mut rows = tagged_rows(cx);
        rows.set_key(row, 7);
        let mut stored = rows.store(cx)?;
        refused("a sort whose function faults", sort(&mut stored), Error::DivisionByZero)?;
        rows.are_shuffled_in(&stored)?;
    }
    tagged(cx, sort)
}

fn keeps_its_pairs<B: Backend>(dev: &B, cx: &Context, order: impl Order<u32>) -> Check {
    let rows = Rows::new(cx, &[u32::TYPE], &[u32::TYPE]);
    let mut stored = rows.store(cx)?;
    unless_refused(sort_pairs::<B, u32, u32>(dev, &mut stored, order))?;
    rows.are_shuffled_in(&stored)
}

fn invalid<B: Backend>(dev: &B, cx: &Context) -> Check {
    keeps_its_pairs(dev, cx, invalid_order(cx))
}

/// A comparison by subtraction, which wraps. No two keys contradict each other, but three can.
fn cyclic<B: Backend>(dev: &B, cx: &Context) -> Check {
    keeps_its_pairs(dev, cx, ByLess(func!(|a: u32, b: u32| (b - a) as i32 > 0)))
}
