//! For each row of logits, keep the `K` likeliest tokens, then the fewest of those whose
//! probabilities add up to `P`, and draw one of them by its probability.
//!
//! The work takes microseconds, so it is recorded once and replayed for each token.

use half::f16;
use upsweep::prelude::*;
use upsweep::{Recording, Result, Scope, Slice};

const K: usize = 50;
const P: f32 = 0.9;

/// The `K` greatest logits of each row, in order, and their positions among all the logits.
pub(crate) type Likeliest = (DeviceVec<f16>, DeviceVec<usize>);

/// Its vectors are the logits, the draws and the tokens.
pub(crate) type Sampler<'a> =
    Recording<'a, Device, (&'a DeviceVec<f16>, &'a DeviceVec<f32>, DeviceVec<u32>)>;

/// Each row has at least `K` logits, and one draw that is at least 0 and below 1. A model would
/// lend the two as `&mut`, and write new ones through `vectors()` before each replay.
pub(crate) fn record<'a>(
    dev: &'a Device,
    logits: &'a DeviceVec<f16>,
    draws: &'a DeviceVec<f32>,
) -> Result<Sampler<'a>> {
    let width = logits.len() / draws.len();
    dev.record((logits, draws, dev.zeros(draws.len())?), move |dev, (logits, draws, tokens)| {
        draw_tokens(dev, &likeliest(dev, logits, width)?, width, draws, tokens)
    })
}

/// Each row is a segment. Offsets are a source like any other, so these take no memory.
pub(crate) fn likeliest(
    dev: &Scope<'_, Device>,
    logits: Slice<'_, f16>,
    width: usize,
) -> Result<Likeliest> {
    let offsets = Counting::new(0, logits.len() / width + 1).map(func!(|row: usize| row * width));
    dev.segmented_top_k(logits, offsets, K, Descending)
}

/// So few candidates are left that one thread can take a whole row.
pub(crate) fn draw_tokens(
    dev: &Scope<'_, Device>,
    (logits, positions): &Likeliest,
    width: usize,
    draws: Slice<'_, f32>,
    tokens: impl Sink<u32>,
) -> Result<()> {
    // A softmax, less its division. Taking off the row's greatest logit keeps `exp` in range.
    let weight = func!(|i: usize| (logits[i].to_f32() - logits[i - i % K].to_f32()).exp());
    let weights = dev.transform(Counting::new(0, logits.len()), weight)?;

    let token = func!(|(row, draw): (usize, f32)| {
        let mut row_weights = [0.0; K];
        for rank in 0..K {
            row_weights[rank] = weights[row * K + rank];
        }
        (positions[row * K + pick(row_weights, draw)] - row * width) as u32
    });
    dev.transform_into(draws.enumerate(), token, tokens)
}

/// The rank that a draw picks, among falling weights.
#[host_device]
fn pick(weights: [f32; K], draw: f32) -> usize {
    let mut total = 0.0;
    for weight in weights {
        total += weight;
    }
    let mut nucleus = 0.0;
    for weight in weights {
        if nucleus < P * total {
            nucleus += weight;
        }
    }
    // The pick is the first whose running total passes the draw, so its own weight is not zero.
    let (mut mass, mut passed) = (0.0, 0usize);
    for weight in weights {
        mass += weight;
        passed += (mass <= draw * nucleus) as usize;
    }
    passed
}

/// Logits and draws. As with real logits, a few tokens hold most of the probability.
pub(crate) fn random_inputs(
    dev: &Device,
    rows: usize,
    width: usize,
) -> Result<(DeviceVec<f16>, DeviceVec<f32>)> {
    let logit = func!(|uniform: f32| f16::from_f32(-1.4 * (1.0 - uniform).ln()));
    let logits = dev.transform(Random::new(1, rows * width), logit)?;
    Ok((logits, dev.collect(Random::<f32>::new(2, rows))?))
}

/// The same in plain Rust.
pub(crate) fn sequential(logits: &DeviceVec<f16>, draws: &DeviceVec<f32>) -> Result<Vec<u32>> {
    let token = |(row, draw): (&[f16], f32)| {
        let mut tokens = Vec::from_iter(0..row.len());
        tokens.sort_by(|&a, &b| row[b].partial_cmp(&row[a]).expect("no logit is a NaN"));
        let mut total = 0.0;
        let add = |&token: &usize| {
            total += (row[token].to_f32() - row[tokens[0]].to_f32()).exp();
            total
        };
        let mass = Vec::from_iter(tokens[..K].iter().map(add));
        let nucleus = mass[mass.partition_point(|&mass| mass < P * total)];
        tokens[mass.partition_point(|&mass| mass <= draw * nucleus)] as u32
    };
    let width = logits.len() / draws.len();
    Ok(logits.to_vec()?.chunks(width).zip(draws.to_vec()?).map(token).collect())
}
