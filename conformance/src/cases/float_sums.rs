//! Float sums, in every primitive that adds. They must stay within the error bound, use a tree of
//! at most the stated depth, and give the same bits on every run and at every alignment.

use std::ops::Range;

use upsweep_spec::half::{bf16, f16};
use upsweep_spec::{Item, Operator, Slice, Target};

use super::prelude::*;
use super::reduce_by_key::run_numbers;
use crate::fixture::Guarded;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    families::<B, Reduce>(registry);
    families::<B, Scan<false>>(registry);
    families::<B, Scan<true>>(registry);
    families::<B, ReduceByKey>(registry);
    families::<B, ScanByKey<false>>(registry);
    families::<B, ScanByKey<true>>(registry);
    families::<B, SegmentedReduce>(registry);
    families::<B, SegmentedScan<false>>(registry);
    families::<B, SegmentedScan<true>>(registry);
    families::<B, ScatterReduce>(registry);
}

fn families<B: Backend, P: Sums>(registry: &mut Registry<B>) {
    let (name, clause) = (|check| format!("{}/{check}", P::NAME), Clause::FloatSums);
    // Without a `run`, the runs have random lengths.
    let one_run = |lens: ParamSet| lens.numbers("run", &[1 << 30]);
    let large = || lens(&[250_000, 3_000_017]).data(&[Distribution::Normal]);
    registry
        .family(&name("rounding/item=f32"), clause, rounding::<B, P, f32>)
        .ordinary(lens(&[9001]).data(&[Distribution::Normal]))
        .medium(large())
        // With equal terms the rounding errors all have one sign, so they accumulate.
        .medium(one_run(lens(&[3_000_017, 20_000_000]).data(&[Distribution::Equal])));
    registry.family(&name("rounding/item=f64"), clause, rounding::<B, P, f64>).medium(large());
    registry
        .family(&name("depth"), clause, depth::<B, P>)
        .ordinary(one_run(lens(&[9001])))
        .medium(lens(MANY))
        .medium(one_run(lens(MOST)));
    registry
        .family(&name("item=halves"), Clause::Accumulator, halves::<B, P>)
        .ordinary(one_run(lens(&[8192])))
        .medium(lens(&[60_000]));
}

/// A primitive that sums runs of its input. If it takes an initial value, that is zero.
trait Sums {
    const NAME: &str;
    const HAS_RUNS: bool = true;

    /// The items of each result, for one run.
    fn terms(run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(run)
    }

    /// Overwrites `sums`, which starts as zeros and has a place for each result.
    fn sum<T: Item>(
        dev: &impl Backend,
        input: impl Source<Item = T>,
        runs: &Runs,
        operator: impl Operator<T>,
        sums: impl Target<Item = T> + Sink<T>,
    ) -> Result<()>;
}

/// The runs of an input, in each form that a primitive takes.
struct Runs {
    numbers: DeviceVec<u32>,
    offsets: DeviceVec<u32>,
    /// The items of each result of the primitive.
    terms: Vec<Range<usize>>,
}

impl Runs {
    fn new<P: Sums>(dev: &impl Backend, cx: &Context) -> Result<Self> {
        let numbers = if P::HAS_RUNS { run_numbers(cx) } else { vec![0; cx.len] };
        let mut offsets = vec![0];
        for run in numbers.chunk_by(usize::eq) {
            offsets.push(offsets[offsets.len() - 1] + run.len());
        }
        let upload = |all: &[usize]| dev.upload(&Vec::from_iter(all.iter().map(|&x| x as u32)));
        let terms = offsets.windows(2).flat_map(|ends| P::terms(ends[0]..ends[1])).collect();
        Ok(Self { numbers: upload(&numbers)?, offsets: upload(&offsets)?, terms })
    }
}

fn prefixes(run: Range<usize>, exclusive: bool) -> impl Iterator<Item = Range<usize>> {
    run.clone().map(move |last| run.start..last + usize::from(!exclusive))
}

