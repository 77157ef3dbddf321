//! The start of gradient boosting: cut each feature of a matrix at its quantiles, pack each value
//! into the number of its bin, and add up the gradients in every bin.
//!
//! ```text
//! cargo run --release --example quantile_bins
//! ```
//!
//! The matrix is stored feature by feature, and a NaN is a missing value.

mod timing;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

/// A value's bin is how many of its feature's cuts are at or below it. The last cut is a NaN, which
/// sorts above every number, so only missing values reach the last bin.
const CUTS: usize = 63;
const BINS: usize = CUTS + 1;

/// The bin of each value, in six bits.
fn quantise(dev: &Device, matrix: &DeviceVec<f32>, rows: usize) -> upsweep::Result<PackedVec> {
    let features = matrix.len() / rows;
    let offsets = Counting::new(0usize, features + 1).map(func!(|feature: usize| feature * rows));
    let mut sorted = matrix.try_clone()?;
    dev.segmented_sort(&mut sorted, offsets, Ascending)?;
    let is_present = matrix.map(func!(|value: f32| !value.is_nan() as u32));
    let present = dev.segmented_reduce(is_present, offsets, 0, Add)?;

    let cut = func!(|i: usize| {
        let (feature, number) = (i / CUTS, i % CUTS + 1);
        let rank = number * present[feature] as usize / CUTS;
        (feature as u32, if number < CUTS { sorted[feature * rows + rank] } else { f32::NAN })
    });
    let cuts = dev.transform(Counting::new(0, features * CUTS), cut)?;

    // With its feature in front, each value finds its own cuts among all of them.
    let feature = Counting::new(0usize, matrix.len()).map(func!(|i: usize| (i / rows) as u32));
    let mut passed = dev.zeros::<u32>(0)?;
    dev.upper_bound_into((&cuts.0, &cuts.1), (feature, matrix), Ascending, &mut passed)?;
    let bin = func!(|(passed, feature): (u32, u32)| passed - feature * CUTS as u32);
    dev.pack((&passed, feature).map(bin), BINS as u64)
}

/// The sum of the gradients in each bin of each feature. Integers add up alike in any order.
fn gradient_histogram(
    dev: &Device,
    bins: &PackedVec,
    gradients: &DeviceVec<i32>,
) -> upsweep::Result<DeviceVec<i64>> {
    let (rows, cells) = (gradients.len(), Counting::new(0usize, bins.len()));
    let gradient = cells.map(func!(|i: usize| gradients[i % rows] as i64));
    let place = (cells, bins).map(func!(|(i, bin): (usize, u32)| i / rows * BINS + bin as usize));
    let mut sums = dev.zeros(bins.len() / rows * BINS)?;
    dev.scatter_reduce(gradient, place, Add, &mut sums)?;
    Ok(sums)
}

/// The histogram of one feature.
fn sequential(values: &[f32], gradients: &[i32]) -> [i64; BINS] {
    let mut present: Vec<_> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    present.sort_by(f32::total_cmp);
    let cuts: Vec<_> =
        (1..CUTS).filter_map(|number| present.get(number * present.len() / CUTS)).collect();
    let mut sums = [0; BINS];
    for (value, &gradient) in values.iter().zip(gradients) {
        let bin =
            if value.is_nan() { CUTS } else { cuts.iter().filter(|&&cut| cut <= value).count() };
        sums[bin] += i64::from(gradient);
    }
    sums
}

fn run(dev: &Device, rows: usize, features: usize) -> Result<()> {
    // The first feature is all there, and the last is all missing.
    let mut rng = fastrand::Rng::with_seed(1);
    let value = |i: usize| {
        if rng.usize(..features - 1) < i / rows { f32::NAN } else { rng.f32().powi(3) - 0.2 }
    };
    let matrix: Vec<_> = (0..rows * features).map(value).collect();
    let gradients: Vec<_> = (0..rows).map(|_| rng.i32(..)).collect();

    let input = (dev.upload(&matrix)?, dev.upload(&gradients)?);
    let what = format!("binning {rows} rows of {features} features");
    let bins = timing::timed(dev, &what, || quantise(dev, &input.0, rows))?;
    let sums = timing::timed(dev, "their histogram", || gradient_histogram(dev, &bins, &input.1))?;

    let expected = matrix.chunks(rows).flat_map(|values| sequential(values, &gradients));
    ensure!(sums.to_vec()? == Vec::from_iter(expected), "the histograms differ");
    println!("all {} sums match a sequential loop", sums.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 500_000, 32)
}

#[test]
fn it_matches_on_the_cpu_and_a_simulated_gpu() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 700, 4))
}
