//! Breadth-first search, for graphs with few levels and uneven degrees.
//!
//! A thread for each vertex would leave one thread with all the edges of a hub. `expand` gives an
//! item to each edge that leaves the frontier, however those are spread over its vertices.

use std::collections::VecDeque;

use upsweep::Result;
use upsweep::prelude::*;

use super::csr::Graph;

pub(crate) const UNREACHED: u32 = u32::MAX;

/// The depths before a search from vertex 0.
pub(crate) fn start(dev: &Device, graph: &Graph) -> Result<DeviceVec<u32>> {
    let vertices = Counting::new(0, graph.vertices());
    dev.transform(vertices, func!(|vertex: u32| if vertex == 0 { 0 } else { UNREACHED }))
}

/// How many edges each vertex is from vertex 0.
pub(crate) fn depths(dev: &Device, graph: &Graph) -> Result<DeviceVec<u32>> {
    let Graph { offsets, targets } = graph;
    let mut depths = start(dev, graph)?;
    for level in 0u32.. {
        // The frontier is the vertices at this depth. Each is kept as the range of its edges.
        let (mut starts, mut ends) = (dev.zeros(0)?, dev.zeros(0)?);
        let vertices = (&depths, offsets.slice(..graph.vertices()), offsets.slice(1..));
        let is_on_level = func!(|(depth, _, _): (u32, u32, u32)| depth == level);
        if dev.select_into(vertices, is_on_level, (Discard::new(), &mut starts, &mut ends))? == 0 {
            break;
        }

        // Each item of the expansion is a vertex of the frontier, and the rank of one of its edges.
        let degrees = (&starts, &ends).map(func!(|(start, end): (u32, u32)| end - start));
        let edges = dev.expand(degrees)?;
        let visit = effect!(|(vertex, rank): (usize, usize)| {
            let neighbour = targets[starts[vertex] as usize + rank] as usize;
            if depths.load(neighbour) == UNREACHED {
                depths.store(neighbour, level + 1);
            }
        });
        dev.for_each(&edges, visit)?;
    }
    Ok(depths)
}

/// The same in plain Rust.
pub(crate) fn sequential(graph: &Graph) -> Result<Vec<u32>> {
    let (offsets, targets) = graph.to_host()?;
    let (mut depths, mut queue) = (vec![UNREACHED; graph.vertices()], VecDeque::from([0]));
    depths[0] = 0;
    while let Some(vertex) = queue.pop_front() {
        for &neighbour in &targets[offsets[vertex] as usize..offsets[vertex + 1] as usize] {
            if depths[neighbour as usize] == UNREACHED {
                depths[neighbour as usize] = depths[vertex] + 1;
                queue.push_back(neighbour as usize);
            }
        }
    }
    Ok(depths)
}
