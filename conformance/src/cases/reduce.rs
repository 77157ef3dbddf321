use upsweep_spec::half::f16;

use super::operators::{self, Fold, OperatorModel, Sum};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    operators::register::<B, Reduce>(registry);
    registry
        .family("reduce/op=each_built_in/item=tuple", Clause::Results, built_ins)
        .ordinary(lens(&[5, 3001]))
        .medium(lens(MANY));
    registry
        .family("reduce/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("reduce/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
    registry
        .family("reduce/op=add_min_max/item=arrays", Clause::EachNumber, arrays)
        .ordinary(lens(SOME).data(&[Distribution::Normal, Distribution::Special]))
        .medium(lens(&[50_003]));
    registry.family("reduce/item=holds_nothing", Clause::Results, empty_fields).ordinary(once());
    registry.family("reduce/back_to_back", Clause::Results, back_to_back).ordinary(lens(SOME));
}

/// A box around some points, and a sum of halves that would stall at 2048 in their own type.
fn arrays<B: Backend>(dev: &B, cx: &Context) -> Check {
    let points = cx.items::<[f32; 2]>();
    let stored = cx.guarded(&points)?;
    let terms = Constant::new([f16::ONE, f16::NEG_ONE], cx.len);
    let start = ([f32::NAN; 2], [f32::NAN; 2], [f16::ZERO; 2]);
    let (least, greatest, sums) =
        dev.reduce((stored.slice(), stored.slice(), terms), start, (Min, Max, Add))?;
    for axis in 0..2 {
        let numbers = || points.iter().map(|point| point[axis]).filter(|x| !x.is_nan());
        let found = [least[axis], greatest[axis]].map(|x| (!x.is_nan()).then_some(x.to_bits()));
        let expected = [numbers().min_by(f32::total_cmp), numbers().max_by(f32::total_cmp)];
        equal("the bits of the bounds", found, expected.map(|x| x.map(f32::to_bits)))?;
    }
    equal("the sums", sums, [cx.len as f32, -(cx.len as f32)].map(f16::from_f32))
}

/// No transfer comes between the calls, so each may start while the last one is still running.
fn back_to_back<B: Backend>(dev: &B, cx: &Context) -> Check {
    for value in 1..=4 {
        let total = dev.reduce(Constant::new(value, cx.len), 0u64, Add)?;
        equal("the total", total, value * cx.len as u64)?;
    }
    Ok(())
}

/// `()` takes a byte in C++ and none in Rust. This checks the layout of an initial value, a total
/// and a capture that contain it.
fn empty_fields<B: Backend>(dev: &B, _: &Context) -> Check {
    type Holed = (u8, (), u8, ());
    let (bytes, nothing, by) = (Counting::new(2u8, 3), Constant::new((), 3), ((), 2u8));
    let halves = bytes.map(func!(|byte: u8| {
        let whole = by;
        byte / whole.1
    }));
    let add = func!(|a: Holed, b: Holed| (a.0 + b.0, (), a.2 + b.2, ()));
    let total = dev.reduce((bytes, nothing, halves, nothing), (10, (), 20, ()), add)?;
    equal("the total", total, (19, (), 24, ()))
}

struct Reduce;

impl Fold for Reduce {
    const NAME: &str = "reduce";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let items = A::items(cx);
        let found = dev.reduce(cx.guarded(&items)?.slice(), A::start(cx), A::operator(cx))?;
        same("the total", &[found], &[total::<A>(cx, &items)])
    }
}

fn total<A: OperatorModel>(cx: &Context, items: &[A::Item]) -> A::Item {
    items.iter().copied().fold(A::start(cx), A::combine)
}

fn from_composite<B: Backend>(dev: &B, composite: &CompositeSource) -> Check {
    let expected = composite.items.iter().copied().fold(0, Sum::combine);
    equal("the total", dev.reduce(composite.source(), 0, Add)?, expected)
}

/// A tuple of operators, over a tuple with padding in it.
fn built_ins<B: Backend>(dev: &B, cx: &Context) -> Check {
    let odd: Vec<u64> = cx.items::<u64>().iter().map(|x| x | 1).collect();
    let (signed, bytes) = (cx.items::<i32>(), cx.items::<u8>());
    let most: Vec<u16> = cx.items::<u16>().iter().map(|x| x | 0x8241).collect();
    let few: Vec<u16> = cx.items::<u16>().iter().map(|x| x & 0x1ee7).collect();
    let expected = (
        bytes.iter().fold(9, |a, b| a ^ b),
        odd.iter().fold(3u64, |a, &b| a.wrapping_mul(b)),
        most.iter().fold(0x7fff, |a, b| a & b),
        signed.iter().copied().fold(i32::MAX, i32::min),
        few.iter().fold(0x8000, |a, b| a | b),
        signed.iter().copied().fold(i32::MIN, i32::max),
    );
    let (bytes, odd, signed) = (dev.upload(&bytes)?, dev.upload(&odd)?, dev.upload(&signed)?);
    let input = (&bytes, &odd, &dev.upload(&most)?, &signed, &dev.upload(&few)?, &signed);
    let start = (9, 3, 0x7fff, i32::MAX, 0x8000, i32::MIN);
    equal("the totals", dev.reduce(input, start, (BitXor, Mul, BitAnd, Min, BitOr, Max))?, expected)
}
