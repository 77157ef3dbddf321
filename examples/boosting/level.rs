//! A level adds up the derivatives in each bin of each feature of each node, finds the best split
//! of each node, and sends each row to one of its node's two children.
//!
//! The code is generic over the type of the derivatives. A `func!` can use any `Number`.

use upsweep::prelude::*;
use upsweep::{Result, Scope};

use super::data::{BINS, Data};

/// Sums of gradients and of hessians, by feature, then by node, then by bin.
pub(crate) type Histograms<T> = (DeviceVec<T>, DeviceVec<T>);

/// The node of the next level that each row goes to.
pub(crate) fn grow<T: Number>(dev: &Device, data: &Data<T>) -> Result<DeviceVec<u8>> {
    dev.defer(|dev| {
        let splits = best_splits(dev, data, &histograms(dev, data)?)?;
        split_rows(dev, data, &splits)
    })
}

/// One call makes all the histograms. A packed vector is a source of `u32`s, so it is read as it is.
pub(crate) fn histograms<T: Number>(
    dev: &Scope<'_, Device>,
    data: &Data<T>,
) -> Result<Histograms<T>> {
    let Data { bins, node_of, gradients, hessians, .. } = data;
    let (rows, nodes) = (node_of.len() as u32, data.nodes as u32);
    let cells = Counting::new(0u32, bins.len());
    let row_of = cells.map(func!(|cell: u32| cell % rows));
    let pairs = (gradients, hessians).gather(row_of);
    let places =
        (cells, node_of.gather(row_of), bins).map(func!(|(cell, node, bin): (u32, u8, u32)| {
            (cell / rows * nodes + node as u32) * BINS as u32 + bin
        }));

    let len = data.features * data.nodes * BINS;
    let (mut gradient_sums, mut hessian_sums) = (dev.zeros(len)?, dev.zeros(len)?);
    dev.scatter_reduce(pairs, places, (Add, Add), (&mut gradient_sums, &mut hessian_sums))?;
    Ok((gradient_sums, hessian_sums))
}

/// How far the loss falls if rows with these sums get a leaf of their own.
#[host_device]
fn score(gradient: f64, hessian: f64) -> f64 {
    if hessian > 0.0 { gradient * gradient / hessian } else { 0.0 }
}

/// Offsets for `count` segments of `len` items each.
fn even_offsets(count: usize, len: usize) -> impl Source<Item = usize> {
    Counting::new(0, count + 1).map(func!(|segment: usize| segment * len))
}

/// Each node's best split, as `(node * features + feature) * BINS + bin`. Rows up to that bin of
/// that feature go left.
pub(crate) fn best_splits<T: Number>(
    dev: &Scope<'_, Device>,
    &Data { features, nodes, .. }: &Data<T>,
    (gradients, hessians): &Histograms<T>,
) -> Result<DeviceVec<usize>> {
    // The running totals of a histogram are the sums to the left of each split.
    let offsets = even_offsets(features * nodes, BINS);
    let (gradients, hessians) =
        dev.segmented_inclusive_scan((gradients, hessians), offsets, (Add, Add))?;

    let scores = Counting::new(0, gradients.len()).map(func!(|split: usize| {
        let (node, feature) = (split / BINS / features, split / BINS % features);
        let first = (feature * nodes + node) * BINS;
        let (left, all) = (first + split % BINS, first + BINS - 1);
        let right = (gradients[all] - gradients[left], hessians[all] - hessians[left]);
        score(gradients[left] as f64, hessians[left] as f64) + score(right.0 as f64, right.1 as f64)
    }));
    dev.segmented_max_index(scores, even_offsets(nodes, features * BINS))
}

/// A function can index a packed vector too.
pub(crate) fn split_rows<T: Number>(
    dev: &Scope<'_, Device>,
    data: &Data<T>,
    splits: &DeviceVec<usize>,
) -> Result<DeviceVec<u8>> {
    let (bins, features, rows) = (&data.bins, data.features, data.node_of.len());
    let child = func!(|(row, node): (usize, u8)| {
        let split = splits[node as usize];
        let feature = split / BINS - node as usize * features;
        2 * node + (bins[feature * rows + row] as usize > split % BINS) as u8
    });
    dev.transform(data.node_of.enumerate(), child)?.into_vec()
}

/// The same in plain Rust. The sums are exact in `f64`, since the derivatives have few bits.
pub(crate) fn sequential<T: Number>(data: &Data<T>, to_f64: fn(T) -> f64) -> Result<Vec<u8>> {
    let (bins, node_of) = (data.bins.to_vec()?, data.node_of.to_vec()?);
    let (gradients, hessians) = (data.gradients.to_vec()?, data.hessians.to_vec()?);

    // Each node's best score so far, with the column and the bin that gave it.
    let mut best = vec![(f64::MIN, &bins[..0], 0); data.nodes];
    for column in bins.chunks(node_of.len()) {
        let mut histograms = vec![[(0.0, 0.0); BINS]; data.nodes];
        for (row, &bin) in column.iter().enumerate() {
            let sums = &mut histograms[usize::from(node_of[row])][bin as usize];
            *sums = (sums.0 + to_f64(gradients[row]), sums.1 + to_f64(hessians[row]));
        }
        let add = |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 + b.1);
        for (best, histogram) in best.iter_mut().zip(histograms) {
            let (all, mut left) = (histogram.into_iter().fold((0.0, 0.0), add), (0.0, 0.0));
            for (bin, sums) in (0..).zip(histogram) {
                left = add(left, sums);
                let score = score(left.0, left.1) + score(all.0 - left.0, all.1 - left.1);
                if score > best.0 {
                    *best = (score, column, bin);
                }
            }
        }
    }
    let child = |(row, &node): (usize, &u8)| {
        let (_, column, bin) = best[usize::from(node)];
        2 * node + u8::from(column[row] > bin)
    };
    Ok(node_of.iter().enumerate().map(child).collect())
}
