use upsweep_spec::Func;
use upsweep_spec::port::Body;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("select/item=u32", Clause::Results, words)
        .ordinary(lens(LENS).numbers("percent", &[50]))
        .ordinary(lens(&[9001]).numbers("percent", &[0, 1, 99, 100]))
        .ordinary(lens(SOME).numbers("percent", &[50]).offsets(OFFSETS))
        .medium(lens(MANY).numbers("percent", &[0, 1, 50, 100]))
        .medium(lens(MOST).numbers("percent", &[50]));
    registry
        .family("select/refuses_garbage", Clause::RealOperands, words)
        .ordinary(small_tiles().numbers("percent", &[50]))
        .medium(large_tiles().numbers("percent", &[50]));
    registry
        .family("select/item=u8", Clause::Results, |dev, cx| {
            typed(dev, cx, func!(|x: u8| x < 200), |&x| x < 200)
        })
        .ordinary(lens(SOME).offsets(&[0, 3]))
        .medium(lens(MANY).offsets(&[0, 1, 8]));
    registry
        .family("select/item=u16x3", Clause::Results, |dev, cx| {
            typed(dev, cx, func!(|x: [u16; 3]| x[0] < x[2]), |x| x[0] < x[2])
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("select/item=u64x128", Clause::WideItems, |dev, cx| {
            typed(dev, cx, func!(|x: [u64; 128]| x[0] < x[127]), |x| x[0] < x[127])
        })
        .ordinary(lens(&[301]))
        .medium(lens(&[20_011]));
    registry
        .family("select/item=tuple", Clause::Results, tuples)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("select/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("select/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
    registry
        .family("select/sink=fan", Clause::Sinks, |dev, cx| {
            let items = cx.tagged();
            let expected = kept(&items, 50);
            let mut composite = CompositeSink::new(dev, cx, expected.len())?;
            let count =
                dev.select_into(&dev.upload(&items)?, keep_percent(cx.tag, 50), composite.sink())?;
            composite.holds(count, &expected)
        })
        .ordinary(lens(&[0, 33, 3001]))
        .medium(lens(MANY));
    registry
        .family("select/sink=discard", Clause::Discard, |dev, cx| {
            let items = cx.tagged();
            let count =
                dev.select_into(&dev.upload(&items)?, keep_percent(cx.tag, 50), Discard::new())?;
            equal("the count", count, kept(&items, 50).len())
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
}

/// Accepts about this share of tagged items, and divides any other by zero.
pub(super) fn keep_percent(tag: u32, percent: u32) -> Func<(u32,), bool, impl Body<(u32,), bool>> {
    func!(|x: u32| x / ((x >> 24 == tag) as u32) % 100 < percent)
}

/// The items that [`keep_percent`] accepts.
pub(super) fn kept(items: &[u32], percent: u32) -> Vec<u32> {
    items.iter().copied().filter(|x| x % 100 < percent).collect()
}

fn words<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, percent) = (cx.tagged(), cx.number as u32);
    selects(dev, cx, &items, keep_percent(cx.tag, percent), &kept(&items, percent))
}

fn typed<B: Backend, T: Element>(
    dev: &B,
    cx: &Context,
    keep: Func<(T,), bool, impl Body<(T,), bool>>,
    model: fn(&T) -> bool,
) -> Check {
    let items = cx.items();
    let mut expected = items.clone();
    expected.retain(model);
    selects(dev, cx, &items, keep, &expected)
}

fn selects<B: Backend, T: Element>(
    dev: &B,
    cx: &Context,
    items: &[T],
    keep: Func<(T,), bool, impl Body<(T,), bool>>,
    expected: &[T],
) -> Check {
    let mut output = cx.output(expected.len())?;
    let count = dev.select_into(cx.guarded(items)?.slice(), keep, output.slice_mut())?;
    equal("the count", count, expected.len())?;
    output.holds("the output", expected)
}

/// The field that the function ignores must arrive too.
fn tuples<B: Backend>(dev: &B, cx: &Context) -> Check {
    let inverted: Vec<_> = (0..cx.len as u64).map(|i| !i).collect();
    let input = (Counting::new(0u32, cx.len), &dev.upload(&inverted)?);
    let (first, second) = dev.select(input, func!(|pair: (u32, u64)| pair.0 % 2 == 1))?;
    let odd = (1..cx.len as u32).step_by(2);
    same("the first field", &first.to_vec()?, &Vec::from_iter(odd.clone()))?;
    same("the second field", &second.to_vec()?, &Vec::from_iter(odd.map(|i| !u64::from(i))))
}

fn from_composite<B: Backend>(dev: &B, cx: &Context, composite: &CompositeSource) -> Check {
    let expected: Vec<_> = composite.items.iter().copied().filter(|x| x & 1 == 1).collect();
    let odd = func!(|x: u32| x & 1 == 1);
    cx.fills(&expected, &|output| dev.select_into(composite.source(), odd, output))
}
