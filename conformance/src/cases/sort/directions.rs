//! Sorts in directions that are chosen at run time.

use super::common::{TIED, keys, pairs, split};
use super::expected::{DOWN, Rule, UP, sorts};
use crate::cases::orders::DIRECTIONS;
use crate::cases::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let data = &[Distribution::Uniform, Distribution::Special, Distribution::Ties];
    registry
        .family("sort_pairs/direction/key=tuple", Clause::SortDirection, two_columns)
        .ordinary(lens(&[33, 301]).data(data))
        .medium(lens(&[3001, 300_007]).data(data));
    let mut family = |name, body| {
        registry.family(name, Clause::SortDirection, body).medium(lens(&[301, 300_007]).data(TIED));
    };
    family("sort/direction/key=i8", |dev, cx| {
        in_each(&|direction, rule| keys::<B, i8>(dev, cx, direction, rule))
    });
    family("sort_pairs/direction/key=f64", |dev, cx| {
        in_each(&|direction, rule| pairs::<B, f64, u32>(dev, cx, direction, rule))
    });
    family("sort_pairs/direction/key=u8x37", |dev, cx| {
        in_each(&|direction, rule| pairs::<B, [u8; 37], u32>(dev, cx, direction, rule))
    });
    family("sort_pairs/direction/by_less", |dev, cx| {
        let less = ByLess(func!(|a: u32, b: u32| a < b));
        in_each(&|direction, rule| {
            pairs::<B, u32, u32>(dev, cx, less.in_direction(direction), rule)
        })
    });
}

fn in_each(check: &dyn Fn(Direction, Rule) -> Check) -> Check {
    DIRECTIONS.into_iter().zip([UP, DOWN]).try_for_each(|(direction, rule)| check(direction, rule))
}

fn two_columns<B: Backend>(dev: &B, cx: &Context) -> Check {
    let [up, down] = DIRECTIONS;
    let orders: [(_, Rule); 4] = [
        ((up, up), UP),
        ((up, down), |position, radix_key| if position == 1 { !radix_key } else { radix_key }),
        ((down, up), |position, radix_key| if position == 0 { !radix_key } else { radix_key }),
        ((down, down), DOWN),
    ];
    orders.into_iter().try_for_each(|(order, rule)| {
        sorts(cx, &[i8::TYPE, f32::TYPE], &[u32::TYPE], rule, &|columns| {
            let [first, second, values] = split(columns);
            let keys = (first.slice_mut::<i8>(), second.slice_mut::<f32>());
            dev.sort_pairs(keys, values.slice_mut::<u32>(), order)
        })
    })
}
