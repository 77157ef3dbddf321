use super::orders::{FloatsDown, LowByte, OrderModel, Wide, Words};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("find/item=u32", Clause::Find, planted)
        .ordinary(lens(&[0, 1, 33, 2048, 20_011]))
        .ordinary(lens(SOME).offsets(&[4]))
        .medium(lens(&[300_007]).offsets(&[0, 1]))
        .medium(lens(MOST));
    registry
        .family("find/stops_early", Clause::Find, |dev, _| {
            let found = dev.find(Counting::new(0u64, 1 << 38), func!(|i: u64| i >= 5000))?;
            equal("the position", found, Some(5000))
        })
        .ordinary(once());
    registry
        .family("find/past_32_bits", Clause::Lengths, |dev, cx| {
            let last = cx.len - 1;
            let found = dev.find(Counting::new(0usize, cx.len), func!(|i: usize| i == last))?;
            equal("the position", found, Some(last))
        })
        .large(lens(&[(1 << 32) + 2]));
    registry
        .family("find/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| {
                equal("the position", dev.find(composite.source(), func!(|x: u32| x == 1))?, None)
            })
        })
        .medium(lens(&[3001, 300_007]));
    registry
        .family("is_sorted/key=u32", Clause::Find, sortedness::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 3001]).data(&[Distribution::Uniform, Distribution::Few]))
        .medium(lens(&[300_007]).offsets(&[0, 1]));
    registry
        .family("is_sorted/key=f32", Clause::SortFloats, sortedness::<B, FloatsDown>)
        .medium(lens(&[33, 300_007]).data(&[Distribution::Special]));
    registry
        .family("is_sorted/order=by_less", Clause::Find, sortedness::<B, LowByte>)
        .medium(lens(&[300_007]));
    registry
        .family("is_sorted/key=i32x80", Clause::WideItems, sortedness::<B, Wide>)
        .medium(lens(SOME).data(&[Distribution::Ties]));
}

/// The first, the last and two random places of the input, and a place past its end.
fn places(cx: &Context) -> Vec<usize> {
    let random = cx.below(cx.len as u64 + 1).into_iter().take(2).map(|place| place as usize);
    random.chain([0, cx.len.saturating_sub(1), cx.len]).collect()
}

/// No item before a place is odd, the one there is, and the later ones are either.
fn planted<B: Backend>(dev: &B, cx: &Context) -> Check {
    let has_parity = |parity: u32| func!(|x: u32| x & 1 == parity);
    for place in places(cx) {
        let mut items = cx.items::<u32>();
        items[..place].iter_mut().for_each(|item| *item &= !1);
        items.iter_mut().skip(place).take(1).for_each(|item| *item |= 1);
        let (items, expected) = (cx.guarded(&items)?, (place < cx.len).then_some(place));
        equal("the position", dev.find(items.slice(), has_parity(1))?, expected)?;
        equal("whether any is odd", dev.any(items.slice(), has_parity(1))?, expected.is_some())?;
        equal("whether all are even", dev.all(items.slice(), has_parity(0))?, expected.is_none())?;
    }
    Ok(())
}

/// Sorted keys, in which one pair of neighbours at a time is swapped. A pair that ties stays
/// sorted.
fn sortedness<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let sorted = R::sorted(cx);
    for place in places(cx) {
        let mut keys = sorted.clone();
        if place < cx.len {
            keys.swap(place, place.abs_diff(1).min(cx.len - 1));
        }
        let expected = keys.is_sorted_by(|a, b| R::compare(a, b).is_le());
        equal("the answer", dev.is_sorted(cx.guarded(&keys)?.slice(), R::order())?, expected)?;
    }
    Ok(())
}
