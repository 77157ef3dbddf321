//! A million particles in 64^3 cells. `peers/programs_particles.cu` has the same numbers.

use upsweep::prelude::*;

use super::trial::{Trial, call_with, span};
use crate::error::Result;
use example::physics::Vec3;
use example::simulation::{self, Particles};

#[path = "../../../examples/particles"]
mod example {
    pub(super) mod physics;
    pub(super) mod simulation;
}

pub(super) const PARTICLES: usize = 1_000_000;
const SIDE: u32 = 64;
const STEPS: usize = 100;

/// Plain Rust would take a minute over all the steps.
const CHECKED_STEPS: usize = 3;

pub(super) fn simulate(trial: &mut Trial<'_>) -> Result<()> {
    let (dev, (len, side, steps)) = (trial.dev, trial.size((PARTICLES, SIDE, STEPS), (500, 5, 2)));
    let start = Particles::random(dev, len, side)?;
    let end = trial.whole(|| simulation::simulate(dev, &start, steps))?;
    trial.check(|| {
        let ours = simulation::simulate(dev, &start, CHECKED_STEPS)?.to_host()?;
        Ok(ours == simulation::sequential(&start, CHECKED_STEPS)?)
    })?;
    let sort = || dev.defer(|dev| simulation::sort_by_cell(dev, &end));
    let sorted = trial.stage("sort and gather, once", sort)?;
    let starts = || dev.defer(|dev| simulation::cell_starts(dev, &sorted));
    let starts = trial.stage("cell starts, once", starts)?;
    trial.stage("forces, once", || dev.defer(|dev| simulation::advance(dev, &sorted, &starts)))?;

    // The baseline rounds differently, so its particles end in another order.
    let theirs = dev.zeros::<Vec3>(len)?;
    let spans = [span(&start.positions), span(&start.velocities), span(&theirs)];
    let matches = || Ok((energy(&theirs)? / energy(&end.velocities)? - 1.0).abs() < 1e-4);
    // SAFETY: these are the fields of `Simulation`, and the positions lie in its box.
    unsafe { trial.baseline("programs/particles", call_with(len, &spans), matches) }
}

/// Twice the kinetic energy.
fn energy(velocities: &DeviceVec<Vec3>) -> upsweep::Result<f64> {
    Ok(velocities.to_vec()?.iter().map(|v| f64::from(v.x * v.x + v.y * v.y + v.z * v.z)).sum())
}
