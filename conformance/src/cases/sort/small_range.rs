//! Integers of a few neighbouring values, which a sort may count and write out again in place of
//! moving them.

use crate::cases::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("sort_pairs/small_range/key=u32", Clause::SortStable, |dev, cx| {
            sorts(dev, cx, |key| key as u32, Direction::Ascending)
        })
        .ordinary(lens(&[3001]).numbers("values", &[7]))
        .medium(lens(&[100_003, 3_000_017]).numbers("values", &[2, 200, 500]));
    registry
        .family("sort_pairs/small_range/key=i64", Clause::SortStable, |dev, cx| {
            sorts(dev, cx, |key| key - 1003, Direction::Descending)
        })
        .medium(lens(&[3001, 3_000_017]).numbers("values", &[7, 200]));
}

/// The keys start at 1000. One is far below them all, and one far above.
fn sorts<B: Backend, K: Element + Ord>(
    dev: &B,
    cx: &Context,
    key_of: fn(i64) -> K,
    direction: Direction,
) -> Check {
    let mut keys =
        Vec::from_iter(cx.below(cx.number).into_iter().map(|step| key_of(1000 + i64::from(step))));
    for (at, outlier) in [(cx.len / 3, 5), (cx.len / 2, 1 << 30)] {
        if let Some(key) = keys.get_mut(at) {
            *key = key_of(outlier);
        }
    }
    let mut positions = Vec::from_iter(0..cx.len as u32);
    let (mut found_keys, mut found_positions) = (cx.guarded(&keys)?, cx.guarded(&positions)?);
    let (to_keys, to_positions) = (found_keys.slice_mut(), found_positions.slice_mut());
    if direction == Direction::Ascending {
        dev.sort_pairs(to_keys, to_positions, Ascending)?;
        positions.sort_by_key(|&at| keys[at as usize]);
    } else {
        dev.sort_pairs(to_keys, to_positions, Descending)?;
        positions.sort_by_key(|&at| std::cmp::Reverse(keys[at as usize]));
    }
    found_positions.holds("the values", &positions)?;
    found_keys.holds("the keys", &Vec::from_iter(positions.iter().map(|&at| keys[at as usize])))
}
