//! Top-k and top-p sampling. The time is that of one replay of the recorded sampler.

use upsweep::prelude::*;

use super::trial::{Trial, call_with, span};
use crate::error::Result;

#[path = "../../../examples/sampling/sampler.rs"]
mod sampler;

/// `peers/top_k.cuh` has the same number.
pub(super) const VOCABULARY: usize = 151_936;

pub(super) fn sample(trial: &mut Trial<'_>, rows: usize) -> Result<()> {
    let (dev, width) = (trial.dev, trial.size(VOCABULARY, 300));
    let (logits, draws) = sampler::random_inputs(dev, rows, width)?;
    let mut whole = sampler::record(dev, &logits, &draws)?;
    trial.whole(|| whole.replay())?;
    let tokens = whole.into_vectors().2.to_vec()?;
    trial.check(|| Ok(tokens == sampler::sequential(&logits, &draws)?))?;
    let mut top_k =
        dev.record(&logits, move |dev, logits| sampler::likeliest(dev, logits, width).map(drop))?;
    trial.stage("top-k", || top_k.replay())?;

    // CUB breaks ties freely, so it may draw another token with the same logit.
    let theirs = dev.zeros::<u32>(rows)?;
    let spans = [span(&logits), span(&draws), span(&theirs)];
    let matches = || {
        let (logits, theirs) = (logits.to_vec()?, theirs.to_vec()?);
        let mut picks = logits.chunks(width).zip(tokens.iter().zip(theirs));
        Ok(picks
            .all(|(row, (&ours, theirs))| row.get(theirs as usize) == Some(&row[ours as usize])))
    };
    // SAFETY: these are the fields of `Sampling`.
    unsafe { trial.baseline("programs/sampling", call_with(logits.len(), &spans), matches) }
}