/// Implements [`Sums::sum`] with one call.
macro_rules! sum {
    (|$dev:ident, $input:ident, $runs:pat_param, $operator:ident, $sums:ident| $call:expr) => {
        fn sum<T: Item>(
            $dev: &impl Backend,
            $input: impl Source<Item = T>,
            $runs: &Runs,
            $operator: impl Operator<T>,
            $sums: impl Target<Item = T> + Sink<T>,
        ) -> Result<()> {
            $call.map(drop)
        }
    };
}

struct Reduce;

impl Sums for Reduce {
    const NAME: &str = "reduce";
    const HAS_RUNS: bool = false;

    sum!(|dev, input, _, op, sums| dev.fill(sums, dev.reduce(input, T::zeroed(), op)?));
}

struct Scan<const EXCLUSIVE: bool>;

impl<const EXCLUSIVE: bool> Sums for Scan<EXCLUSIVE> {
    const NAME: &str = if EXCLUSIVE { "exclusive_scan" } else { "inclusive_scan" };
    const HAS_RUNS: bool = false;

    fn terms(run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        prefixes(run, EXCLUSIVE)
    }

    sum!(|dev, input, _, op, sums| match EXCLUSIVE {
        true => dev.exclusive_scan_into(input, T::zeroed(), op, sums),
        false => dev.inclusive_scan_into(input, op, sums),
    });
}

struct ReduceByKey;

impl Sums for ReduceByKey {
    const NAME: &str = "reduce_by_key";

    sum!(|dev, input, runs, op, sums| {
        dev.reduce_by_key_into(&runs.numbers, input, op, Discard::new(), sums)
    });
}

struct ScanByKey<const EXCLUSIVE: bool>;

impl<const EXCLUSIVE: bool> Sums for ScanByKey<EXCLUSIVE> {
    const NAME: &str = if EXCLUSIVE { "exclusive_scan_by_key" } else { "inclusive_scan_by_key" };

    fn terms(run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        prefixes(run, EXCLUSIVE)
    }

    sum!(|dev, input, runs, op, sums| match EXCLUSIVE {
        true => dev.exclusive_scan_by_key_into(&runs.numbers, input, T::zeroed(), op, sums),
        false => dev.inclusive_scan_by_key_into(&runs.numbers, input, op, sums),
    });
}

struct SegmentedReduce;

impl Sums for SegmentedReduce {
    const NAME: &str = "segmented_reduce";

    sum!(|dev, input, runs, op, sums| {
        dev.segmented_reduce_into(input, &runs.offsets, T::zeroed(), op, sums)
    });
}

struct SegmentedScan<const EXCLUSIVE: bool>;

impl<const EXCLUSIVE: bool> Sums for SegmentedScan<EXCLUSIVE> {
    const NAME: &str =
        if EXCLUSIVE { "segmented_exclusive_scan" } else { "segmented_inclusive_scan" };

    fn terms(run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        prefixes(run, EXCLUSIVE)
    }

    sum!(|dev, input, runs, op, sums| match EXCLUSIVE {
        true => dev.segmented_exclusive_scan_into(input, &runs.offsets, T::zeroed(), op, sums),
        false => dev.segmented_inclusive_scan_into(input, &runs.offsets, op, sums),
    });
}

struct ScatterReduce;

impl Sums for ScatterReduce {
    const NAME: &str = "scatter_reduce";

    sum!(|dev, input, runs, op, sums| dev.scatter_reduce(input, &runs.numbers, op, sums));
}

/// The most applications of an operator that an item may pass through.
fn max_depth(len: usize) -> f64 {
    128.0 + 4.0 * (len as f64).log2()
}

/// Measures the depth of the summation tree, with an operator that returns one more than the deeper
/// of its operands.
fn depth<B: Backend, P: Sums>(dev: &B, cx: &Context) -> Check {
    let runs = Runs::new::<P>(dev, cx)?;
    let (leaves, mut heights) = (dev.zeros::<f32>(cx.len)?, dev.zeros(runs.terms.len())?);
    P::sum(dev, &leaves, &runs, func!(|a: f32, b: f32| a.max(b) + 1.0), &mut heights)?;
    let (height, most) = (heights.to_vec()?.into_iter().fold(0.0, f32::max), max_depth(cx.len));
    if f64::from(height) <= most {
        return Ok(());
    }
    wrong(format_args!("an item passed through {height} operations, and the most is {most:.0}"))
}

