//! Nucleus sampling, as a language model does it: for each row of logits, draw one of the likeliest
//! tokens whose probabilities add up to `P`.
//!
//! ```text
//! cargo run --release --example top_p
//! ```
//!
//! A program of your own needs upsweep's `half` feature for `f16`.

mod timing;

use anyhow::{Result, ensure};
use half::f16;
use upsweep::prelude::*;

const P: f64 = 0.9;

/// The weight of a row's likeliest token. Weights are fixed-point, since their running totals are
/// searched: a scan of floats may fall, or rise at a weight of zero, which could then be drawn.
const UNIT: f32 = (1u64 << 32) as f32;

/// A token for each row, given a random number for each that is at least 0 and below 1.
fn sample(
    dev: &Device,
    logits: &DeviceVec<f16>,
    draws: &DeviceVec<f64>,
) -> upsweep::Result<DeviceVec<u32>> {
    let (rows, width) = (draws.len(), logits.len() / draws.len());
    let offsets = Counting::new(0usize, rows + 1).map(func!(|row: usize| row * width));
    let (rows, cells) = (Counting::new(0usize, rows), Counting::new(0usize, logits.len()));

    // Rank each row, and add up its weights from the likeliest down.
    let mut ranking = dev.zeros::<u32>(0)?;
    dev.segmented_argsort_into(logits, offsets, Descending, &mut ranking)?;
    let ranked = logits.gather(&ranking).map(func!(|logit: f16| logit.to_f32()));
    let weight = func!(|i: usize| ((ranked[i] - ranked[i - i % width]).exp() * UNIT) as u64);
    let mass = dev.segmented_inclusive_scan(cells.map(weight), offsets, Add)?;

    // With its row in front, the mass is sorted throughout, so one search serves all rows.
    let table = (cells.map(func!(|i: usize| i / width)), &mass);
    let wanted = rows.map(func!(|row: usize| (P * mass[(row + 1) * width - 1] as f64) as u64));
    let last = dev.lower_bound(table, (rows, wanted), Ascending)?;

    // The pick is the first token whose total passes the draw, so its own weight is not zero.
    let drawn = rows.map(func!(|row: usize| (draws[row] * mass[last[row]] as f64) as u64));
    let picks = dev.upper_bound(table, (rows, drawn), Ascending)?;
    dev.transform(ranking.gather(&picks), func!(|cell: u32| cell % width as u32))
}

/// The token for one row.
fn sequential(logits: &[f16], draw: f64) -> usize {
    let mut tokens = Vec::from_iter(0..logits.len());
    tokens.sort_by(|&a, &b| logits[b].partial_cmp(&logits[a]).expect("no logit is a NaN"));
    let mut total = 0;
    let add = |&token: &usize| {
        total += ((logits[token].to_f32() - logits[tokens[0]].to_f32()).exp() * UNIT) as u64;
        total
    };
    let mass = Vec::from_iter(tokens.iter().map(add));
    let last = mass.partition_point(|&mass| mass < (P * total as f64) as u64);
    let drawn = (draw * mass[last] as f64) as u64;
    tokens[mass.partition_point(|&mass| mass <= drawn)]
}

fn run(dev: &Device, rows: usize, width: usize) -> Result<()> {
    // As with real logits, a few tokens hold most of the probability.
    let mut rng = fastrand::Rng::with_seed(1);
    let logits: Vec<_> =
        (0..rows * width).map(|_| f16::from_f64(-1.4 * (1.0 - rng.f64()).ln())).collect();
    let draws: Vec<_> = (0..rows).map(|_| rng.f64()).collect();

    let input = (dev.upload(&logits)?, dev.upload(&draws)?);
    let what = format!("sampling {rows} rows of {width} logits");
    let tokens = timing::timed(dev, &what, || sample(dev, &input.0, &input.1))?.to_vec()?;

    for (row, logits) in logits.chunks(width).enumerate() {
        ensure!(tokens[row] as usize == sequential(logits, draws[row]), "row {row} differs");
    }
    println!("all {rows} tokens match a sequential loop");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 64, 150_000)
}

#[test]
fn it_matches_on_the_cpu_and_a_simulated_gpu() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 8, 500))
}

/// Three tokens in four are masked, and the draws include both ends of their range.
#[test]
fn it_never_draws_a_weight_of_zero() -> Result<()> {
    let logit = |token: usize| match token % 4 {
        1 => f16::from_f32((token % 37) as f32 / 8.0),
        _ => f16::NEG_INFINITY,
    };
    let (draws, width) = ([0.0, 0.25, 0.5, 0.999, 1f64.next_down()], 1000);
    let logits = Vec::from_iter((0..draws.len() * width).map(|cell| logit(cell % width)));
    for dev in timing::test_devices() {
        let tokens = sample(&dev, &dev.upload(&logits)?, &dev.upload(&draws)?)?.to_vec()?;
        assert!(tokens.iter().all(|token| token % 4 == 1), "{tokens:?}");
    }
    Ok(())
}
