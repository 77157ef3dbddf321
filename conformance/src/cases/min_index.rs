use super::orders::{
    DIRECTIONS, Digits, FloatsDown, LowByte, OrderModel, Wide, Words, in_direction,
};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("min_index/key=u32", Clause::MinIndex, first::<B, Words>)
        .ordinary(lens(LENS))
        .ordinary(lens(SOME).data(&[Distribution::Few, Distribution::Equal]).offsets(&[0, 1]))
        .medium(lens(MANY).data(&[Distribution::Uniform, Distribution::Narrow]))
        .medium(lens(MOST));
    registry
        .family("min_index/key=f32", Clause::MinIndex, first::<B, FloatsDown>)
        .ordinary(lens(&[2, 5, 3001]).data(&[Distribution::Special, Distribution::Normal]))
        .medium(lens(MANY).data(&[Distribution::Special, Distribution::Normal]));
    registry
        .family("max_index/key=f32", Clause::MinIndex, greatest_float)
        .ordinary(lens(&[2, 5, 3001]).data(&[Distribution::Special, Distribution::Normal]))
        .medium(lens(MANY).data(&[Distribution::Special]));
    registry.family("max_index/key=tuple", Clause::MinIndex, greatest_tuple).ordinary(once());
    registry
        .family("min_index/order=by_key", Clause::MinIndex, first::<B, Digits>)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("min_index/order=by_less", Clause::MinIndex, first::<B, LowByte>)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("min_index/key=i32x80", Clause::WideItems, first::<B, Wide>)
        .ordinary(lens(&[601]).data(&[Distribution::Ties]))
        .medium(lens(&[20_011]).data(&[Distribution::Ties]));
    registry
        .family("min_index/order=tuple", Clause::MinIndex, tuples)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("min_index/at_each_end", Clause::MinIndex, |dev, cx| {
            let rising = Counting::new(5u32, cx.len);
            equal("the least", dev.min_index(rising)?, Some(0))?;
            equal("the greatest", dev.max_index(rising)?, Some(cx.len - 1))
        })
        .ordinary(lens(&[1, 3, 1024, 3001]))
        .medium(lens(MANY));
    registry
        .family("min_index/past_32_bits", Clause::Lengths, |dev, cx| {
            equal("the greatest", dev.max_index(Counting::new(0u64, cx.len))?, Some(cx.len - 1))
        })
        .large(lens(&[(1 << 32) + 2]));
    registry
        .family("min_index/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| {
                let expected = (0..cx.len).min_by_key(|&at| composite.items[at]);
                equal("the position", dev.min_index(composite.source())?, expected)
            })
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
}

fn first<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let keys = cx.items();
    let expected = (0..cx.len).min_by(|&a, &b| R::compare(&keys[a], &keys[b]));
    equal("the position", dev.min_index_by(cx.guarded(&keys)?.slice(), R::order())?, expected)
}

/// Each function and each direction has a capture of its own, which must not be mixed up.
fn tuples<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (a, b, c) = (cx.below(100), cx.below(3), cx.below(100));
    let (five, seven) = (5u32, 7u32);
    let by_sevens = ByLess(func!(|x: u32, y: u32| x / seven < y / seven));
    let by_fives = ByKey(func!(|x: u32| x % five));
    let keys = (&dev.upload(&a)?, &dev.upload(&b)?, &dev.upload(&c)?);
    for (first, last) in DIRECTIONS.into_iter().flat_map(|one| DIRECTIONS.map(|two| (one, two))) {
        let order = (by_fives.in_direction(first), Descending, by_sevens.in_direction(last));
        let expected = (0..cx.len).min_by(|&i, &j| {
            in_direction((a[i] % 5).cmp(&(a[j] % 5)), first)
                .then(b[j].cmp(&b[i]))
                .then(in_direction((c[i] / 7).cmp(&(c[j] / 7)), last))
        });
        equal("the position", dev.min_index_by(keys, order)?, expected)?;
    }
    Ok(())
}

/// The key that is found is the first that equals what `Max` gives.
fn greatest_float<B: Backend>(dev: &B, cx: &Context) -> Check {
    let with_a_nan = vec![2.0, f32::NAN, 7.0, -4.0];
    for keys in [with_a_nan, vec![f32::NAN; 3], cx.items()] {
        let greatest = keys.iter().copied().fold(f32::NAN, f32::max);
        let expected = keys.iter().position(|&key| key == greatest || greatest.is_nan());
        equal("the position", dev.max_index(&dev.upload(&keys)?)?, expected)?;
    }
    Ok(())
}

/// In each field a NaN is below every number, and ties with another NaN.
fn greatest_tuple<B: Backend>(dev: &B, _: &Context) -> Check {
    let nan = f32::NAN;
    let flags = dev.upload(&[u8::MAX, 0, u8::MAX, u8::MAX, u8::MAX, u8::MAX])?;
    let rows = [[nan, nan], [9.0, 9.0], [-nan, 1.0], [-5.0, nan], [-5.0, -1.0], [nan, 9.0]];
    let rows = dev.upload(&rows)?;
    for (len, expected) in [(2, 0), (3, 2), (4, 3), (6, 4)] {
        equal("the position", dev.max_index((&flags, &rows).slice(..len))?, Some(expected))?;
    }
    Ok(())
}
