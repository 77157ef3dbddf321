//! Soft particles that push each other apart in a box, with a cell list to find the neighbours.
//!
//! ```text
//! cargo run --release --example particles
//! ```
//!
//! Read `physics.rs` for the functions that both the host and the device call, and then
//! `simulation.rs` for the calls of a step.

mod physics;
mod simulation;
#[path = "../timing/mod.rs"]
mod timing;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

use simulation::Particles;

fn run(dev: &Device, len: usize, side: u32, steps: usize) -> Result<()> {
    let start = Particles::random(dev, len, side)?;
    let what = format!("{steps} steps of {len} particles");
    let end = timing::timed(dev, &what, || simulation::simulate(dev, &start, steps))?;
    ensure!(end.to_host()? == simulation::sequential(&start, steps)?, "the particles differ");
    println!("they match a sequential loop bit for bit");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 125_000, 32, 20)
}

#[test]
fn it_matches_a_sequential_loop() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 300, 5, 4))
}
