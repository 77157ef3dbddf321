//! One level of a boosted tree. `peers/programs_boosting.cu` has the same features and nodes.

use upsweep::prelude::*;

use super::trial::{Trial, call_with, packed_span, span};
use crate::error::Result;
use example::data::{Data, FIXED_POINT_UNIT};
use example::level;

#[path = "../../../examples/boosting"]
mod example {
    pub(super) mod data;
    pub(super) mod level;
}

pub(super) const ROWS: usize = 2_000_000;
const FEATURES: usize = 64;
const NODES: usize = 32;

pub(super) fn in_fixed_point(trial: &mut Trial<'_>) -> Result<()> {
    grow(trial, "programs/boosting:i64", FIXED_POINT_UNIT, |fixed| fixed as f64)
}

pub(super) fn in_floats(trial: &mut Trial<'_>) -> Result<()> {
    grow(trial, "programs/boosting:f32", 1.0f32 / 64.0, f64::from)
}

/// The peers of `job` must take derivatives of type `T`.
fn grow<T: Number>(trial: &mut Trial<'_>, job: &str, unit: T, to_f64: fn(T) -> f64) -> Result<()> {
    let (dev, (rows, features, nodes)) =
        (trial.dev, trial.size((ROWS, FEATURES, NODES), (900, 3, 4)));
    let data = Data::random(dev, rows, features, nodes, unit)?;
    let children = trial.whole(|| level::grow(dev, &data))?.to_vec()?;
    trial.check(|| Ok(children == level::sequential(&data, to_f64)?))?;
    let sums = trial.stage("histograms", || dev.defer(|dev| level::histograms(dev, &data)))?;
    let splits =
        trial.stage("splits", || dev.defer(|dev| level::best_splits(dev, &data, &sums)))?;
    trial.stage("rows", || dev.defer(|dev| level::split_rows(dev, &data, &splits)))?;

    let theirs = dev.zeros::<u8>(rows)?;
    let spans = [
        packed_span(&data.bins),
        span(&data.node_of),
        span(&data.gradients),
        span(&data.hessians),
        span(&theirs),
    ];
    // SAFETY: these are the fields of `Level`.
    unsafe { trial.baseline(job, call_with(rows, &spans), || Ok(theirs.to_vec()? == children)) }
}
