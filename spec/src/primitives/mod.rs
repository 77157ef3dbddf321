//! The calls that programs make. Every [`Backend`](crate::Backend) has them all.
//!
//! Most primitives that return vectors have an `_into` form, which takes sinks instead. Positions
//! and counts come as `usize`. An `_into` form gives them as any [`Index`] that its sink
//! takes, and refuses an input that is too long for that type.
//!
//! # Laws of all primitives
//!
//! - Lengths and indices are 64-bit. No items is a normal input. A slice may start anywhere.
//! - An operator need only be associative. Operands keep their order, and no identity is assumed.
//! - A user's function sees only real items and results combined from them, never padding or
//!   stale scratch. It may be called any number of times, except that the effect of a
//!   [`for_each`](ForEachOps::for_each) runs once for each item.
//! - The item type is the accumulator type, so to widen, map first. The one exception is `Add` on
//!   `f16` or `bf16`, which adds in `f32` and rounds each result once.
//! - Integer results are those of a sequential loop.
//! - Items that hold a float are combined as a tree, by any operator: in an input of `n` items,
//!   none passes through more than `128 + 4 * log2(n)` applications on its way to a result. So a
//!   sum is within `(64 + 2 * log2(n)) * EPSILON` of the exact one, times the sum of its terms'
//!   magnitudes.
//! - The tree depends on the indices alone, so a device gives the same bits on every run, whatever
//!   the timing, the addresses or the number of threads.
//! - Each result of a float scan has a tree of its own. So the scan need not be monotone, even if
//!   no item is negative, and an item of zero may change it. To search one, scan fixed-point
//!   integers.
//! - Safe Rust cannot make a backend go out of bounds, read uninitialised memory, race, or alias an
//!   input with an output. In-place forms are calls of their own.
//! - Bad input is an [`Error`](crate::Error) from the call that was given it. Nothing panics, and
//!   nothing is clamped or masked. Where several items are bad, the error names one of them.
//! - Devices and vectors are `Send` and `Sync`. A call waits for the device only if it returns a
//!   host value or can fail on its data. Dividing by a non-zero literal or capture cannot fail.
//!   `equal_range` waits too, as does a call that reads a shuffle or an expansion, and so may any
//!   that a backend leaves to its [composed form](crate::port::composed). In a
//!   [deferred scope](crate::deferred), none waits.

pub(crate) mod argsort;
pub(crate) mod clause;
mod copy;
mod expand;
mod find;
mod for_each;
pub(crate) mod histogram;
pub(crate) mod join;
pub(crate) mod keys;
mod merge;
mod min_index;
pub(crate) mod offsets;
mod pack;
mod partition;
pub(crate) mod reduce;
pub(crate) mod reduce_by_key;
pub(crate) mod scan;
pub(crate) mod scan_by_key;
pub(crate) mod scatter;
mod scatter_reduce;
mod search;
pub(crate) mod segmented;
pub(crate) mod segmented_top_k;
mod select;
pub(crate) mod sets;
pub(crate) mod sort;
mod top_k;
pub(crate) mod unique;
mod vector;

/// The traits, as the prelude takes them.
pub(crate) mod traits {
    pub use super::argsort::ArgsortOps;
    pub use super::copy::CopyOps;
    pub use super::expand::ExpandOps;
    pub use super::find::FindOps;
    pub use super::for_each::ForEachOps;
    pub use super::histogram::HistogramOps;
    pub use super::join::JoinOps;
    pub use super::merge::MergeOps;
    pub use super::min_index::MinIndexOps;
    pub use super::pack::PackOps;
    pub use super::partition::PartitionOps;
    pub use super::reduce::ReduceOps;
    pub use super::reduce_by_key::ReduceByKeyOps;
    pub use super::scan::ScanOps;
    pub use super::scan_by_key::ScanByKeyOps;
    pub use super::scatter::ScatterOps;
    pub use super::scatter_reduce::ScatterReduceOps;
    pub use super::search::SearchOps;
    pub use super::segmented::SegmentedOps;
    pub use super::segmented_top_k::SegmentedTopKOps;
    pub use super::select::SelectOps;
    pub use super::sets::SetOps;
    pub use super::sort::SortOps;
    pub use super::top_k::TopKOps;
    pub use super::unique::UniqueOps;
    pub use super::vector::VectorOps;
    pub use crate::argument::VecsOps;
}
pub use keys::{Keys, OrderOf};
pub use traits::*;

/// Ports find these in [`port::composed`](crate::port::composed).
#[doc(hidden)]
pub use crate::backend::composed;

use std::sync::Arc;

use crate::argument::{Constant, Item};
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_counts;
use crate::memory::Memory;

/// What a primitive returns the items of source `S` in: a vector, or a tuple of vectors.
/// Generic code uses them through [`VecsOps`].
pub type Vecs<S> = <<S as crate::argument::Source>::Item as Item>::Vecs;

/// New vectors, which `write` fills.
pub(crate) fn collected<T: Item, Unused>(
    memory: &Arc<dyn Memory>,
    write: impl FnOnce(T::VecsSink<'_>) -> Result<Unused> + Copy,
) -> Result<T::Vecs> {
    let mut vecs = T::new_vecs(memory);
    write(T::vecs_sink(&mut vecs))?;
    Ok(vecs)
}

/// A one for each of `len` items that are to be counted. It refuses more than an `I` can count.
pub(crate) fn ones<I: Index>(len: usize) -> Result<Constant<I>> {
    check_counts::<I>(len)?;
    Ok(Constant::new(I::from_u64(1), len))
}
