//! Wide keys, wide values and both, from 16 bytes to 32 KiB an element.

use super::common::{REDUNDANT, TIED, TILE_AND_LEVELS, keys, pairs, sort_pairs, split};
use super::expected::{DOWN, UP, sorts};
use super::functions::{BY_TENS, greater_tens};
use crate::cases::prelude::*;
use crate::registry::Body;

/// The bytes of the wide column in the basic cases.
const BASIC_BYTES: usize = 128 << 10;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    macro_rules! widths {
        ($($words:literal)*) => {$(
            families(registry, $words, [
                |dev, cx| pairs::<B, [i32; $words], u32>(dev, cx, Ascending, UP),
                wide_values::<B, $words>,
                |dev, cx| pairs::<B, [i32; $words], [i32; $words]>(dev, cx, Ascending, UP),
            ]);
        )*};
    }
    widths!(4 8 16 32 64 128 256 512 1024 2048 4096 8192);
    registry
        .family("sort_pairs/wide_keys/key=u8x37/value=u8x101", Clause::WideItems, |dev, cx| {
            pairs::<B, [u8; 37], [u8; 101]>(dev, cx, Ascending, UP)
        })
        .ordinary(lens(&[201]).data(&[Distribution::Prefixes]))
        .medium(lens(&[301, 100_003]).data(TIED).offsets(&[0, 1]));
    registry
        .family("sort/wide_keys/key=u8x101", Clause::WideItems, |dev, cx| {
            keys::<B, [u8; 101]>(dev, cx, Descending, DOWN)
        })
        .ordinary(lens(&[301]).data(&[Distribution::OddRows, Distribution::Nested]))
        .medium(lens(&[4001, 100_003]).data(REDUNDANT).offsets(&[0, 1]));
    registry
        .family("sort_pairs/wide_table", Clause::WideItems, wide_table)
        .ordinary(lens(&[601]).data(&[Distribution::Ties, Distribution::SmallSigned]))
        .medium(lens(&[100_003]).data(TIED).offsets(&[0, 1]))
        .medium(lens(&[4001, 1_000_003]).data(REDUNDANT));
    registry
        .family("sort/wide_keys/key=tuple", Clause::WideItems, |dev, cx| {
            sorts(cx, &[<[i32; 9]>::TYPE, u64::TYPE], &[], UP, &|columns| {
                let [first, second] = split(columns);
                dev.sort((first.slice_mut::<[i32; 9]>(), second.slice_mut::<u64>()), Ascending)
            })
        })
        .ordinary(lens(&[601]).data(&[Distribution::Ties, Distribution::Prefixes]))
        .ordinary(lens(TILE_AND_LEVELS).data(REDUNDANT))
        .medium(lens(&[100_003]).data(TIED))
        .medium(lens(&[4001, 1_000_003]).data(REDUNDANT));
}

/// Keys and values that are both spread over narrow columns, with padding between their fields.
fn wide_table<B: Backend>(dev: &B, cx: &Context) -> Check {
    let keys = [i64::TYPE, u8::TYPE, <[i64; 2]>::TYPE, i16::TYPE, f64::TYPE];
    sorts(cx, &keys, &[u8::TYPE, u64::TYPE], UP, &|columns| {
        let [a, b, c, d, e, first, second] = split(columns);
        let (a, b, c) = (a.slice_mut::<i64>(), b.slice_mut::<u8>(), c.slice_mut::<[i64; 2]>());
        let keys = (a, b, c, d.slice_mut::<i16>(), e.slice_mut::<f64>());
        dev.sort_pairs(keys, (first.slice_mut::<u8>(), second.slice_mut::<u64>()), Ascending)
    })
}

fn families<B>(registry: &mut Registry<B>, words: usize, [keys, values, both]: [Body<B>; 3]) {
    let (bytes, clause) = (4 * words, Clause::WideItems);
    let basic = || lens(&[BASIC_BYTES / bytes]);
    // A few widths stand for the rest in the cases that take longer.
    let some = |widths: &[usize], len| lens(&[len][..widths.contains(&bytes).into()]);
    let medium = || some(&[16, 64, 256, 32 << 10], (32 << 20) / bytes + 1);
    registry
        .family(&format!("sort_pairs/wide_keys/bytes={bytes}"), clause, keys)
        .basic(basic().data(&[Distribution::Repeated]))
        .ordinary(some(&[16, 256], 601).data(TIED))
        .ordinary(some(&[32 << 10], 9).data(&[Distribution::Ties]))
        .medium(medium().data(TIED))
        .medium(medium().data(REDUNDANT))
        .medium(some(&[256, 32 << 10], (256 << 20) / bytes + 1).data(&[Distribution::Ties]))
        .medium(medium().data(&[Distribution::Equal, Distribution::Outliers, Distribution::Heavy]));
    registry
        .family(&format!("sort_pairs/wide_values/bytes={bytes}"), clause, values)
        .basic(basic())
        .ordinary(some(&[16, 256], 601).data(&[Distribution::Narrow]).offsets(&[0, 1]))
        .medium(medium().data(&[Distribution::Uniform, Distribution::Narrow]));
    registry
        .family(&format!("sort_pairs/wide_both/bytes={bytes}"), clause, both)
        .basic(basic().data(&[Distribution::Repeated]))
        .medium(medium().data(&[Distribution::Prefixes]).offsets(&[0, 1]));
}

/// Sorts by value and then by a comparator, whose ties must keep the first order.
fn wide_values<B: Backend, const WORDS: usize>(dev: &B, cx: &Context) -> Check {
    let (keys, values) = ([u32::TYPE], [<[i32; WORDS]>::TYPE]);
    let ascending = |columns: &mut _| sort_pairs::<B, u32, [i32; WORDS]>(dev, columns, Ascending);
    sorts(cx, &keys, &values, UP, &ascending)?;
    sorts(cx, &keys, &values, |_, key| BY_TENS(0, key) << 4 | (key % 10), &|columns| {
        ascending(columns)?;
        sort_pairs::<B, u32, [i32; WORDS]>(dev, columns, greater_tens())
    })
}
