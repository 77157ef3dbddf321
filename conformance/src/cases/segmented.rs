use std::ops::Range;

use fastrand::Rng;

use super::operators::{
    Composition, Ends, Fold, OperatorModel, Sum, TaggedSum, WholeSum, WideSum, family,
};
use super::orders::{FloatsDown, LowByte, OrderModel, Wide, Words, in_each_direction, picked};
use super::prelude::*;
use super::scan_by_key::scans;
use crate::segmentation::Segmentation;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    fn folds<B: Backend, F: Fold>(registry: &mut Registry<B>) {
        family::<B, F, Composition>(registry, every_layout);
        family::<B, F, TaggedSum>(registry, one_layout);
        family::<B, F, Ends>(registry, real_device);
        family::<B, F, WholeSum>(registry, real_device);
        family::<B, F, WideSum>(registry, |family| {
            family.medium(lens(&[601, 100_003]).numbers("longest", &[700]));
        });
    }
    folds::<B, Reduce>(registry);
    folds::<B, Scan>(registry);

    let ties = |family: &mut Family| {
        let distributions = &[Distribution::Few, Distribution::Narrow];
        family.ordinary(lens(SOME).data(distributions).numbers("longest", &[90]));
        family.medium(lens(MANY).data(distributions).numbers("longest", &[90, 4001]));
    };
    let mut pairs =
        registry.family("segmented_sort_pairs/key=u32", Clause::Segments, sorts::<B, Words>);
    every_layout(&mut pairs);
    ties(&mut pairs);
    let (small_or_equal, all) = (&[Distribution::FewBits, Distribution::Equal], Segmentation::ALL);
    pairs
        .ordinary(lens(SOME).segments(all).numbers("longest", &[70, 700]))
        .ordinary(
            lens(SOME).data(small_or_equal).segments(&all[..1]).numbers("longest", &[70, 700]),
        )
        .medium(mixed_segments())
        .medium(mixed_segments().data(small_or_equal));
    let mut by_less = registry.family(
        "segmented_sort_pairs/order=by_less",
        Clause::Segments,
        sorts::<B, LowByte>,
    );
    one_layout(&mut by_less);
    by_less.medium(mixed_segments());
    registry
        .family(
            "segmented_sort_pairs/order=direction",
            Clause::SortDirection,
            in_each_direction!(sorts),
        )
        .medium(
            lens(&[3001, 300_007]).data(&[Distribution::Zipf]).numbers("longest", &[90, 30_000]),
        );
    registry
        .family("segmented_sort_pairs/key=i32x80", Clause::WideItems, sorts::<B, Wide>)
        .medium(lens(&[20_011]).data(&[Distribution::Ties]).numbers("longest", &[700]))
        .medium(
            lens(&[20_011]).data(&[Distribution::Ties]).segments(all).numbers("longest", &[5000]),
        );
    registry
        .family("segmented_sort/key=f32", Clause::Segments, |dev, cx| {
            let (keys, layout) = (cx.items(), Layout::new(cx));
            let mut on_device = cx.guarded(&keys)?;
            dev.segmented_sort(
                on_device.slice_mut(),
                cx.guarded(&layout.0)?.slice(),
                FloatsDown::order(),
            )?;
            on_device.holds("the keys", &picked(&keys, &layout.argsort::<FloatsDown>(&keys)))
        })
        .ordinary(lens(SOME).data(&[Distribution::Special]).numbers("longest", &[90]))
        .medium(
            lens(MANY)
                .data(&[Distribution::Special, Distribution::Normal])
                .numbers("longest", &[90, 4001]),
        );
    ties(&mut registry.family("segmented_argsort/key=u32", Clause::Argsort, |dev, cx| {
        let (keys, layout) = (cx.items(), Layout::new(cx));
        let (on_device, offsets) = (cx.guarded(&keys)?, cx.guarded(&layout.0)?);
        cx.fills(&layout.argsort::<Words>(&keys), &|output| {
            dev.segmented_argsort_into(on_device.slice(), offsets.slice(), Words::order(), output)
        })
    }));
    registry.family("segmented/bad_offsets", Clause::Errors, bad_offsets).ordinary(once());
}

/// Short segments beside long ones, which fit a warp, fit a tile, or need several levels.
fn mixed_segments() -> ParamSet {
    lens(&[20_011, 3_000_017]).segments(Segmentation::ALL).numbers("longest", &[70, 3001, 700_001])
}

fn every_layout(family: &mut Family) {
    family
        .ordinary(lens(&[0, 1, 2]).numbers("longest", &[3]))
        .ordinary(lens(SOME).numbers("longest", &[1, 12, 300, 2000, 1 << 30]))
        .ordinary(lens(SOME).numbers("longest", &[90]).offsets(&[1]))
        .ordinary(lens(&[3072]).numbers("width", &[128, 384, 512, 768]))
        .medium(lens(&[3 << 16]).numbers("width", &[32, 7680, 8192, 12_288]))
        .medium(lens(MANY).numbers("longest", &[1, 12, 300, 5000, 7000, 70_000, 1 << 30]));
}

fn one_layout(family: &mut Family) {
    family.ordinary(lens(SOME).numbers("longest", &[90, 1500]));
    real_device(family);
}

fn real_device(family: &mut Family) {
    family.medium(lens(MANY).numbers("longest", &[90, 30_000]).offsets(&[0, 1]));
}

