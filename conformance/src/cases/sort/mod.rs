//! Sorts in the orders that are built in.

mod common;
mod directions;
mod expected;
mod functions;
mod small_range;
mod sorted;
mod wide;

use common::{REDUNDANT, SKEWED, STRATEGIES, TIED, TILE_AND_LEVELS, UNEVEN, keys, pairs, split};
use expected::{DOWN, Rule, UP, sorts};
use upsweep_spec::half::{bf16, f16};

use super::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Event {
    day: i16,
    flag: bool,
    kind: u8,
    score: f32,
    id: i32,
}

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    words(registry);
    other_scalars(registry);
    fields(registry);
    directions::register(registry);
    functions::register(registry);
    small_range::register(registry);
    sorted::register(registry);
    wide::register(registry);
}

/// The sorts that matter most, on every length and every distribution.
fn words<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, clause, body| {
        registry
            .family(name, clause, body)
            .ordinary(lens(&[0, 1, 2, 33, 257, 1024, 4097, 12_289]))
            .ordinary(lens(SOME).data(SKEWED))
            .ordinary(lens(TILE_AND_LEVELS).data(UNEVEN))
            .ordinary(lens(&[1001]).offsets(&[1]))
            .medium(large_tiles())
            .medium(lens(STRATEGIES))
            .medium(lens(&[40_009, 1_000_003]).data(SKEWED))
            .medium(lens(&[4001, 40_009, 1_000_003, 5_000_011]).data(UNEVEN))
            .medium(lens(&[1_000_003]).offsets(&[1]))
            .medium(lens(&[(1 << 24) + 3]).data(&[
                Distribution::Zipf,
                Distribution::Heavy,
                Distribution::Timestamps,
            ]))
            .medium(lens(MOST));
    };
    let (order, stable) = (Clause::SortOrder, Clause::SortStable);
    family("sort/ascending/key=u32", order, |dev, cx| keys::<B, u32>(dev, cx, Ascending, UP));
    family("sort/descending/key=u64", order, |dev, cx| keys::<B, u64>(dev, cx, Descending, DOWN));
    family("sort_pairs/stable/key=u32", stable, |dev, cx| {
        pairs::<B, u32, u32>(dev, cx, Ascending, UP)
    });
    family("sort_pairs/stable/key=u64", stable, |dev, cx| {
        pairs::<B, u64, u32>(dev, cx, Ascending, UP)
    });
    registry
        .family("sort_pairs/tile_edges/key=u32", stable, |dev, cx| {
            pairs::<B, u32, u32>(dev, cx, Ascending, UP)
        })
        .ordinary(tiles(64, 640).data(&[Distribution::Special]))
        .medium(large_tiles().data(&[Distribution::Special]));
}

