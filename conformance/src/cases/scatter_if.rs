//! Scatters that skip items. The indices of the skipped ones are out of range.

use super::operators::{Composition, Fold, LongSum, OperatorModel, Sum, family};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    // There are this many places for every ten items.
    registry
        .family("scatter_if/item=u32", Clause::Scatter, distinct::<B, u32>)
        .ordinary(lens(&[0, 1, 3001]).numbers("places", &[10]))
        .medium(lens(MANY).numbers("places", &[10]));
    registry
        .family("scatter_if/item=u32x9", Clause::Scatter, distinct::<B, [u32; 9]>)
        .medium(lens(&[1, 100_003]).numbers("places", &[10, 50]));
    registry
        .family("scatter_if/target=packed", Clause::Scatter, packed)
        .medium(lens(&[0, 1, 100_003]));
    registry.family("scatter_if/errors", Clause::Errors, errors).ordinary(lens(&[601]));

    family::<B, ScatterReduceIf, Sum>(registry, |family| {
        family.ordinary(lens(&[0, 1, 3001]).numbers("places", &[7]));
        family.medium(lens(MANY).numbers("places", &[7, 100_000]));
    });
    family::<B, ScatterReduceIf, Composition>(registry, |family| {
        family.ordinary(lens(&[601]).numbers("places", &[7]));
        family.medium(lens(MANY).numbers("places", &[7, 100_000]));
    });
    family::<B, ScatterReduceIf, LongSum>(registry, |family| {
        family.medium(lens(MANY).numbers("places", &[7, 100_000]));
    });
}

/// `indices`, but for about a third that become -1, and the flags of the others.
fn with_some_skipped(cx: &Context, indices: &[u32]) -> (Vec<i32>, Vec<bool>) {
    let keep = Vec::from_iter(cx.below(3).into_iter().map(|third| third > 0));
    let index = |(&index, &keep): (&u32, &bool)| if keep { index as i32 } else { -1 };
    (Vec::from_iter(indices.iter().zip(&keep).map(index)), keep)
}

fn distinct<B: Backend, T: Element>(dev: &B, cx: &Context) -> Check {
    let len = cx.len * cx.number as usize / 10;
    let (items, mut target) = (cx.items::<T>(), cx.output(len)?);
    let (places, keep) = with_some_skipped(cx, &cx.distinct(len));
    let mut expected = target.read("the target")?;
    for i in (0..cx.len).filter(|&i| keep[i]) {
        expected[places[i] as usize] = items[i];
    }
    let (items, places, keep) = (dev.upload(&items)?, dev.upload(&places)?, dev.upload(&keep)?);
    dev.scatter_if(&items, &places, &keep, target.slice_mut())?;
    target.holds("the target", &expected)
}

fn packed<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (symbols, mut target) = (cx.below(500), dev.packed_zeros(cx.len, 500)?);
    let (places, keep) = with_some_skipped(cx, &cx.distinct(cx.len));
    let mut expected = vec![0; cx.len];
    for i in (0..cx.len).filter(|&i| keep[i]) {
        expected[places[i] as usize] = symbols[i];
    }
    dev.scatter_if(
        &dev.upload(&symbols)?,
        &dev.upload(&places)?,
        &dev.upload(&keep)?,
        &mut target,
    )?;
    same("the symbols", &dev.collect(&target)?.to_vec()?, &expected)
}

/// The index of an item that is kept is still checked, and no place is needed if none is kept.
fn errors<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, mut flags) = (dev.zeros::<u32>(cx.len)?, vec![false; cx.len]);
    let (places, none) = (dev.upload(&vec![u32::MAX; cx.len])?, dev.upload(&flags)?);
    dev.scatter_if(&items, &places, &none, &mut dev.zeros(0)?)?;
    dev.scatter_reduce_if(&items, &places, &none, Add, &mut dev.zeros(0)?)?;

    flags[cx.len / 2] = true;
    let (one, mut target) = (dev.upload(&flags)?, dev.zeros::<u32>(7)?);
    let error = || Error::IndexOutOfRange { index: u32::MAX.into(), len: 7 };
    refused("a scatter", dev.scatter_if(&items, &places, &one, &mut target), error())?;
    refused("a sum", dev.scatter_reduce_if(&items, &places, &one, Add, &mut target), error())?;

    let outcome = dev.scatter_if(&items, &places, one.slice(1..), &mut target);
    refused("too few flags", outcome, Error::LengthMismatch { left: cx.len, right: cx.len - 1 })
}

struct ScatterReduceIf;

impl Fold for ScatterReduceIf {
    const NAME: &str = "scatter_reduce_if";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (items, (places, keep)) = (A::items(cx), with_some_skipped(cx, &cx.below(cx.number)));
        let mut expected = vec![A::start(cx); cx.number as usize];
        let mut target = cx.guarded(&expected)?;
        for i in (0..cx.len).filter(|&i| keep[i]) {
            let place = &mut expected[places[i] as usize];
            *place = A::combine(*place, items[i]);
        }
        let (items, places, keep) = (dev.upload(&items)?, dev.upload(&places)?, dev.upload(&keep)?);
        dev.scatter_reduce_if(&items, &places, &keep, A::operator(cx), target.slice_mut())?;
        target.holds("the target", &expected)
    }
}