/// The offsets of random segments, up to the case's `longest` in length. Many are far shorter or
/// empty, and the first and last are empty. If the case has a `width` instead, which is a multiple
/// of 32, all segments have that length, so that they end on tile boundaries. If it has a
/// [`Segmentation`], that divides the items, and its long segments have the length `longest`.
pub(super) struct Layout(pub(super) Vec<u32>);

impl Layout {
    pub(super) fn new(cx: &Context) -> Self {
        let (mut offsets, len) = (vec![0, 0], cx.len as u32);
        if let Some(segmentation) = cx.segmentation {
            let rng = &mut Rng::with_seed(cx.tag.into());
            return Self(segmentation.offsets(len, cx.number as u32, rng));
        }
        let draws = cx.below(cx.number + 1).into_iter().zip(cx.below(8));
        for (draw, kind) in draws {
            let length =
                [0, draw / 50, cx.number as u32].get(kind as usize).copied().unwrap_or(draw);
            let length = if cx.number.is_multiple_of(32) { cx.number as u32 } else { length };
            match offsets[offsets.len() - 1] + length {
                end if end < len => offsets.push(end),
                _ => break,
            }
        }
        offsets.extend([len, len]);
        Self(offsets)
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    pub(super) fn argsort<R: OrderModel>(&self, keys: &[R::Key]) -> Vec<u32> {
        let mut positions = Vec::new();
        for range in self.ranges() {
            positions
                .extend(R::argsort(&keys[range.clone()]).iter().map(|at| range.start as u32 + at));
        }
        positions
    }
}

struct Reduce;

impl Fold for Reduce {
    const NAME: &str = "segmented_reduce";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (items, layout) = (A::items(cx), Layout::new(cx));
        let total =
            |range: Range<usize>| items[range].iter().copied().fold(A::start(cx), A::combine);
        let expected = Vec::from_iter(layout.ranges().map(total));
        let (on_device, offsets, mut output) =
            (cx.guarded(&items)?, cx.guarded(&layout.0)?, cx.output(expected.len())?);
        let (start, operator) = (A::start(cx), A::operator(cx));
        let count = dev.segmented_reduce_into(
            on_device.slice(),
            offsets.slice(),
            start,
            operator,
            output.slice_mut(),
        )?;
        equal("the count", count, expected.len())?;
        output.holds("the totals", &expected)
    }
}

struct Scan;

impl Fold for Scan {
    const NAME: &str = "segmented_scan";

    fn check<B: Backend, A: OperatorModel>(dev: &B, cx: &Context) -> Check {
        let (items, layout, operator) = (A::items(cx), Layout::new(cx), A::operator(cx));
        let lengths = Vec::from_iter(layout.ranges().map(|range| range.len()));
        let [inclusive, exclusive] = scans::<A>(cx, &items, &lengths);
        let (items, offsets, mut output) =
            (cx.guarded(&items)?, cx.guarded(&layout.0)?, cx.output(cx.len)?);
        let (items, offsets) = (items.slice(), offsets.slice());
        dev.segmented_inclusive_scan_into(items, offsets, operator, output.slice_mut())?;
        output.holds("the inclusive scan", &inclusive)?;
        dev.segmented_exclusive_scan_into(
            items,
            offsets,
            A::start(cx),
            operator,
            output.slice_mut(),
        )?;
        output.holds("the exclusive scan", &exclusive)
    }
}

fn sorts<B: Backend, R: OrderModel>(dev: &B, cx: &Context) -> Check {
    let (keys, layout) = (cx.items(), Layout::new(cx));
    let (mut on_device, mut values) =
        (cx.guarded(&keys)?, cx.guarded(&Vec::from_iter(0..cx.len as u32))?);
    let offsets = cx.guarded(&layout.0)?;
    dev.segmented_sort_pairs(
        on_device.slice_mut(),
        values.slice_mut(),
        offsets.slice(),
        R::order(),
    )?;
    let expected = layout.argsort::<R>(&keys);
    values.holds("the values", &expected)?;
    on_device.holds("the keys", &picked(&keys, &expected))
}

fn bad_offsets<B: Backend>(dev: &B, cx: &Context) -> Check {
    const KEYS: [u32; 5] = [5, 4, 3, 2, 1];
    let bad = |index, offset| Error::BadOffset { index, offset, len: KEYS.len() };
    let cases: [(&[u64], _); 7] = [
        (&[], Error::NoOffsets { len: KEYS.len() }),
        (&[0], bad(0, 0)),
        (&[1, 5], bad(0, 1)),
        (&[0, 4], bad(1, 4)),
        (&[0, 3, 2, 1, 5], bad(2, 2)),
        (&[0, 6, 5], bad(1, 6)),
        (&[0, 1 << 32, 5], bad(1, 1 << 32)),
    ];
    for (offsets, error) in cases {
        let (offsets, mut keys) = (dev.upload(offsets)?, cx.guarded(&KEYS)?);
        let sums = dev.segmented_reduce(keys.slice(), &offsets, 0, Sum::operator(cx));
        refused("a reduction", sums, error.clone())?;
        refused(
            "a scan",
            dev.segmented_inclusive_scan(keys.slice(), &offsets, Add),
            error.clone(),
        )?;
        refused("a sort", dev.segmented_sort(keys.slice_mut(), &offsets, Ascending), error)?;
        keys.holds("the keys", &KEYS)?;
    }
    let (nothing, no_offsets) = (cx.guarded::<u32>(&[])?, dev.zeros::<u64>(0)?);
    let sums = dev.segmented_reduce(nothing.slice(), &no_offsets, 0, Sum::operator(cx))?;
    equal("the count of no segments", sums.len(), 0)
}
