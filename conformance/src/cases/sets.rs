use std::collections::HashSet;

use upsweep_spec::port::SetOperation::{self, *};

use super::invalid_orders::{KINDS, invalid_order, unless_refused};
use super::orders::{Digits, FloatsDown, LowByte, OrderModel, Wide, Words, picked};
use super::prelude::*;

const OPERATIONS: [SetOperation; 4] = [Union, Intersection, Difference, SymmetricDifference];

/// The number of a case is the first input's share of the keys, in percent.
pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    use Distribution::{Duplicates, Equal, Few, Narrow, Special, Ties, Uniform, Zipf};
    // Under this order, keys that differ can tie, so a result shows which copies it has.
    registry
        .family("set_operations/order=by_less", Clause::Sets, multisets::<B, LowByte>)
        .ordinary(lens(&[0, 1, 2, 33]).numbers("first", &[50]))
        .ordinary(lens(SOME).data(&[Uniform, Few, Equal]).numbers("first", &[50]))
        .ordinary(lens(SOME).data(&[Zipf]).numbers("first", &[0, 10, 90, 100]))
        .medium(lens(&[131_073]).data(&[Uniform, Equal]).numbers("first", &[30, 50]));
    registry
        .family("set_operations/key=u32", Clause::Sets, multisets::<B, Words>)
        .ordinary(lens(SOME).data(&[Duplicates]).numbers("first", &[50]))
        .medium(
            lens(&[131_073]).data(&[Uniform, Duplicates, Narrow]).numbers("first", &[1, 50, 99]),
        )
        .medium(lens(&[131_073]).data(&[Zipf]).numbers("first", &[50]).offsets(&[1]))
        .medium(lens(&[1_000_003]).data(&[Duplicates]).numbers("first", &[50]));
    registry
        .family("set_operations/key=f32", Clause::SortFloats, multisets::<B, FloatsDown>)
        .medium(lens(&[20_011]).data(&[Special]).numbers("first", &[50]));
    registry
        .family("set_operations/order=by_key", Clause::Sets, multisets::<B, Digits>)
        .medium(lens(&[131_073]).numbers("first", &[60]));
    registry
        .family("set_operations/key=i32x80", Clause::WideItems, multisets::<B, Wide>)
        .medium(lens(SOME).data(&[Ties]).numbers("first", &[50]));
    registry
        .family("set_operations/sink_too_small", Clause::Errors, |dev, cx| {
            let (keys, mut output) = (cx.guarded(&LowByte::sorted(cx))?, cx.output(cx.len / 2)?);
            let outcome = dev.set_union_into(
                keys.slice(),
                keys.slice(),
                LowByte::order(),
                output.slice_mut(),
            );
            output.read("the output")?;
            refused(
                "a union",
                outcome,
                Error::SinkTooSmall { capacity: cx.len / 2, needed: cx.len },
            )
        })
        .ordinary(lens(SOME))
        .medium(lens(&[131_073]));
    registry
        .family("set_operations/unsorted", Clause::Unsorted, |dev, cx| {
            keeps_to_its_keys(dev, cx, LowByte::order())
        })
        .ordinary(lens(&[13, 3001]))
        .medium(lens(&[131_073]));
    registry
        .family("set_operations/invalid_comparator", Clause::SortInvalid, |dev, cx| {
            keeps_to_its_keys(dev, cx, invalid_order(cx))
        })
        .medium(lens(&[1501, 300_007]).numbers("kind", KINDS));
}

fn operate<B: Backend, S: Source>(
    dev: &B,
    operation: SetOperation,
    [first, second]: [S; 2],
    order: impl Order<S::Item>,
    output: impl Sink<S::Item>,
) -> Result<usize> {
    match operation {
        Union => dev.set_union_into(first, second, order, output),
        Intersection => dev.set_intersection_into(first, second, order, output),
        Difference => dev.set_difference_into(first, second, order, output),
        SymmetricDifference => dev.set_symmetric_difference_into(first, second, order, output),
    }
}

/// The expected keys come from counting the copies in each run, and not from a merge.
fn multisets<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let keys = cx.items();
    let sides = cx.below(100).into_iter().map(|draw| u64::from(draw) < cx.number);
    let sorted = Vec::from_iter(picked(&keys, &R::argsort(&keys)).into_iter().zip(sides));
    let side = |keys: &[(R::Key, bool)], is_first: bool| {
        Vec::from_iter(keys.iter().filter(|key| key.1 == is_first).map(|key| key.0))
    };
    let (first, second) = (cx.guarded(&side(&sorted, true))?, cx.guarded(&side(&sorted, false))?);

    for operation in OPERATIONS {
        let mut expected = Vec::new();
        for run in sorted.chunk_by(|a, b| R::compare(&a.0, &b.0).is_eq()) {
            let (a, b) = (side(run, true), side(run, false));
            let pairs = a.len().min(b.len());
            expected.extend(match operation {
                Union => [&a, &b[pairs..]].concat(),
                Intersection => a[..pairs].to_vec(),
                Difference => a[pairs..].to_vec(),
                SymmetricDifference => [&a[pairs..], &b[pairs..]].concat(),
            });
        }
        let (inputs, mut output) = ([first.slice(), second.slice()], cx.output(expected.len())?);
        let count = operate(dev, operation, inputs, R::order(), output.slice_mut())?;
        equal(&format!("the count of the {operation:?}"), count, expected.len())?;
        output.holds(&format!("the {operation:?}"), &expected)?;
    }
    Ok(())
}

/// On inputs that are not in order, the result has only their keys, and no more than it may.
fn keeps_to_its_keys<B: Backend, K: Element + Eq + std::hash::Hash + std::fmt::Debug>(
    dev: &B,
    cx: &Context,
    order: impl Order<K>,
) -> Check {
    let (first, second) = (cx.items::<K>(), cx.items::<K>());
    let known = HashSet::<&K>::from_iter(first.iter().chain(&second));
    let (first, second) = (cx.guarded(&first)?, cx.guarded(&second)?);
    for operation in OPERATIONS {
        let mut output = cx.output(operation.most(cx.len, cx.len))?;
        let outcome =
            operate(dev, operation, [first.slice(), second.slice()], order, output.slice_mut());
        if matches!(outcome, Err(Error::SinkTooSmall { .. })) {
            return wrong(format_args!("the {operation:?} has too many keys"));
        }
        let (count, found) = (unless_refused(outcome)?.unwrap_or(0), output.read("the output")?);
        equal(
            "a key of neither input",
            found[..count].iter().find(|key| !known.contains(key)),
            None,
        )?;
    }
    Ok(())
}
