//! Two queries of the TPC-H benchmark, over columns on the device.
//!
//! ```text
//! cargo run --release --example tpch
//! ```
//!
//! Read `q1.rs` for a filter and a group-by, and then `q3.rs` for joins and a top ten.
//! `q3_hashed.rs` makes the same joins with a hash table of its own.

mod q1;
mod q3;
mod q3_hashed;
mod tables;
#[path = "../timing/mod.rs"]
mod timing;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

use tables::Tables;
use timing::timed;

fn run(dev: &Device, orders: usize) -> Result<()> {
    let tables = Tables::generate(dev, orders)?;
    let summary = timed(dev, "Q1", || q1::pricing_summary(dev, &tables.lines))?;
    ensure!(summary == q1::sequential(&tables.lines)?, "Q1 differs from a sequential loop");

    let expected = q3::sequential(&tables)?;
    let joined = timed(dev, "Q3", || q3::unshipped_orders(dev, &tables))?;
    ensure!(joined == expected, "Q3 differs from a sequential loop");
    let hashed = timed(dev, "Q3 with hash joins", || q3_hashed::unshipped_orders(dev, &tables))?;
    ensure!(hashed == expected, "Q3 with hash joins differs from a sequential loop");
    println!("all match sequential loops over {} line items", tables.lines.order.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 1_500_000)
}

#[test]
fn it_matches_sequential_loops() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 2_000))
}
