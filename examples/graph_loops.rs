//! Breadth-first search and PageRank, as loops of short calls. Each records one round, and replays
//! it until a value on the device says stop.
//!
//! ```text
//! cargo run --release --example graph_loops
//! ```

mod timing;

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use upsweep::prelude::*;

const UNREACHED: u32 = u32::MAX;
const DAMPING: f32 = 0.85;

/// An undirected graph. The neighbours of vertex `v` are `targets[offsets[v]..offsets[v + 1]]`.
type Graph<'a> = (&'a DeviceVec<u32>, &'a DeviceVec<u32>);

/// How many edges each vertex is from vertex 0.
fn depths(dev: &Device, graph: Graph<'_>) -> upsweep::Result<DeviceVec<u32>> {
    let vertices = Counting::new(0u32, graph.0.len() - 1);
    let mut depth = dev.transform(vertices, func!(|v: u32| if v == 0 { 0 } else { UNREACHED }))?;
    let (frontier, size) = (dev.zeros::<u32>(vertices.len())?, dev.upload(&[1usize])?);
    let vectors = (size, frontier, dev.zeros::<u32>(1)?, &mut depth, graph);

    let mut round =
        dev.record(vectors, |dev, (mut size, mut frontier, mut level, depth, graph)| {
            // Number the edges that leave the frontier, and find the vertex that each belongs to.
            let ((offsets, targets), old) = (graph, dev.take(&frontier, &size)?);
            let degrees = old.map(func!(|v: u32| offsets[v as usize + 1] - offsets[v as usize]));
            let (ends, total) = (dev.inclusive_scan(degrees, Add)?, dev.reduce(degrees, 0, Add)?);
            let edges = dev.take(Counting::new(0u32, targets.len()), &total)?;
            let owners = dev.upper_bound(&ends, edges, Ascending)?;
            let neighbours = (edges, &owners).map(func!(|(edge, owner): (u32, usize)| {
                targets[(offsets[old[owner] as usize + 1] - (ends[owner] - edge)) as usize]
            }));

            // The next frontier has each neighbour that is new, once.
            let mut found =
                dev.select(neighbours, func!(|v: u32| depth[v as usize] == UNREACHED))?;
            dev.sort(&mut found, Ascending)?;
            dev.copy(&dev.unique_into(&found, &mut frontier)?, &mut size)?;
            dev.transform_in_place(&mut level, func!(|level: u32| level + 1))?;
            let new = dev.take(&frontier, &size)?;
            dev.scatter(new.map(func!(|_: u32| level[0])), new, depth)
        })?;
    // A level with an empty frontier changes no depth, so the host need not look after each.
    while round.vectors().0.get(0)? > 0 {
        round.replay_times(32)?;
    }
    drop(round);
    Ok(depth)
}

/// The rank of each vertex, once a round changes them by little in all. None may be isolated.
fn page_rank(dev: &Device, graph: Graph<'_>) -> upsweep::Result<DeviceVec<f32>> {
    let len = graph.0.len() - 1;
    let even = 1.0 / len as f32;
    let vectors = (dev.upload(&[1.0f32])?, dev.collect(Constant::new(even, len))?, graph);

    let mut round = dev.record(vectors, move |dev, (change, ranks, (offsets, targets))| {
        let share = func!(|v: usize| ranks[v] / (offsets[v + 1] - offsets[v]) as f32);
        let shares = dev.transform(Counting::new(0, len), share)?;
        let received = dev.segmented_reduce(shares.gather(targets), offsets, 0.0, Add)?;
        let next = received.map(func!(|sum: f32| (1.0 - DAMPING) * even + DAMPING * sum));
        let distance = func!(|(old, new): (f32, f32)| (old - new).abs());
        dev.reduce_into((&ranks, next).map(distance), 0.0, Add, change)?;
        dev.copy(next, ranks)
    })?;
    while round.vectors().0.get(0)? > 1e-5 {
        round.replay_times(10)?;
    }
    Ok(round.into_vectors().1)
}

/// The offsets and the targets of a square grid.
fn grid(side: u32) -> (Vec<u32>, Vec<u32>) {
    let (mut offsets, mut targets) = (vec![0], Vec::new());
    for (row, column) in (0..side * side).map(|v| (v / side, v % side)) {
        let steps = [(-1, 0), (0, -1), (0, 1), (1, 0)].into_iter();
        let around =
            steps.map(|(r, c)| (row.wrapping_add_signed(r), column.wrapping_add_signed(c)));
        targets.extend(around.filter(|&(r, c)| r < side && c < side).map(|(r, c)| r * side + c));
        offsets.push(targets.len() as u32);
    }
    (offsets, targets)
}

fn run(dev: &Device, side: u32) -> Result<()> {
    let (offsets, targets) = grid(side);
    let neighbours = |v: usize| &targets[offsets[v] as usize..offsets[v + 1] as usize];
    let (len, graph) = (offsets.len() - 1, (&dev.upload(&offsets)?, &dev.upload(&targets)?));

    let what = format!("a search of a {side} by {side} grid");
    let found = timing::timed(dev, &what, || depths(dev, graph))?.to_vec()?;
    let (mut expected, mut queue) = (vec![UNREACHED; len], VecDeque::from([(0, 0)]));
    while let Some((v, depth)) = queue.pop_front() {
        if expected[v] == UNREACHED {
            expected[v] = depth;
            queue.extend(neighbours(v).iter().map(|&next| (next as usize, depth + 1)));
        }
    }
    ensure!(found == expected, "the depths differ from those of a sequential search");

    let ranks = timing::timed(dev, "its PageRank", || page_rank(dev, graph))?.to_vec()?;
    let share = |&v: &u32| ranks[v as usize] / neighbours(v as usize).len() as f32;
    let received = |v| neighbours(v).iter().map(share).sum::<f32>();
    let step = |v| ((1.0 - DAMPING) / len as f32 + DAMPING * received(v) - ranks[v]).abs();
    ensure!((0..len).map(step).sum::<f32>() < 1e-4, "the ranks are no fixed point");
    println!("both match sequential loops");
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::auto()?, 1000)
}

#[test]
fn it_matches_on_the_cpu_and_a_simulated_gpu() -> Result<()> {
    timing::test_devices().iter().try_for_each(|dev| run(dev, 9))
}
