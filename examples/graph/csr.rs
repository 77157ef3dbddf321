//! From a list of edges to compressed sparse rows (CSR), with one sort and one search.

use upsweep::Result;
use upsweep::prelude::*;

use super::edges::Edges;

/// The neighbours of vertex `v` are `targets[offsets[v]..offsets[v + 1]]`, in rising order.
pub(crate) struct Graph {
    pub(crate) offsets: DeviceVec<u32>,
    pub(crate) targets: DeviceVec<u32>,
}

impl Graph {
    pub(crate) fn new(dev: &Device, edges: &Edges) -> Result<Self> {
        let Edges { vertices, from, to } = sorted(dev, edges)?;
        Ok(Self { offsets: offsets(dev, &from, vertices)?, targets: to })
    }

    pub(crate) fn vertices(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The offsets and the targets.
    pub(crate) fn to_host(&self) -> Result<(Vec<u32>, Vec<u32>)> {
        Ok((self.offsets.to_vec()?, self.targets.to_vec()?))
    }
}

/// A sorted copy. A tuple of vectors sorts as a table, by its first column and then its second.
pub(crate) fn sorted(dev: &Device, edges: &Edges) -> Result<Edges> {
    let (from, to) = dev.sorted((&edges.from, &edges.to), Ascending)?;
    Ok(Edges { vertices: edges.vertices, from, to })
}

/// A vertex's edges start after all those of lesser vertices. The sink makes the offsets `u32`s.
pub(crate) fn offsets(dev: &Device, from: &DeviceVec<u32>, len: usize) -> Result<DeviceVec<u32>> {
    let mut offsets = dev.zeros(0)?;
    dev.lower_bound_into(from, Counting::new(0, len + 1), Ascending, &mut offsets)?;
    Ok(offsets)
}

/// The offsets and the targets, in plain Rust.
pub(crate) fn sequential(edges: &Edges) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut neighbours = vec![Vec::new(); edges.vertices];
    for (from, to) in edges.from.to_vec()?.into_iter().zip(edges.to.to_vec()?) {
        neighbours[from as usize].push(to);
    }
    let (mut offsets, mut targets) = (vec![0], Vec::new());
    for mut list in neighbours {
        list.sort_unstable();
        targets.extend(list);
        offsets.push(targets.len() as u32);
    }
    Ok((offsets, targets))
}
