//! The composed primitives that take an order, with comparators that are not strict weak orders.
//! Each call must terminate, stay in bounds, and neither lose nor invent an item.

use upsweep_spec::Order;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |primitive: &str, body| {
        registry
            .family(&format!("{primitive}/invalid_comparator"), Clause::SortInvalid, body)
            .ordinary(lens(&[13, 1501]).numbers("kind", KINDS))
            .medium(lens(&[300_007]).numbers("kind", KINDS));
    };
    family("top_k", |dev, cx| {
        // A small `k` is kept in a list, and a large one is sampled for.
        let (keys, k) = (cx.items(), if cx.len < 100_000 { cx.len.min(9) } else { cx.len / 2 });
        let Some(top) = unless_refused(dev.top_k(&dev.upload(&keys)?, k, invalid_order(cx)))?
        else {
            return Ok(());
        };
        let mut positions = top.1.to_vec()?;
        are_pairs(&keys, &top.0.to_vec()?, &positions)?;
        positions.sort_unstable();
        positions.dedup();
        equal("the count of distinct positions", positions.len(), k)
    });
    family("min_index", |dev, cx| {
        let least = unless_refused(dev.min_index_by(&dev.upload(&cx.items())?, invalid_order(cx)))?;
        equal("an index past the end", least.flatten().filter(|&index| index >= cx.len), None)
    });
    family("merge", |dev, cx| {
        let keys = cx.items();
        let (on_device, middle) = (dev.upload(&keys)?, cx.len / 3);
        let side = |start, end| (on_device.slice(start..end), Counting::new(start, end - start));
        let merged = dev.merge_pairs(side(0, middle), side(middle, cx.len), invalid_order(cx));
        let Some((merged, from)) = unless_refused(merged)? else { return Ok(()) };
        are_all_pairs(&keys, &merged.to_vec()?, &from.to_vec()?)
    });
    family("segmented_sort_pairs", |dev, cx| {
        let (keys, offsets) = (cx.items(), [0, cx.len / 20, cx.len / 5, cx.len]);
        let (mut sorted, mut from) = (dev.upload(&keys)?, dev.collect(Counting::new(0, cx.len))?);
        let segments = dev.upload(&offsets)?;
        unless_refused(dev.segmented_sort_pairs(
            &mut sorted,
            &mut from,
            &segments,
            invalid_order(cx),
        ))?;
        let mut from = from.to_vec()?;
        are_pairs(&keys, &sorted.to_vec()?, &from)?;
        offsets.windows(2).for_each(|ends| from[ends[0]..ends[1]].sort_unstable());
        same("the values of each segment, in order", &from, &Vec::from_iter(0..cx.len))
    });
}

/// The kinds of invalid comparator: `>=`, always true, `<` on floats with NaNs, and a random result
/// for each pair.
pub(super) const KINDS: &[u64] = &[0, 1, 2, 3];

/// The comparator of the case's kind.
pub(super) fn invalid_order(cx: &Context) -> impl Order<u32> {
    let kind = cx.number as u32;
    ByLess(func!(|a: u32, b: u32| {
        if kind == 0 {
            a >> 28 >= b >> 28
        } else if kind == 1 {
            true
        } else if kind == 2 {
            (a as f32) * ((a & 3) as f32 / (a & 3) as f32) < b as f32 && b & 3 != 0
        } else {
            (a * 0x2545_f491 + b) * 0x2c1b_3c6d >> 31 == 1
        }
    }))
}

/// Returns the result, or `None` after an error, since a backend may detect such a comparator while
/// it runs.
pub(super) fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error @ (Error::Unsupported { .. } | Error::Compile { .. })) => Err(error),
        outcome => Ok(outcome.ok()),
    }
}

/// Passes if each of `found` is the key at its position.
fn are_pairs(keys: &[u32], found: &[u32], positions: &[usize]) -> Check {
    let mismatch = found.iter().zip(positions).find(|&(key, &at)| keys.get(at) != Some(key));
    equal("a key and a position that were no pair", mismatch, None)
}

/// As [`are_pairs`], and every position must appear exactly once.
pub(super) fn are_all_pairs(keys: &[u32], found: &[u32], positions: &[usize]) -> Check {
    are_pairs(keys, found, positions)?;
    let mut positions = positions.to_vec();
    positions.sort_unstable();
    same("the values, in order", &positions, &Vec::from_iter(0..keys.len()))
}
