//! Top-k and then top-p sampling, as a language model does it for each token.
//!
//! ```text
//! cargo run --release --example sampling
//! ```
//!
//! Read `sampler.rs`. A program of your own needs upsweep's `half` feature for `f16`.

mod sampler;
#[path = "../timing/mod.rs"]
mod timing;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

fn run(dev: &Device, rows: usize, width: usize) -> Result<()> {
    let (logits, draws) = sampler::random_inputs(dev, rows, width)?;
    let mut sampler = sampler::record(dev, &logits, &draws)?;
    timing::timed(dev, &format!("sampling {rows} rows of {width} logits"), || sampler.replay())?;
    let tokens = sampler.into_vectors().2.to_vec()?;
    ensure!(tokens == sampler::sequential(&logits, &draws)?, "the tokens differ");
    println!("all {rows} tokens match a sequential loop");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 64, 151_936)
}

#[test]
fn it_matches_a_sequential_loop() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 8, 500))
}

/// Only 25 tokens are not masked, and the draws include both ends of their range.
#[test]
fn it_never_draws_a_weight_of_zero() -> Result<()> {
    let logit = |token: usize| match token % 4 {
        1 => half::f16::from_f32((token % 37) as f32 / 8.0),
        _ => half::f16::NEG_INFINITY,
    };
    let (draws, width) = ([0.0, 0.25, 0.5, 0.999, 1f32.next_down()], 100);
    let logits = Vec::from_iter((0..draws.len() * width).map(|cell| logit(cell % width)));
    for dev in timing::test_devices() {
        let (logits, draws) = (dev.upload(&logits)?, dev.upload(&draws)?);
        let mut sampler = sampler::record(&dev, &logits, &draws)?;
        sampler.replay()?;
        let tokens = sampler.into_vectors().2.to_vec()?;
        assert!(tokens.iter().all(|token| token % 4 == 1), "{tokens:?}");
    }
    Ok(())
}
