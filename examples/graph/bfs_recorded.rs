//! Breadth-first search, for graphs with thousands of small levels.
//!
//! Such a level takes less time than the host needs to learn its size. So the size stays on the
//! device, and the levels are recorded once and then replayed, which on a GPU is a CUDA graph.

use upsweep::Result;
use upsweep::prelude::*;

use super::bfs::{UNREACHED, start};
use super::csr::Graph;

/// The levels in one recording, and the replays after which the host looks for the end.
const LEVELS: usize = 16;
const REPLAYS: usize = 8;

/// How many edges each vertex is from vertex 0.
pub(crate) fn depths(dev: &Device, graph: &Graph) -> Result<DeviceVec<u32>> {
    // One queue takes every vertex as it is reached, and starts with vertex 0. The frontier is a
    // range of it, as a start and a size.
    let queue = (dev.zeros::<u32>(graph.vertices())?, dev.upload(&[1u32])?);
    let frontier = (dev.zeros::<u32>(1)?, dev.upload(&[1u32])?);
    let vectors = (start(dev, graph)?, frontier, queue, (&graph.offsets, &graph.targets));

    let mut levels = dev.record(vectors, |dev, (mut depths, frontier, queue, graph)| {
        let ((mut first, mut size), (mut queue, mut end)) = (frontier, queue);
        let (offsets, targets) = graph;
        for _ in 0..LEVELS {
            // `take` makes a length of a number on the device.
            let places = dev.take(Counting::new(0, queue.len()), &size)?;
            let visit = effect!(|place: u32| {
                let vertex = queue[(first[0] + place) as usize] as usize;
                let depth = depths[vertex] + 1;
                for edge in offsets[vertex]..offsets[vertex + 1] {
                    // Of all the edges that reach a vertex, only one wins it, and queues it.
                    let neighbour = targets[edge as usize];
                    if depths.compare_and_swap(neighbour as usize, UNREACHED, depth) == UNREACHED {
                        queue.store(end.fetch_add(0, 1) as usize, neighbour);
                    }
                }
            });
            dev.for_each(places, visit)?;

            let next = func!(|(first, size): (u32, u32)| (first + size, end[0] - (first + size)));
            dev.transform_in_place((&mut first, &mut size), next)?;
        }
        Ok(())
    })?;

    // A level with an empty frontier changes nothing, so it does no harm to run past the end.
    loop {
        levels.replay_times(REPLAYS)?;
        let (_, (_, size), ..) = levels.vectors();
        if size.get(0)? == 0 {
            return Ok(levels.into_vectors().0);
        }
    }
}
