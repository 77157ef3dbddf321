//! One level of a gradient-boosted tree, by the histogram method of XGBoost and LightGBM.
//!
//! ```text
//! cargo run --release --example boosting
//! ```
//!
//! `data.rs` has the layout of the packed features, and `level.rs` the three stages of a level.

mod data;
mod level;
#[path = "../timing/mod.rs"]
mod timing;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

use data::Data;

fn run(dev: &Device, rows: usize, features: usize, nodes: usize) -> Result<()> {
    // Gradients in fixed point add up alike in any order, so a GPU can use atomics for them.
    let data = Data::random(dev, rows, features, nodes, data::FIXED_POINT_UNIT)?;
    let what = format!("splitting {nodes} nodes of {rows} rows by {features} features");
    let children = timing::timed(dev, &what, || level::grow(dev, &data))?;
    ensure!(
        children.to_vec()? == level::sequential(&data, |fixed| fixed as f64)?,
        "the rows went to other nodes"
    );
    println!("every row went where a sequential loop sends it");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 500_000, 64, 32)
}

#[test]
fn it_matches_a_sequential_loop() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 700, 3, 4))
}
