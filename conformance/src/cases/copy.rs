//! Copies, transforms and fills.

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    copies(registry);
    transforms(registry);
    fills(registry);
}

fn copies<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("copy/item=u32", Clause::Results, copy::<B, u32>)
        .ordinary(lens(&[0, 1, 20_011]))
        .ordinary(lens(SOME).offsets(OFFSETS))
        .medium(lens(MANY));
    registry
        .family("copy/item=u8x3", Clause::Results, copy::<B, [u8; 3]>)
        .ordinary(lens(SOME).offsets(&[0, 5]))
        .medium(lens(MANY));
    registry
        .family("copy/item=u64x8192", Clause::WideItems, copy::<B, [u64; 8192]>)
        .ordinary(lens(&[3]))
        .medium(lens(&[301]));
    registry
        .family("copy/source=counting", Clause::Sources, |dev, cx| {
            let up = Counting::new(100i8, cx.len);
            let (wrapped, down) = dev.collect((up, Counting::new(u64::MAX - 9, cx.len).rev()))?;
            let steps = 0..cx.len as u64;
            let expected = Vec::from_iter(steps.clone().map(|i| (100 + i) as i8));
            same("the count from 100", &wrapped.to_vec()?, &expected)?;
            let expected = Vec::from_iter(steps.rev().map(|i| i.wrapping_sub(10)));
            same("the reversed count", &down.to_vec()?, &expected)
        })
        .ordinary(lens(&[0, 3001]))
        .medium(lens(MANY));
    registry
        .family("copy/source=gather/item=u32x64", Clause::Sources, |dev, cx| {
            let (rows, picks) = (cx.items::<[u32; 64]>(), cx.below(cx.len as u64));
            let expected = Vec::from_iter(picks.iter().map(|&pick| rows[pick as usize]));
            let found = dev.collect(dev.upload(&rows)?.gather(&dev.upload(&picks)?))?;
            same("the output", &found.to_vec()?, &expected)
        })
        .ordinary(lens(&[301]))
        .medium(lens(&[100_003]));
    registry
        .family("copy/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(&[0, 3001]))
        .medium(lens(MANY));
    registry
        .family("copy/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(&[1, 3001]))
        .medium(lens(&[300_007]));
    registry
        .family("copy/sink=fan", Clause::Sinks, |dev, cx| {
            let (items, mut composite) = (cx.tagged(), CompositeSink::new(dev, cx, cx.len)?);
            let count = dev.copy(&dev.upload(&items)?, composite.sink())?;
            composite.holds(count, &items)
        })
        .ordinary(lens(&[0, 33, 3001]))
        .medium(lens(MANY));
    registry
        .family("copy/sink=discard", Clause::Discard, |dev, cx| {
            equal("the count", dev.copy(&dev.zeros::<u32>(cx.len)?, Discard::new())?, cx.len)
        })
        .ordinary(lens(SOME));
}

fn transforms<B: Backend>(registry: &mut Registry<B>) {
    macro_rules! five_more {
        ($($ty:ident)*) => {$(
            let name = concat!("transform/source=constant/item=", stringify!($ty));
            registry
                .family(name, Clause::Sources, |dev, cx| {
                    let value = cx.below(201)[0];
                    five_more::<B, $ty>(dev, cx, value as $ty, (value + 5) as $ty)
                })
                .basic(lens(&[1024]));
        )*};
    }
    five_more!(i32 u32 u64 f32);
    registry
        .family("transform/refuses_garbage", Clause::RealOperands, |dev, cx| {
            let (items, mut output) = (cx.tagged(), cx.output(cx.len)?);
            dev.transform_into(
                cx.guarded(&items)?.slice(),
                require_tag(cx.tag),
                output.slice_mut(),
            )?;
            output.holds("the output", &items)
        })
        .ordinary(small_tiles().offsets(&[0, 1]))
        .medium(large_tiles().offsets(&[0, 1]))
        .medium(lens(MOST));
    registry
        .family("transform/item=i16", Clause::Results, |dev, cx| {
            let (items, mut output) = (cx.items::<i16>(), cx.output(cx.len)?);
            dev.transform_into(
                cx.guarded(&items)?.slice(),
                func!(|x: i16| x + 1),
                output.slice_mut(),
            )?;
            output.holds("the output", &Vec::from_iter(items.iter().map(|x| x.wrapping_add(1))))
        })
        .ordinary(lens(&[9001]).offsets(&[0, 1, 2, 3, 4, 5, 6, 7]))
        .medium(lens(&[300_007]).offsets(&[0, 1, 2, 3, 4, 5, 6, 7]));
    registry
        .family("transform/in_place/item=tuple", Clause::InPlace, |dev, cx| {
            let (bytes, words) = (cx.items::<u8>(), cx.items::<u64>());
            let (mut first, mut second) = (cx.guarded(&bytes)?, cx.guarded(&words)?);
            let crossed = func!(|pair: (u8, u64)| (pair.1 as u8, pair.0 as u64));
            dev.transform_in_place((first.slice_mut(), second.slice_mut()), crossed)?;
            first.holds("the first field", &Vec::from_iter(words.iter().map(|&x| x as u8)))?;
            second.holds("the second field", &Vec::from_iter(bytes.iter().map(|&x| x.into())))
        })
        .ordinary(lens(&[0, 3001]))
        .ordinary(lens(SOME).offsets(&[1]))
        .medium(lens(MANY));
}

fn fills<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("fill/item=u8", Clause::Results, fill::<B, u8>)
        .ordinary(lens(&[0, 1, 9001]))
        .ordinary(lens(&[2, 3001]).offsets(&[1, 12]))
        .medium(lens(MANY).offsets(&[0, 1]));
    registry
        .family("fill/item=f32x3", Clause::Results, fill::<B, [f32; 3]>)
        .ordinary(lens(SOME).offsets(&[0, 1]))
        .medium(lens(MANY));
    registry
        .family("fill/item=u32x10000", Clause::WideItems, fill::<B, [u32; 10_000]>)
        .ordinary(lens(&[1, 3]))
        .medium(lens(&[301]));
}

fn copy<B: Backend, T: Element>(dev: &B, cx: &Context) -> Check {
    let items = cx.items::<T>();
    let (input, mut output) = (cx.guarded(&items)?, cx.output(cx.len)?);
    equal("the count", dev.copy(input.slice(), output.slice_mut())?, cx.len)?;
    output.holds("the output", &items)?;
    input.holds("the input", &items)
}

fn from_composite<B: Backend>(dev: &B, cx: &Context, composite: &CompositeSource) -> Check {
    cx.fills(&composite.items, &|output| dev.copy(composite.source(), output))
}

/// One function serves every type of number.
fn five_more<B: Backend, T: Number>(dev: &B, cx: &Context, value: T, expected: T) -> Check {
    let found = dev.transform(Constant::new(value, cx.len), func!(|x: T| 5 as T + x))?;
    same("the output", &found.to_vec()?, &vec![expected; cx.len])
}

fn fill<B: Backend, T: Element>(dev: &B, cx: &Context) -> Check {
    let value = cx.items::<T>().pop().unwrap_or_else(upsweep_spec::Item::zeroed);
    let mut target = cx.output(cx.len)?;
    dev.fill(target.slice_mut(), value)?;
    target.holds("the target", &vec![value; cx.len])
}
