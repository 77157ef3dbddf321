//! PageRank by power iteration. Each iteration multiplies a sparse matrix by a vector, which is a
//! segmented reduction of a gather. The rank of a vertex that no edge leaves is not passed on.

use upsweep::prelude::*;
use upsweep::{BoundedVec, Result, Scope};

use super::csr::Graph;

pub(crate) const ITERATIONS: usize = 20;
const DAMPING: f32 = 0.85;

/// The rank of each vertex. `incoming` is the graph with its edges reversed.
pub(crate) fn ranks(dev: &Device, graph: &Graph, incoming: &Graph) -> Result<DeviceVec<f32>> {
    let len = graph.vertices();
    let mut ranks = dev.collect(Constant::new(1.0 / len as f32, len))?;
    // Each of these calls checks its indices, and would wait to report on them. In a deferred scope
    // the host waits only once, at the end.
    dev.defer(|dev| {
        for _ in 0..ITERATIONS {
            let shares = shares(dev, graph, &ranks)?;
            receive(dev, incoming, &shares, &mut ranks)?;
        }
        Ok(())
    })?;
    Ok(ranks)
}

/// What each vertex sends along each of its edges.
pub(crate) fn shares(
    dev: &Scope<'_, Device>,
    graph: &Graph,
    ranks: &DeviceVec<f32>,
) -> Result<BoundedVec<f32>> {
    let vertices = (ranks, graph.offsets.slice(..graph.vertices()), graph.offsets.slice(1..));
    dev.transform(
        vertices,
        func!(|(rank, start, end): (f32, u32, u32)| rank / (end - start) as f32),
    )
}

/// Adds up what each vertex is sent. The gather before the sum and the damping after it both run
/// inside the reduction, so nothing is stored for each edge.
pub(crate) fn receive(
    dev: &Scope<'_, Device>,
    incoming: &Graph,
    shares: &BoundedVec<f32>,
    ranks: &mut DeviceVec<f32>,
) -> Result<()> {
    let least = (1.0 - DAMPING) / ranks.len() as f32;
    let damped = ranks.after(func!(|sum: f32| least + DAMPING * sum));
    dev.segmented_reduce_into(shares.gather(&incoming.targets), &incoming.offsets, 0.0, Add, damped)
}

/// The same in plain Rust, with sums in `f64`.
pub(crate) fn sequential(graph: &Graph) -> Result<Vec<f32>> {
    let ((offsets, targets), len) = (graph.to_host()?, graph.vertices());
    let mut ranks = vec![1.0 / len as f32; len];
    for _ in 0..ITERATIONS {
        let mut sums = vec![0.0; len];
        for (rank, ends) in ranks.iter().zip(offsets.windows(2)) {
            let neighbours = &targets[ends[0] as usize..ends[1] as usize];
            let share = f64::from(rank / neighbours.len() as f32);
            neighbours.iter().for_each(|&neighbour| sums[neighbour as usize] += share);
        }
        let damped = |sum: f64| (1.0 - DAMPING) / len as f32 + DAMPING * sum as f32;
        ranks = sums.into_iter().map(damped).collect();
    }
    Ok(ranks)
}

/// Whether two results differ by no more than the grouping of their sums explains.
pub(crate) fn are_close(ranks: &[f32], expected: &[f32]) -> bool {
    let is_close = |(rank, expected): (&f32, &f32)| (rank - expected).abs() <= 1e-4 * expected;
    ranks.len() == expected.len() && ranks.iter().zip(expected).all(is_close)
}
