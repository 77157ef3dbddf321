//! Histograms of samples, which leave outliers out.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, body, distributions| {
        registry
            .family(name, Clause::Histogram, body)
            .ordinary(lens(&[0, 1501]).data(distributions))
            .medium(lens(MANY).data(distributions));
    };
    family("histogram_even/sample=f32", floats, &[Distribution::Normal, Distribution::Special]);
    family("histogram_even/sample=i64", integers, &[Distribution::Uniform, Distribution::Special]);
    family(
        "histogram_range/sample=f32",
        between_edges,
        &[Distribution::Normal, Distribution::Special],
    );
    registry.family("histogram_even/sample=f64", Clause::Histogram, doubles).ordinary(once());
    registry.family("histogram_even/around_zero", Clause::Histogram, around_zero).ordinary(once());
    registry.family("histogram/bad_bins", Clause::Errors, bad_bins).ordinary(once());
}

fn counted<T: Copy>(samples: &[T], bins: usize, bin: impl Fn(T) -> Option<usize>) -> Vec<usize> {
    let mut counts = vec![0; bins];
    samples.iter().filter_map(|&sample| bin(sample)).for_each(|bin| counts[bin] += 1);
    counts
}

fn between(edges: &[f32]) -> impl Fn(f32) -> Option<usize> {
    |sample| edges.windows(2).position(|ends| (ends[0]..ends[1]).contains(&sample))
}

fn floats<B: Backend>(dev: &B, cx: &Context) -> Check {
    let few = dev.upload(&[0.6f32, f32::NAN, -3.0, 1.0])?;
    same("the counts", &dev.histogram_even(&few, 0.0..1.0, 4)?.to_vec()?, &[0, 0, 1, 0])?;
    same("the counts", &dev.histogram_even(&few, 0.0..=1.0, 4)?.to_vec()?, &[0, 0, 1, 1])?;
    same("the counts", &dev.histogram_even(&few, 1.0..=1.0, 2)?.to_vec()?, &[0, 1])?;

    let samples = cx.items::<f32>();
    let expected = counted(&samples, 4, between(&[0.0, 0.25, 0.5, 0.75, 1.0]));
    let mut counts = cx.output(4)?;
    dev.histogram_even_into(cx.guarded(&samples)?.slice(), 0.0..1.0, counts.slice_mut())?;
    counts.holds("the counts", &expected)
}

/// Two traps: the reciprocal of 49 rounds down, and the width of the widest range overflows.
fn doubles<B: Backend>(dev: &B, _: &Context) -> Check {
    let edges = dev.upload(&Vec::from_iter((0..100).map(|bin| f64::from(bin) * 49.0)))?;
    same("the counts", &dev.histogram_even(&edges, 0.0..4900.0, 100)?.to_vec()?, &[1; 100])?;
    let far = dev.upload(&[f64::MIN, -1e300, 0.0, 1e308, f64::MAX, f64::INFINITY])?;
    let counts = dev.histogram_even(&far, f64::MIN..=f64::MAX, 4)?;
    same("the counts", &counts.to_vec()?, &[1, 1, 1, 2])
}

/// Where zero is an edge, it parts the negative samples from the rest. Subtracting the start of the
/// range loses a tiny sample, and rounding can leave zero itself just short of its bin.
fn around_zero<B: Backend>(dev: &B, _: &Context) -> Check {
    let samples = dev.upload(&[-1e-20, -5e-324, -0.0, 0.0, 1e-20])?;
    // Each range has this many bins below zero, and this many above.
    let ranges =
        [(-1.0..1.0, 1, 1), (-0.7..0.7, 3, 3), (-1.0..4.0, 2, 8), (f64::MIN..f64::MAX, 5, 5)];
    for (range, below, above) in ranges {
        let mut expected = vec![0; below + above];
        (expected[below - 1], expected[below]) = (2, 3);
        let counts = dev.histogram_even(&samples, range, below + above)?;
        same("the counts", &counts.to_vec()?, &expected)?;
    }
    let inside_a_bin = dev.histogram_even(&samples, -1.0..1.0, 3)?;
    same("the counts", &inside_a_bin.to_vec()?, &[0, 5, 0])
}

/// Each edge and its neighbours are among the samples, where `f64` could not tell them apart.
fn integers<B: Backend>(dev: &B, cx: &Context) -> Check {
    let ranges = [(i64::MIN, i64::MAX, 7), (i64::MIN, i64::MAX, 1), (-5, 9, 40), (3, 1 << 61, 100)];
    for (low, high, bins) in ranges {
        let width = i128::from(high) - i128::from(low) + 1;
        let edges = (0..=bins).map(|bin| i128::from(low) + bin * width / bins);
        let near_edges = edges.flat_map(|edge| edge - 1..=edge + 1).map(|sample| sample as i64);
        let samples = Vec::from_iter(cx.items().into_iter().chain(near_edges));
        let bin = |sample: i64| (i128::from(sample) - i128::from(low)) * bins / width;
        let expected = counted(&samples, bins as usize, |sample| {
            (low..=high).contains(&sample).then(|| bin(sample) as usize)
        });
        let counts = dev.histogram_even(&dev.upload(&samples)?, low..=high, bins as usize)?;
        same("the counts", &counts.to_vec()?, &expected)?;
    }
    let ends = dev.upload(&[-1i64, 0, 9, 10])?;
    same("the counts", &dev.histogram_even(&ends, 0..10, 2)?.to_vec()?, &[1, 1])
}

fn between_edges<B: Backend>(dev: &B, cx: &Context) -> Check {
    let samples = cx.items::<f32>();
    let on_device = cx.guarded(&samples)?;
    for edges in [&[-1.0, 0.0, 0.0, 0.3, 1.0][..], &[f32::NEG_INFINITY, f32::INFINITY]] {
        let mut counts = cx.output(edges.len() - 1)?;
        dev.histogram_range_into(on_device.slice(), &dev.upload(edges)?, counts.slice_mut())?;
        counts.holds("the counts", &counted(&samples, edges.len() - 1, between(edges)))?;
    }
    Ok(())
}

fn bad_bins<B: Backend>(dev: &B, _: &Context) -> Check {
    let samples = dev.upload(&[0.5f32])?;
    let bad = |reason: &str| Error::BadBins { reason: reason.into() };
    let even = |range: (Bound<f32>, Bound<f32>), bins| dev.histogram_even(&samples, range, bins);
    let from_zero = |high| (Included(0.0), Excluded(high));
    refused(
        "no bins",
        even(from_zero(1.0), 0),
        bad("there must be 1 to 4294967295 of them, not 0"),
    )?;
    for high in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let reason = format!("the range from 0 to {high} is empty or not finite");
        refused("a bad range", even(from_zero(high), 4), bad(&reason))?;
    }
    let reason = "the range must be `low..high` or `low..=high`";
    refused("an open range", even((Included(0.0), Unbounded), 4), bad(reason))?;
    for last in [1.0, f32::NAN] {
        let outcome = dev.histogram_range(&samples, &dev.upload(&[0.0, 2.0, last])?);
        let reason = format!("edges must not fall, but bin 1 is from 2 to {last}");
        refused("bad edges", outcome, bad(&reason))?;
    }
    Ok(())
}
