//! A worked port: the seven core primitives in tiles, on host threads, from the public API alone.
//! Every other primitive then comes with the prelude.
//!
//! ```
//! use upsweep_spec::prelude::*;
//!
//! let dev = upsweep_port::Tiled::new();
//! let mut keys = dev.upload(&[3u32, 1, 3])?;
//! dev.sort(&mut keys, Ascending)?;
//! assert_eq!(dev.unique(&keys)?.to_vec()?, [1, 3]);
//! # Ok::<(), upsweep_spec::Error>(())
//! ```
//!
//! It is written to be read. Its scratch is in plain `Vec`s, where a real port would return
//! `OutOfMemory`.

mod tiles;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/porting.md")]
struct PortingGuide;

use std::ops::Range;
use std::sync::Arc;

use tiles::{compact, map_tiles, scan, sorted};
use upsweep_spec::port::{Body, Fault, Faults, HostMemory, Memory, Reader, Slots, Writer};
use upsweep_spec::{Backend, Equality, Func, Index, Item, Operator, Order, Result};

/// The ported backend.
pub struct Tiled(Arc<dyn Memory>);

impl Tiled {
    /// A new device.
    #[must_use]
    #[allow(clippy::new_without_default, reason = "a device is opened, and has no default")]
    pub fn new() -> Self {
        Self(Arc::new(HostMemory::new("tiled")))
    }
}

/// The items at `indices`, of which there is at least one, combined by pairwise summation. The
/// error of a float sum then grows only as log n. No identity is needed, and the operator sees no
/// padding.
///
/// # Safety
///
/// The input and the operator are checked, and the indices are in range.
unsafe fn fold<R: Reader>(
    input: R,
    Range { start, end }: Range<usize>,
    operator: impl Operator<R::Output>,
    faults: &Faults,
) -> R::Output {
    // SAFETY: the caller's promises are those that these calls need, and hold for each half.
    unsafe {
        if end - start == 1 {
            return input.read(start, faults);
        }
        let middle = start.midpoint(end);
        let left = fold(input, start..middle, operator, faults);
        operator.apply(&left, &fold(input, middle..end, operator, faults), faults)
    }
}

// SAFETY: each method writes its whole result and nothing else. Their unsafe blocks are sound
// because the memory is the host's, the arguments are checked, every index is in range, and no two
// workers write one place.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
unsafe impl Backend for Tiled {
    fn memory(&self) -> &Arc<dyn Memory> {
        &self.0
    }

    unsafe fn run_copy<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()> {
        let faults = &Faults::new();
        map_tiles(input.length(), &|_, tile| {
            tile.for_each(|i| unsafe { output.write(i, &input.read(i, faults), faults) });
        });
        faults.check()
    }

    /// One worker does it all, since an item must land whole where a place is named twice.
    unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        let (faults, len) = (&Faults::new(), len as u64);
        for i in 0..input.length() {
            match unsafe { (indices.read(i, faults).position(), input.read(i, faults)) } {
                (index, _) if index >= len => faults.raise(Fault::Index { index, len }),
                (index, item) => unsafe { output.write(index as usize, &item, faults) },
            }
        }
        faults.check()
    }

    unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output> {
        let faults = &Faults::new();
        let combine = |a: &_, b: &_| unsafe { operator.apply(a, b, faults) };
        let mut totals =
            map_tiles(input.length(), &|_, tile| unsafe { fold(input, tile, operator, faults) });
        scan(&mut totals, &combine);
        let total = combine(&init, &totals[totals.len() - 1]);
        faults.check().map(|()| total)
    }

    /// A reduce-then-scan: sums each tile, scans those sums, and then scans each tile from its
    /// prefix.
    unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        let (faults, len) = (&Faults::new(), input.length());
        let combine = |a: &_, b: &_| unsafe { operator.apply(a, b, faults) };
        let mut totals = map_tiles(len, &|_, tile| unsafe { fold(input, tile, operator, faults) });
        totals.splice(..0, init);
        scan(&mut totals, &combine);
        map_tiles(len, &|number, tile| {
            let carry = (number + usize::from(init.is_some())).checked_sub(1).map(|at| totals[at]);
            // The whole tile is read first, since the scan may be in place.
            let items = tile.clone().map(|i| unsafe { input.read(i, faults) });
            let mut running = Vec::from_iter(carry.into_iter().chain(items));
            scan(&mut running, &combine);
            // An inclusive scan skips the carry, and an exclusive one starts with it.
            let results = &running[usize::from(carry.is_some() && init.is_none())..];
            tile.zip(results).for_each(|(i, total)| unsafe { output.write(i, total, faults) });
        });
        faults.check()
    }

    /// Compacts the head flags to number the runs. The worker that finds a head then reduces its
    /// whole run.
    unsafe fn run_reduce_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        operator: impl Operator<V::Output>,
        output: (impl Writer<K::Output>, impl Writer<V::Output>),
        capacity: usize,
    ) -> Result<usize> {
        let (faults, len) = (&Faults::new(), keys.length());
        let key = |i| unsafe { keys.read(i, faults) };
        let is_head = |i| i == 0 || !unsafe { equality.same(&key(i - 1), &key(i), faults) };
        // Runs past the capacity are combined too, since a fault in one is still an error.
        let runs = compact(len, usize::MAX, &is_head, &|run, start| unsafe {
            let end = (start + 1..len).find(|&i| is_head(i)).unwrap_or(len);
            let result = (key(start), fold(values, start..end, operator, faults));
            if run < capacity {
                output.write(run, &result, faults);
            }
        });
        faults.check().map(|()| runs)
    }

    unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        let (faults, keep) = (&Faults::new(), keep.body());
        let item = |i| unsafe { input.read(i, faults) };
        let is_kept = |i| unsafe { keep.call((&item(i),), faults) };
        let write = |place, i| unsafe { output.write(place, &item(i), faults) };
        let kept = compact(input.length(), capacity, &is_kept, &write);
        faults.check().map(|()| kept)
    }

    /// Sorts positions, and then moves each pair once. A faulting order thus loses no pair.
    unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()> {
        let (faults, len) = (&Faults::new(), keys.reader.length());
        let pair = |i| unsafe { (keys.reader.read(i, faults), values.reader.read(i, faults)) };
        let pairs = Vec::from_iter((0..len).map(pair));
        let from = sorted(len, &|a, b| unsafe { order.less(&pairs[a].0, &pairs[b].0, faults) });
        let output = (keys.writer, values.writer);
        map_tiles(len, &|_, tile| {
            tile.for_each(|i| unsafe { output.write(i, &pairs[from[i]], faults) });
        });
        faults.check()
    }
}
