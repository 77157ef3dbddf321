use super::orders::{Digits, FloatsDown, OrderModel, Wide, Words, in_each_direction};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("bounds/key=u32", Clause::Bounds, bounds::<B, Words>)
        .ordinary(lens(&[0, 1, 2, 3, 7, 8, 9, 255, 256, 3001]).data(&[Distribution::Narrow]))
        .ordinary(lens(&[601]).data(&[Distribution::Few, Distribution::Equal]).offsets(&[0, 1]))
        .medium(lens(MANY).data(&[Distribution::Uniform, Distribution::Zipf]));
    registry
        .family("bounds/key=f32", Clause::Bounds, bounds::<B, FloatsDown>)
        .ordinary(lens(&[601]).data(&[Distribution::Special]))
        .medium(lens(MANY).data(&[Distribution::Normal]));
    registry.family("bounds/order=by_key", Clause::Bounds, bounds::<B, Digits>).medium(lens(MANY));
    registry
        .family("bounds/order=direction", Clause::SortDirection, in_each_direction!(bounds))
        .medium(lens(&[3001, 300_007]).data(&[Distribution::Zipf]));
    registry
        .family("bounds/key=i32x80", Clause::WideItems, bounds::<B, Wide>)
        .ordinary(lens(&[33]).data(&[Distribution::Ties]))
        .medium(lens(SOME).data(&[Distribution::Ties]));
    registry
        .family("bounds/unsorted", Clause::Unsorted, |dev, cx| {
            let (items, mut found) = (cx.guarded(&cx.items())?, cx.output::<u32>(cx.len)?);
            dev.upper_bound_into(items.slice(), items.slice(), Words::order(), found.slice_mut())?;
            let greatest = found.read("the bounds")?.into_iter().max().unwrap_or(0);
            equal("whether all are in range", greatest as usize <= cx.len, true)
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("bounds/past_32_bits", Clause::Lengths, |dev, _| {
            let (sorted, keys) =
                (Counting::new(0u64, 1 << 36), dev.upload(&[5, 1 << 35, u64::MAX])?);
            same(
                "the bounds",
                &dev.lower_bound(sorted, &keys, Ascending)?.to_vec()?,
                &[5, 1 << 35, 1 << 36],
            )?;
            let outcome = dev.lower_bound_into(sorted, &keys, Ascending, &mut dev.zeros::<u32>(0)?);
            refused(
                "32-bit bounds",
                outcome,
                Error::TooLong { len: 1 << 36, limit: u32::MAX as usize },
            )
        })
        .ordinary(once());
    registry
        .family("bounds/source=faulty", Clause::AfterError, |dev, _| {
            let sorted = Counting::new(0u32, 1).map(func!(|i: u32| 1 / i));
            let outcome = dev.lower_bound(sorted, Counting::new(0, 9), Ascending);
            refused("a search of a faulty source", outcome, Error::DivisionByZero)
        })
        .ordinary(once());
}

/// Searches for keys that are present and for keys that may not be. The expected bounds come from
/// counting, not from searching.
fn bounds<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let sorted = R::sorted(cx);
    let mut keys =
        Vec::from_iter(sorted.iter().step_by(cx.len / 100 + 1).chain(sorted.last()).copied());
    keys.extend(cx.items::<R::Key>().into_iter().take(50));
    keys.push(upsweep_spec::Item::zeroed());
    let counts = |most| {
        let count = |key| sorted.iter().filter(|item| R::compare(item, key) <= most).count() as u32;
        Vec::from_iter(keys.iter().map(count))
    };
    let (items, sought, mut found) =
        (cx.guarded(&sorted)?, cx.guarded(&keys)?, cx.output(keys.len())?);
    dev.lower_bound_into(items.slice(), sought.slice(), R::order(), found.slice_mut())?;
    found.holds("the lower bounds", &counts(std::cmp::Ordering::Less))?;
    dev.upper_bound_into(items.slice(), sought.slice(), R::order(), found.slice_mut())?;
    found.holds("the upper bounds", &counts(std::cmp::Ordering::Equal))
}
