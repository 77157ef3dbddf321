use upsweep_spec::Equality;

use super::operators::{self, Composition, Fold, OperatorModel, Sum, TaggedSum};
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    operators::register::<B, ByKey>(registry);
    registry
        .family("reduce_by_key/runs", Clause::Runs, ByKey::check::<B, Composition>)
        .ordinary(lens(&[9001]).numbers("run", &[1, 2, 16, 64, 700, 4096, 9001]))
        .medium(lens(&[3_000_017]).numbers("run", &[1, 2, 16, 1024, 4096, 100_000, 3_000_017]));
    registry
        .family("reduce_by_key/one_run", Clause::RealOperands, ByKey::check::<B, TaggedSum>)
        .ordinary(small_tiles().numbers("run", &[1 << 20]))
        .medium(large_tiles().numbers("run", &[1 << 20]));
    registry
        .family("reduce_by_key/equality=steps", Clause::RunEquality, steps)
        .ordinary(lens(&[1, 3, 3001]))
        .ordinary(small_tiles())
        .medium(large_tiles())
        .medium(lens(MANY));
    registry
        .family("reduce_by_key/key=f32", Clause::Runs, |dev, cx| {
            let pattern = [0.0, -0.0, f32::NAN, f32::NAN, -0.0, 0.0, 1.0, 1.0, -1.0];
            run_lengths::<B, f32>(dev, cx, &|run| pattern[run % pattern.len()], f32::eq)
        })
        .ordinary(lens(SOME).numbers("run", &[1, 5]))
        .medium(lens(MANY));
    registry
        .family("reduce_by_key/key=u8", Clause::Runs, |dev, cx| {
            run_lengths::<B, u8>(dev, cx, &|run| run as u8, u8::eq)
        })
        .ordinary(lens(SOME).offsets(&[0, 5]))
        .medium(lens(MANY).numbers("run", &[1, 16, 4096]));
    registry
        .family("reduce_by_key/key=u8x32", Clause::Runs, |dev, cx| {
            run_lengths::<B, [u8; 32]>(dev, cx, &one_byte_apart, PartialEq::eq)
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
    registry
        .family("reduce_by_key/key=u8x4096", Clause::WideItems, |dev, cx| {
            run_lengths::<B, [u8; 4096]>(dev, cx, &one_byte_apart, PartialEq::eq)
        })
        .medium(lens(&[33, 3001]).numbers("run", &[3]));
    registry
        .family("reduce_by_key/key=tuple/source=packed", Clause::Sources, packed_tuples)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("reduce_by_key/source=chain", Clause::Sources, |dev, cx| {
            CompositeSource::without_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("reduce_by_key/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));
    registry
        .family("reduce_by_key/sink=fan", Clause::Sinks, into_composite)
        .ordinary(lens(&[0, 33, 3001]))
        .medium(lens(MANY));
    registry
        .family("reduce_by_key/sink=discard", Clause::Discard, discarded)
        .ordinary(lens(&[0, 3001]))
        .medium(lens(MANY));
}

/// For each item, the number of its run. Runs have the case's number of items, or if it has none,
/// lengths of every size from one to thousands.
pub(super) fn run_numbers(cx: &Context) -> Vec<usize> {
    if cx.number > 0 {
        return (0..cx.len).map(|i| i / cx.number as usize).collect();
    }
    let longest = cx.len.max(1).ilog2().min(14);
    let mut numbers = Vec::with_capacity(cx.len);
    for (run, draw) in cx.below(1 << 32).into_iter().enumerate() {
        let scale = if draw % 16 == 0 { (draw >> 4) % (longest + 1) } else { draw % 4 };
        let len = 1 + (draw >> 12) as usize % (1 << scale);
        numbers.resize(cx.len.min(numbers.len() + len), run);
    }
    numbers
}

/// Keys that recur in later runs, which must not be merged with the earlier ones.
fn keys(cx: &Context) -> Vec<u32> {
    run_numbers(cx).into_iter().map(|run| cx.tag << 24 | (run % 251) as u32).collect()
}

/// The first key and the total of each run.
fn runs<K: Copy, A: OperatorModel>(
    keys: &[K],
    values: &[A::Item],
    same_run: fn(&K, &K) -> bool,
) -> (Vec<K>, Vec<A::Item>) {
    let mut values = values.iter().copied();
    let run = |keys: &[K]| Some((keys[0], values.by_ref().take(keys.len()).reduce(A::combine)?));
    keys.chunk_by(same_run).filter_map(run).unzip()
}

struct ByKey;

impl Fold for ByKey {
    const NAME: &str = "reduce_by_key";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (keys, values) = (keys(cx), A::items(cx));
        let expected = runs::<_, A>(&keys, &values, u32::eq);
        let (mut firsts, mut totals) = (cx.output(expected.0.len())?, cx.output(expected.0.len())?);
        let count = dev.reduce_by_key_into(
            cx.guarded(&keys)?.slice(),
            cx.guarded(&values)?.slice(),
            A::operator(cx),
            firsts.slice_mut(),
            totals.slice_mut(),
        )?;
        equal("the count", count, expected.0.len())?;
        firsts.holds("the keys", &expected.0)?;
        totals.holds_computed("the totals", &expected.1)
    }
}

/// An equality that holds if a key is one more than the key before it, and that faults on garbage.
/// It is neither symmetric nor transitive, so it also shows which keys are compared, and in which
/// order.
fn one_step(tag: u32) -> impl Equality<u32> {
    func!(|a: u32, b: u32| a + 1 == b / ((a >> 24 == tag && b >> 24 == tag) as u32))
}

fn steps<B: Backend>(dev: &B, cx: &Context) -> Check {
    let key = |(i, run): (usize, usize)| cx.tag << 24 | (i + 2 * run) as u32 & 0xff_ffff;
    let keys: Vec<_> = run_numbers(cx).into_iter().enumerate().map(key).collect();
    let expected = runs::<_, Sum>(&keys, &vec![1; cx.len], |a, b| a + 1 == *b);
    let (ones, keys) = (Constant::new(1u32, cx.len), dev.upload(&keys)?);
    let (firsts, sizes) = dev.reduce_by_key_with(&keys, ones, Add, one_step(cx.tag))?;
    same("the keys", &firsts.to_vec()?, &expected.0)?;
    same("the totals", &sizes.to_vec()?, &expected.1)
}

fn one_byte_apart<const N: usize>(run: usize) -> [u8; N] {
    let mut key = [7; N];
    key[N - 1 - run / 2 * 13 % N] += run as u8 % 2;
    key
}

fn run_lengths<B: Backend, K: Element>(
    dev: &B,
    cx: &Context,
    key_of_run: &dyn Fn(usize) -> K,
    same_run: fn(&K, &K) -> bool,
) -> Check {
    let keys: Vec<_> = run_numbers(cx).into_iter().map(key_of_run).collect();
    let expected = runs::<_, Sum>(&keys, &vec![1; cx.len], same_run);
    let ones = Constant::new(1u32, cx.len);
    let (firsts, sizes) = dev.reduce_by_key(cx.guarded(&keys)?.slice(), ones, Add)?;
    same("the keys", &firsts.to_vec()?, &expected.0)?;
    same("the totals", &sizes.to_vec()?, &expected.1)
}

fn packed_tuples<B: Backend>(dev: &B, cx: &Context) -> Check {
    let key = |run: usize| ((run / 2 % 256) as u32, (run.div_ceil(2) as u64) << 32);
    let keys: Vec<_> = run_numbers(cx).into_iter().map(key).collect();
    let expected = runs::<_, Sum>(&keys, &Vec::from_iter(0..cx.len as u32), PartialEq::eq);
    let (bins, wide): (Vec<_>, Vec<_>) = keys.iter().map(|&(bin, wide)| (bin as u8, wide)).unzip();
    let keys = (&dev.upload_packed(&bins, cx.len, 256)?, &dev.upload(&wide)?);
    let ((bins, wide), totals) = dev.reduce_by_key(keys, Counting::new(0u32, cx.len), Add)?;
    let firsts: (Vec<_>, Vec<_>) = expected.0.into_iter().unzip();
    same("the keys' first field", &bins.to_vec()?, &firsts.0)?;
    same("the keys' second field", &wide.to_vec()?, &firsts.1)?;
    same("the totals", &totals.to_vec()?, &expected.1)
}

fn from_composite<B: Backend>(dev: &B, cx: &Context, composite: &CompositeSource) -> Check {
    let (_, totals) = runs::<_, Sum>(&composite.items, &composite.items, |a, b| a & 1 == b & 1);
    let keys = composite.source().map(func!(|x: u32| x & 1));
    cx.fills(&totals, &|output| {
        dev.reduce_by_key_into(keys, composite.source(), Add, Discard::new(), output)
    })
}

fn into_composite<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, values) = (keys(cx), cx.tagged());
    let expected = runs::<_, TaggedSum>(&keys, &values, u32::eq);
    let (keys, values, len) = (dev.upload(&keys)?, dev.upload(&values)?, expected.0.len());
    let (mut firsts, mut totals) =
        (CompositeSink::new(dev, cx, len)?, CompositeSink::new(dev, cx, len)?);
    let operator = TaggedSum::operator(cx);
    let count = dev.reduce_by_key_into(&keys, &values, operator, firsts.sink(), totals.sink())?;
    firsts.holds(count, &expected.0)?;
    totals.holds(count, &expected.1)
}

fn discarded<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, values) = (keys(cx), cx.items());
    let (firsts, totals) = runs::<_, Sum>(&keys, &values, u32::eq);
    let (keys, values, nowhere) = (dev.upload(&keys)?, dev.upload(&values)?, Discard::at(9));
    cx.fills(&firsts, &|output| dev.reduce_by_key_into(&keys, &values, Add, output, nowhere))?;
    cx.fills(&totals, &|output| dev.reduce_by_key_into(&keys, &values, Add, nowhere, output))?;
    equal("the count", dev.reduce_by_key_into(&keys, &values, Add, nowhere, nowhere)?, firsts.len())
}
