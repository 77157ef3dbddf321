//! An R-MAT graph of 2^21 vertices and 2^26 edges, and a grid.

use upsweep::prelude::*;

use super::trial::{Trial, call_with, span};
use crate::error::Result;
use example::csr::Graph;
use example::edges::Edges;
use example::{bfs, bfs_recorded, csr, page_rank};

#[path = "../../../examples/graph"]
mod example {
    pub(super) mod bfs;
    pub(super) mod bfs_recorded;
    pub(super) mod csr;
    pub(super) mod edges;
    pub(super) mod page_rank;
}

const SCALE: usize = 21;
pub(super) const EDGES: usize = 32 << SCALE;
pub(super) const SIDE: u32 = 1000;

fn rmat(trial: &Trial<'_>) -> upsweep::Result<Edges> {
    Edges::rmat(trial.dev, trial.size(SCALE, 8))
}

pub(super) fn coo_to_csr(trial: &mut Trial<'_>) -> Result<()> {
    let (dev, edges) = (trial.dev, rmat(trial)?);
    let graph = trial.whole(|| Graph::new(dev, &edges))?;
    trial.check(|| Ok(graph.to_host()? == csr::sequential(&edges)?))?;
    let sorted = trial.stage("sort", || csr::sorted(dev, &edges))?;
    trial.stage("offsets", || csr::offsets(dev, &sorted.from, edges.vertices))?;

    let (offsets, targets) = (dev.zeros(graph.offsets.len())?, dev.zeros(graph.targets.len())?);
    let theirs = Graph { offsets, targets };
    let spans = [span(&edges.from), span(&edges.to), span(&theirs.offsets), span(&theirs.targets)];
    let matches = || Ok(theirs.to_host()? == graph.to_host()?);
    // SAFETY: these are the fields of `Conversion`.
    unsafe { trial.baseline("programs/coo_to_csr", call_with(edges.from.len(), &spans), matches) }
}

pub(super) fn search_rmat(trial: &mut Trial<'_>) -> Result<()> {
    let edges = rmat(trial)?;
    search(trial, "programs/bfs:rmat", &edges, bfs::depths)
}

pub(super) fn search_grid(trial: &mut Trial<'_>) -> Result<()> {
    let edges = Edges::grid(trial.dev, trial.size(SIDE, 70))?;
    search(trial, "programs/bfs:grid", &edges, bfs_recorded::depths)
}

fn search(
    trial: &mut Trial<'_>,
    job: &str,
    edges: &Edges,
    depths: fn(&Device, &Graph) -> upsweep::Result<DeviceVec<u32>>,
) -> Result<()> {
    let (dev, graph) = (trial.dev, Graph::new(trial.dev, edges)?);
    let depths = trial.whole(|| depths(dev, &graph))?.to_vec()?;
    trial.check(|| Ok(depths == bfs::sequential(&graph)?))?;

    let theirs = dev.zeros::<u32>(depths.len())?;
    let spans = [span(&graph.offsets), span(&graph.targets), span(&theirs)];
    // SAFETY: these are the fields of `Search`.
    unsafe {
        trial.baseline(job, call_with(depths.len(), &spans), || Ok(theirs.to_vec()? == depths))
    }
}

pub(super) fn rank_pages(trial: &mut Trial<'_>) -> Result<()> {
    let (dev, edges) = (trial.dev, rmat(trial)?);
    let (graph, incoming) = (Graph::new(dev, &edges)?, Graph::new(dev, &edges.reversed())?);
    let mut last = trial.whole(|| page_rank::ranks(dev, &graph, &incoming))?;
    let ranks = last.to_vec()?;
    trial.check(|| Ok(page_rank::are_close(&ranks, &page_rank::sequential(&graph)?)))?;
    let shares = || dev.defer(|dev| page_rank::shares(dev, &graph, &last));
    let shares = trial.stage("shares, once", shares)?;
    let sums = || dev.defer(|dev| page_rank::receive(dev, &incoming, &shares, &mut last));
    trial.stage("sums, once", sums)?;

    // cuSPARSE needs a value for each edge, which is made outside its time.
    let offsets = &graph.offsets;
    let weight = func!(|v: u32| 1.0 / (offsets[v as usize + 1] - offsets[v as usize]) as f32);
    let (weights, theirs) = (dev.transform(&incoming.targets, weight)?, dev.zeros(ranks.len())?);
    let spans = [span(&incoming.offsets), span(&incoming.targets), span(&weights), span(&theirs)];
    let matches = || Ok(page_rank::are_close(&theirs.to_vec()?, &ranks));
    // SAFETY: these are the fields of `PageRank`.
    unsafe { trial.baseline("programs/page_rank", call_with(ranks.len(), &spans), matches) }
}