/// Totals that were kept in halves would stop at 2048 and at 256.
fn halves<B: Backend, P: Sums>(dev: &B, cx: &Context) -> Check {
    let runs = Runs::new::<P>(dev, cx)?;
    let ones = (&dev.upload(&vec![f16::ONE; cx.len])?, Constant::new(bf16::ONE, cx.len));
    let mut sums = (dev.zeros(runs.terms.len())?, dev.zeros(runs.terms.len())?);
    P::sum(dev, ones, &runs, (Add, Add), (&mut sums.0, &mut sums.1))?;
    let counts = || runs.terms.iter().map(|terms| terms.len() as f32);
    same("the f16 sums", &sums.0.to_vec()?, &Vec::from_iter(counts().map(f16::from_f32)))?;
    same("the bf16 sums", &sums.1.to_vec()?, &Vec::from_iter(counts().map(bf16::from_f32)))
}

trait Rounded: Number + Into<f64> + From<f32> {
    const EPSILON: f64;
}

impl Rounded for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Rounded for f64 {
    const EPSILON: f64 = f64::EPSILON;
}

/// Takes the sums again and again, with the items at several alignments.
fn rounding<B: Backend, P: Sums, T: Rounded>(dev: &B, cx: &Context) -> Check {
    let runs = Runs::new::<P>(dev, cx)?;
    let sums = |input: Slice<T>| {
        let mut sums = dev.zeros(runs.terms.len())?;
        P::sum(dev, input, &runs, Add, &mut sums)?;
        sums.to_vec()
    };
    let items = if cx.distribution == Distribution::Equal {
        vec![T::from(0.1); cx.len]
    } else {
        cx.items()
    };
    let copies = [0, 1, 2].map(|offset| Guarded::new(cx.memory, &items, offset));
    let copies = copies.into_iter().collect::<Result<Vec<_>>>()?;
    let first = sums(copies[0].slice())?;
    let widen = |floats: &[T]| Vec::from_iter(floats.iter().map(|&x| x.into()));
    within_bound(&widen(&first), &widen(&items), &runs.terms, T::EPSILON)?;
    let times = if cx.len == 250_000 { 100 } else { 3 };
    for copy in copies.iter().cycle().take(times) {
        same("a repeat, beside the first time,", &sums(copy.slice())?, &first)?;
    }
    Ok(())
}

/// Checks each sum against the exact sum of its range of `items`. Ranges that share a start must
/// come in order of their ends.
fn within_bound(found: &[f64], items: &[f64], terms: &[Range<usize>], epsilon: f64) -> Check {
    equal("the number of sums", found.len(), terms.len())?;
    // A short sum is held tighter, since no grouping rounds more often than it has terms.
    let tolerance = |terms: usize| (max_depth(items.len()) / 2.0).min(terms as f64) * epsilon;
    // Neumaier's compensated summation gives a reference whose own error is far below the bound.
    let (mut sum, mut lost, mut magnitude, mut added) = (0.0f64, 0.0, 0.0, 0..0);
    for (index, (&found, terms)) in found.iter().zip(terms).enumerate() {
        if terms.start != added.start {
            (sum, lost, magnitude, added) = (0.0, 0.0, 0.0, terms.start..terms.start);
        }
        for &item in &items[added.end..terms.end] {
            let next = sum + item;
            lost += if sum.abs() < item.abs() { item - next + sum } else { sum - next + item };
            (sum, magnitude) = (next, magnitude + item.abs());
        }
        added = terms.clone();
        let (exact, bound) = (sum + lost, tolerance(terms.len()) * magnitude);
        let is_near = (found - exact).abs() <= bound;
        if !is_near {
            return wrong(format_args!("sum {index} is {found}, over {bound:e} from {exact}"));
        }
    }
    Ok(())
}
