//! `SELECT store, product, SUM(cents), COUNT(*) ... GROUP BY store, product`
//!
//! ```text
//! cargo run --release --example group_by
//! ```

mod timing;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

/// A tuple of vectors is a table: the two keys, and then the sums and the counts.
type Groups = ((DeviceVec<u16>, DeviceVec<u32>), (DeviceVec<i64>, DeviceVec<u32>));

fn group_by(
    dev: &Device,
    keys: (&DeviceVec<u16>, &DeviceVec<u32>),
    cents: &DeviceVec<i32>,
) -> upsweep::Result<Groups> {
    // Sort a copy, which brings the rows of each group together.
    let ((mut stores, mut products), mut cents) = dev.collect((keys, cents))?;
    dev.sort_pairs((&mut stores, &mut products), &mut cents, Ascending)?;

    // Widening and counting happen inside the reduction.
    let sum_and_count = cents.map(func!(|cents: i32| (cents as i64, 1u32)));
    dev.reduce_by_key((&stores, &products), sum_and_count, (Add, Add))
}

fn run(dev: &Device, rows: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let stores: Vec<_> = (0..rows).map(|_| rng.u16(..50)).collect();
    let products: Vec<_> = (0..rows).map(|_| rng.u32(..2000) * 7919).collect();
    let cents: Vec<_> = (0..rows).map(|_| rng.i32(-5_000..100_000)).collect();

    let table = (dev.upload(&stores)?, dev.upload(&products)?, dev.upload(&cents)?);
    let what = format!("grouping {rows} rows");
    let (keys, totals) =
        timing::timed(dev, &what, || group_by(dev, (&table.0, &table.1), &table.2))?;

    let mut expected = BTreeMap::<_, (i64, u32)>::new();
    for row in 0..rows {
        let (sum, count) = expected.entry((stores[row], products[row])).or_default();
        (*sum, *count) = (*sum + i64::from(cents[row]), *count + 1);
    }
    let (expected_keys, expected_totals): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
    ensure!((keys.0.to_vec()?, keys.1.to_vec()?) == expected_keys.into_iter().unzip());
    ensure!((totals.0.to_vec()?, totals.1.to_vec()?) == expected_totals.into_iter().unzip());
    println!("all {} groups match a sequential map", keys.0.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 10_000_000)
}

#[test]
fn it_matches_on_the_cpu_and_a_simulated_gpu() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 3_000))
}
