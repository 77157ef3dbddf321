use super::operators::{self, Composition, Fold, LongSum, OperatorModel, Sum, TaggedSum, WholeSum};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    operators::register::<B, Inclusive>(registry);
    operators::family::<B, Exclusive, Sum>(registry, operators::every_len);
    operators::family::<B, Exclusive, Composition>(registry, operators::every_edge);
    operators::family::<B, Exclusive, TaggedSum>(registry, operators::every_edge);
    operators::family::<B, Exclusive, LongSum>(registry, operators::one_len);
    operators::family::<B, Exclusive, WholeSum>(registry, operators::one_len);
    registry
        .family("inclusive_scan/in_place/item=u32", Clause::InPlace, |dev, cx| {
            let (items, expected) = inclusive::<Sum>(cx);
            let mut target = cx.guarded(&items)?;
            dev.inclusive_scan_in_place(target.slice_mut(), Add)?;
            target.holds("the target", &expected)
        })
        .ordinary(lens(&[0, 1, 3001]))
        .ordinary(lens(SOME).offsets(&[3]))
        .medium(lens(MANY));
    registry
        .family("exclusive_scan/in_place/item=tuple", Clause::InPlace, tuples_in_place)
        .ordinary(lens(&[0, 3, 3001]))
        .ordinary(lens(SOME).offsets(&[3]))
        .medium(lens(MANY));
    registry.family("inclusive_scan/widened", Clause::Accumulator, widened).ordinary(lens(SOME));
    registry
        .family("inclusive_scan/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("inclusive_scan/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
    registry
        .family("inclusive_scan/sink=fan", Clause::Sinks, |dev, cx| {
            let (items, expected) = inclusive::<TaggedSum>(cx);
            let (input, mut composite) =
                (cx.guarded(&items)?, CompositeSink::new(dev, cx, cx.len)?);
            let count =
                dev.inclusive_scan_into(input.slice(), TaggedSum::operator(cx), composite.sink())?;
            composite.holds(count, &expected)
        })
        .ordinary(lens(&[0, 33, 3001]))
        .medium(lens(MANY));
    registry
        .family("exclusive_scan/sink=discard", Clause::Discard, |dev, cx| {
            let count =
                dev.exclusive_scan_into(Counting::new(0u32, cx.len), 0, Add, Discard::new());
            equal("the count", count?, cx.len)
        })
        .ordinary(lens(SOME));
}

struct Inclusive;
struct Exclusive;

impl Fold for Inclusive {
    const NAME: &str = "inclusive_scan";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (items, expected) = inclusive::<A>(cx);
        let (input, mut output) = (cx.guarded(&items)?, cx.output(cx.len)?);
        let count = dev.inclusive_scan_into(input.slice(), A::operator(cx), output.slice_mut())?;
        equal("the count", count, cx.len)?;
        output.holds_computed("the output", &expected)
    }
}

impl Fold for Exclusive {
    const NAME: &str = "exclusive_scan";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (items, expected) = exclusive::<A>(cx);
        let (input, mut output) = (cx.guarded(&items)?, cx.output(cx.len)?);
        let (start, operator) = (A::start(cx), A::operator(cx));
        let count = dev.exclusive_scan_into(input.slice(), start, operator, output.slice_mut())?;
        equal("the count", count, cx.len)?;
        output.holds_computed("the output", &expected)
    }
}

fn running<A: OperatorModel>(mut items: Vec<A::Item>) -> Vec<A::Item> {
    for i in 1..items.len() {
        items[i] = A::combine(items[i - 1], items[i]);
    }
    items
}

/// Items, and their inclusive scan.
fn inclusive<A: OperatorModel>(cx: &Context) -> (Vec<A::Item>, Vec<A::Item>) {
    let items = A::items(cx);
    (items.clone(), running::<A>(items))
}

/// Items, and their exclusive scan.
fn exclusive<A: OperatorModel>(cx: &Context) -> (Vec<A::Item>, Vec<A::Item>) {
    let items = A::items(cx);
    let mut totals = running::<A>([&[A::start(cx)], &items[..]].concat());
    totals.pop();
    (items, totals)
}

fn tuples_in_place<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (narrow, wide) = (exclusive::<Sum>(cx), exclusive::<LongSum>(cx));
    let (mut first, mut second) = (cx.guarded(&narrow.0)?, cx.guarded(&wide.0)?);
    let start = (Sum::start(cx), LongSum::start(cx));
    dev.exclusive_scan_in_place((first.slice_mut(), second.slice_mut()), start, (Add, Add))?;
    first.holds("the first field", &narrow.1)?;
    second.holds("the second field", &wide.1)
}

fn widened<B: Backend>(dev: &B, cx: &Context) -> Check {
    let bytes = cx.items::<u8>();
    let expected = running::<LongSum>(bytes.iter().map(|&byte| byte.into()).collect());
    let totals = dev.inclusive_scan(dev.upload(&bytes)?.map(func!(|x: u8| x as i64)), Add)?;
    same("the output", &totals.to_vec()?, &expected)
}

fn from_composite<B: Backend>(dev: &B, cx: &Context, composite: &CompositeSource) -> Check {
    let expected = running::<Sum>(composite.items.clone());
    cx.fills(&expected, &|output| dev.inclusive_scan_into(composite.source(), Add, output))
}
