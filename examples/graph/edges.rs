//! Lists of edges, made on the device.

use upsweep::Result;
use upsweep::prelude::*;

/// A directed graph in coordinate (COO) form: edge `i` goes from `from[i]` to `to[i]`.
pub(crate) struct Edges {
    pub(crate) vertices: usize,
    pub(crate) from: DeviceVec<u32>,
    pub(crate) to: DeviceVec<u32>,
}

impl Edges {
    /// An R-MAT graph of 2^`scale` vertices, with 32 edges for each. Like a social network, it has
    /// a few hubs of enormous degree. Vertex 0 is the greatest.
    pub(crate) fn rmat(dev: &Device, scale: usize) -> Result<Self> {
        let draws = Random::<f32>::new(1, (32 << scale) * scale);
        // Each draw picks a quadrant of the adjacency matrix, with chances of 57, 19, 19 and 5%.
        let ends = func!(|edge: usize| {
            let (mut from, mut to) = (0u32, 0u32);
            for bit in 0..scale {
                let draw = draws[edge * scale + bit];
                let quadrant = (draw > 0.57) as u32 + (draw > 0.76) as u32 + (draw > 0.95) as u32;
                from = 2 * from + quadrant / 2;
                to = 2 * to + quadrant % 2;
            }
            (from, to)
        });
        let (from, to) = dev.transform(Counting::new(0, 32 << scale), ends)?;
        Ok(Self { vertices: 1 << scale, from, to })
    }

    /// A square grid. Like a road map, it has small degrees and long paths.
    pub(crate) fn grid(dev: &Device, side: u32) -> Result<Self> {
        let vertices = (side * side) as usize;
        let candidates = Counting::new(0u32, 4 * vertices).map(func!(|i: u32| {
            let (row, column) = (i / 4 / side, i / 4 % side);
            // A step back from zero wraps round, and so is off the grid too.
            let (row, column) = match i % 4 {
                0 => (row - 1, column),
                1 => (row, column - 1),
                2 => (row, column + 1),
                _ => (row + 1, column),
            };
            (i / 4, if row < side && column < side { row * side + column } else { u32::MAX })
        }));
        let (from, to) = dev.select(candidates, func!(|(_, to): (u32, u32)| to != u32::MAX))?;
        Ok(Self { vertices, from, to })
    }

    pub(crate) fn reversed(self) -> Self {
        Self { vertices: self.vertices, from: self.to, to: self.from }
    }
}
