use super::operators::{
    Composition, Ends, Fold, OperatorModel, TaggedSum, WholeSum, WideSum, family,
};
use super::prelude::*;
use super::unique::in_runs;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    family::<B, ScanByKey, Composition>(registry, |family| {
        family
            .ordinary(lens(&[0, 1, 2, 9001]).numbers("mean_run", &[3]))
            .ordinary(lens(SOME).numbers("mean_run", &[1, 900, 1 << 30]))
            .ordinary(lens(SOME).numbers("mean_run", &[40]).offsets(&[1]))
            .medium(lens(MANY).numbers("mean_run", &[1, 3, 5000, 1 << 30]));
    });
    family::<B, ScanByKey, TaggedSum>(registry, |family| {
        family.ordinary(tiles(64, 600).numbers("mean_run", &[40]));
        family.medium(large_tiles().numbers("mean_run", &[3000]));
    });
    family::<B, ScanByKey, WideSum>(registry, |family| {
        family.medium(lens(&[601, 100_003]).numbers("mean_run", &[40]));
    });
    let real_device = |family: &mut Family| {
        family.medium(lens(MANY).numbers("mean_run", &[40]).offsets(&[0, 1]));
    };
    family::<B, ScanByKey, Ends>(registry, real_device);
    family::<B, ScanByKey, WholeSum>(registry, real_device);
    registry
        .family("scan_by_key/equality=rising", Clause::RunEquality, own_equality)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    registry
        .family("scan_by_key/op=tuple", Clause::Results, tuples)
        .ordinary(lens(SOME).numbers("mean_run", &[40]))
        .medium(lens(MANY).numbers("mean_run", &[40]));
}

/// The inclusive and the exclusive scan of each of the groups that have these lengths.
pub(super) fn scans<A: OperatorModel>(
    cx: &Context,
    items: &[A::Item],
    lengths: &[usize],
) -> [Vec<A::Item>; 2] {
    let (mut inclusive, mut exclusive, mut items) = (Vec::new(), Vec::new(), items.iter());
    for &length in lengths {
        let (mut through, mut before) = (None, A::start(cx));
        for &item in items.by_ref().take(length) {
            inclusive.push(*through.insert(through.map_or(item, |total| A::combine(total, item))));
            exclusive.push(before);
            before = A::combine(before, item);
        }
    }
    [inclusive, exclusive]
}

struct ScanByKey;

impl Fold for ScanByKey {
    const NAME: &str = "scan_by_key";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (keys, values, operator) = (in_runs(cx), A::items(cx), A::operator(cx));
        let lengths = Vec::from_iter(keys.chunk_by(|a, b| a == b).map(<[_]>::len));
        let [inclusive, exclusive] = scans::<A>(cx, &values, &lengths);
        let (keys, values, mut output) =
            (cx.guarded(&keys)?, cx.guarded(&values)?, cx.output(cx.len)?);
        let (keys, values) = (keys.slice(), values.slice());
        dev.inclusive_scan_by_key_into(keys, values, operator, output.slice_mut())?;
        output.holds("the inclusive scan", &inclusive)?;
        dev.exclusive_scan_by_key_into(keys, values, A::start(cx), operator, output.slice_mut())?;
        output.holds("the exclusive scan", &exclusive)
    }
}

/// Keys of two fields, and a tuple of operators.
fn tuples<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (a, b, bytes) = (in_runs(cx), in_runs(cx), cx.items::<u8>());
    let (mut counts, mut greatest) = (vec![1u64; cx.len], bytes.clone());
    for i in (1..cx.len).filter(|&i| (a[i - 1], b[i - 1]) == (a[i], b[i])) {
        (counts[i], greatest[i]) = (counts[i - 1] + 1, greatest[i - 1].max(bytes[i]));
    }
    let (keys, bytes) = ((&dev.upload(&a)?, &dev.upload(&b)?), dev.upload(&bytes)?);
    let found =
        dev.inclusive_scan_by_key(keys, (Constant::new(1u64, cx.len), &bytes), (Add, Max))?;
    same("the counts", &found.0.to_vec()?, &counts)?;
    same("the greatest", &found.1.to_vec()?, &greatest)
}

/// A run goes on while the keys rise, so the earlier key must come first.
fn own_equality<B: Backend>(dev: &B, cx: &Context) -> Check {
    let keys = cx.below(100);
    let (on_device, ones) = (dev.upload(&keys)?, Constant::new(1u32, cx.len));
    let rises = func!(|earlier: u32, later: u32| earlier < later);
    let ranks = || keys.chunk_by(|a, b| a < b).flat_map(|run| 0..run.len() as u32);
    let inclusive = dev.inclusive_scan_by_key_with(&on_device, ones, Add, rises)?.to_vec()?;
    same("the inclusive totals", &inclusive, &Vec::from_iter(ranks().map(|rank| rank + 1)))?;
    let exclusive = dev.exclusive_scan_by_key_with(&on_device, ones, 0, Add, rises)?.to_vec()?;
    same("the exclusive totals", &exclusive, &Vec::from_iter(ranks()))
}
