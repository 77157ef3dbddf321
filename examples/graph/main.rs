//! A graph from a list of edges, two breadth-first searches, and PageRank.
//!
//! ```text
//! cargo run --release --example graph
//! ```
//!
//! Read `csr.rs` first. `bfs.rs` balances a search over edges, `bfs_recorded.rs` records one as a
//! CUDA graph, and `page_rank.rs` is a sparse matrix product in a deferred scope.

mod bfs;
mod bfs_recorded;
mod csr;
mod edges;
mod page_rank;
#[path = "../timing/mod.rs"]
mod timing;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

use csr::Graph;
use edges::Edges;
use timing::timed;

fn run(dev: &Device, scale: usize, side: u32) -> Result<()> {
    let edges = Edges::rmat(dev, scale)?;
    let graph = timed(dev, "building an R-MAT graph", || Graph::new(dev, &edges))?;
    ensure!(graph.to_host()? == csr::sequential(&edges)?, "the graphs differ");

    let depths = timed(dev, "searching it", || bfs::depths(dev, &graph))?;
    ensure!(depths.to_vec()? == bfs::sequential(&graph)?, "the depths differ");

    let incoming = Graph::new(dev, &edges.reversed())?;
    let ranks = timed(dev, "its PageRank", || page_rank::ranks(dev, &graph, &incoming))?;
    let expected = page_rank::sequential(&graph)?;
    ensure!(page_rank::are_close(&ranks.to_vec()?, &expected), "the ranks differ");

    let grid = Graph::new(dev, &Edges::grid(dev, side)?)?;
    let depths = timed(dev, "searching a grid", || bfs_recorded::depths(dev, &grid))?;
    ensure!(depths.to_vec()? == bfs::sequential(&grid)?, "the depths in the grid differ");
    println!("all match sequential loops");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 18, 1000)
}

#[test]
fn it_matches_sequential_loops() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 6, 9))
}
