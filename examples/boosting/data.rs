//! What a level starts from, made on the device.

use upsweep::Result;
use upsweep::prelude::*;

/// Each value of a feature has been replaced by the number of its quantile bin.
pub(crate) const BINS: usize = 256;

/// A unit for gradients in fixed point. It is large enough that they need all of an `i64`.
pub(crate) const FIXED_POINT_UNIT: i64 = 3 << 30 | 1;

/// The rows of a training set, with gradients of type `T`.
pub(crate) struct Data<T> {
    pub(crate) features: usize,
    pub(crate) nodes: usize,
    /// The bins, feature by feature, in as few bits as `BINS` needs.
    pub(crate) bins: PackedVec,
    /// The node of the tree that each row has reached.
    pub(crate) node_of: DeviceVec<u8>,
    /// The first and the second derivative of each row's loss.
    pub(crate) gradients: DeviceVec<T>,
    pub(crate) hessians: DeviceVec<T>,
}

impl<T: Number> Data<T> {
    /// The derivatives are small multiples of `unit`, so even floats add up exactly. There are at
    /// most 128 nodes.
    pub(crate) fn random(
        dev: &Device,
        rows: usize,
        features: usize,
        nodes: usize,
        unit: T,
    ) -> Result<Self> {
        let below = |seed: u64, len: usize, end: u32| {
            Random::new(seed, len).map(func!(|bits: u32| bits % end))
        };
        let bins = dev.pack(below(1, rows * features, BINS as u32), BINS as u64)?;
        let node_of = dev.transform(below(2, rows, nodes as u32), func!(|node: u32| node as u8))?;

        // In each node, one feature explains a part of the gradient.
        let gradient = func!(|(row, noise): (usize, u32)| {
            let bin = bins[node_of[row] as usize % features * rows + row];
            ((bin / 8 + noise) as i32 - 48) as T * unit
        });
        let gradients = dev.transform(below(3, rows, 64).enumerate(), gradient)?;
        let hessians = dev.transform(below(4, rows, 64), func!(|n: u32| (n + 1) as T * unit))?;
        Ok(Self { features, nodes, bins, node_of, gradients, hessians })
    }
}