fn other_scalars<B: Backend>(registry: &mut Registry<B>) {
    const EDGES: &[Distribution] =
        &[Distribution::Uniform, Distribution::Special, Distribution::Normal];
    let mut family = |name, clause, body, small: &[usize]| {
        registry
            .family(name, clause, body)
            .ordinary(lens(small).data(EDGES))
            .medium(lens(&[1001, 40_009, 3_000_017]).data(EDGES))
            .medium(lens(&[4001, 300_007]).data(UNEVEN))
            .medium(lens(&[300_007]).offsets(&[3]));
    };
    let (order, stable, floats) = (Clause::SortOrder, Clause::SortStable, Clause::SortFloats);
    family(
        "sort_pairs/descending/key=u8/value=u8",
        stable,
        |dev, cx| pairs::<B, u8, u8>(dev, cx, Descending, DOWN),
        SOME,
    );
    family(
        "sort_pairs/ascending/key=i16/value=u64",
        stable,
        |dev, cx| pairs::<B, i16, u64>(dev, cx, Ascending, UP),
        SOME,
    );
    family(
        "sort/ascending/key=f32",
        floats,
        |dev, cx| keys::<B, f32>(dev, cx, Ascending, UP),
        &[33, 3001],
    );
    family(
        "sort_pairs/descending/key=f64",
        floats,
        |dev, cx| pairs::<B, f64, u32>(dev, cx, Descending, DOWN),
        &[33, 3001],
    );
    family(
        "sort_pairs/descending/key=f16",
        floats,
        |dev, cx| pairs::<B, f16, u32>(dev, cx, Descending, DOWN),
        &[1501],
    );
    family(
        "sort/ascending/key=bf16",
        floats,
        |dev, cx| keys::<B, bf16>(dev, cx, Ascending, UP),
        &[],
    );
    family("sort/ascending/key=i8", order, |dev, cx| keys::<B, i8>(dev, cx, Ascending, UP), SOME);
    family(
        "sort_pairs/descending/key=i128",
        stable,
        |dev, cx| pairs::<B, i128, u32>(dev, cx, Descending, DOWN),
        &[33, 1501],
    );
    family(
        "sort_pairs/ascending/key=u128x3/value=u128",
        stable,
        |dev, cx| pairs::<B, [u128; 3], u128>(dev, cx, Ascending, UP),
        &[],
    );
    family("sort/ascending/key=u16", order, |dev, cx| keys::<B, u16>(dev, cx, Ascending, UP), &[]);
    family("sort/ascending/key=i64", order, |dev, cx| keys::<B, i64>(dev, cx, Ascending, UP), &[]);
    family("sort/ascending/key=f64", floats, |dev, cx| keys::<B, f64>(dev, cx, Ascending, UP), &[]);
    family(
        "sort_pairs/ascending/key=bool",
        stable,
        |dev, cx| pairs::<B, bool, u32>(dev, cx, Ascending, UP),
        &[],
    );
    family(
        "sort_pairs/descending/key=i32/value=u8x3",
        stable,
        |dev, cx| pairs::<B, i32, [u8; 3]>(dev, cx, Descending, DOWN),
        &[],
    );
    family(
        "sort_pairs/descending/key=f32/value=u64",
        floats,
        |dev, cx| pairs::<B, f32, u64>(dev, cx, Descending, DOWN),
        &[],
    );
}

fn fields<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, body| {
        registry
            .family(name, Clause::SortFields, body)
            .ordinary(lens(&[1501]).data(TIED))
            .ordinary(lens(&[301]).data(&[Distribution::Special, Distribution::Equal]))
            .ordinary(lens(&[301]).offsets(&[1]))
            .ordinary(lens(&[91, 1501]).data(REDUNDANT))
            .medium(lens(&[4001, 300_007]).data(REDUNDANT))
            .medium(lens(&[40_009, 1_000_003]).data(TIED))
            .medium(lens(&[300_007]).data(&[
                Distribution::Special,
                Distribution::Equal,
                Distribution::Outliers,
            ]));
    };
    family("sort/ascending/key=u8x32", |dev, cx| keys::<B, [u8; 32]>(dev, cx, Ascending, UP));
    family("sort/descending/key=u8x3", |dev, cx| keys::<B, [u8; 3]>(dev, cx, Descending, DOWN));
    family("sort_pairs/descending/key=struct", |dev, cx| {
        pairs::<B, Event, u32>(dev, cx, Descending, DOWN)
    });
    family("sort_pairs/field_by_field/key=tuple/value=tuple", |dev, cx| {
        let rule: Rule = |position, radix_key| if position == 0 { !radix_key } else { radix_key };
        sorts(cx, &[i8::TYPE, f32::TYPE], &[u16::TYPE, u64::TYPE], rule, &|columns| {
            let [a, b, c, d] = split(columns);
            let keys = (a.slice_mut::<i8>(), b.slice_mut::<f32>());
            let values = (c.slice_mut::<u16>(), d.slice_mut::<u64>());
            dev.sort_pairs(keys, values, (Descending, Ascending))
        })
    });
}
