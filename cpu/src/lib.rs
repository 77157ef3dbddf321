//! The primitives of upsweep on the host's cores.
//!
//! Sources, sinks and functions run as native code, in loops over one chunk of the input. Only
//! those loops are generic: rayon is reached through `&dyn Fn`, which keeps users' builds short.
//!
//! No write relies on a function or a source giving the same answer twice, since the bits of a
//! computed NaN may differ between two inlined copies of it.

use std::sync::{Arc, LazyLock};

use upsweep_spec::func::Body;
use upsweep_spec::plan::Symbols;
use upsweep_spec::primitives::composed::Segments;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;
use upsweep_spec::{
    Backend, Equality, Faults, Func, HostMemory, Index, Item, Memory, Operator, Order, Result,
};

mod chunks;
mod copy;
mod marks;
mod merge;
mod pack;
mod partition;
mod reduce;
mod reduce_by_key;
mod scan;
mod scatter;
mod scatter_reduce;
mod scratch;
mod search;
mod segmented_reduce;
mod segmented_sort;
mod select;
mod sort;
mod sweep;
mod threads;

static MEMORY: LazyLock<Arc<dyn Memory>> = LazyLock::new(|| Arc::new(HostMemory::new("cpu")));

/// Runs the primitives on the current rayon pool, and small inputs on the calling thread. All
/// values are one device, and no result depends on the number of threads.
///
/// A sort takes scratch for one copy of its pairs, or two with a comparator. Wide pairs take one
/// copy and up to 48 bytes each. Each thread also takes room for the bucket that it is sorting: up
/// to 1 MiB of pairs, and 8 bytes for each.
///
/// A sort's key function must give a key the same answer each time, which one that looks at the bits
/// of a computed NaN may not. The sort then keeps its pairs in some order, and may fail.
///
/// ```
/// use upsweep_cpu::Cpu;
/// use upsweep_spec::prelude::*;
///
/// let mut keys = Cpu::new().upload(&[3u32, 1, 2])?;
/// Cpu::new().sort(&mut keys, Ascending)?;
/// assert_eq!(keys.to_vec()?, [1, 2, 3]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cpu;

impl Cpu {
    /// The host.
    #[must_use]
    pub fn new() -> Self {
        Self
    }
}

/// Runs `work`, and fails if it raised a fault.
fn watching<T>(work: impl FnOnce(&Faults) -> Result<T>) -> Result<T> {
    let faults = Faults::new();
    let result = work(&faults)?;
    faults.check().map(|()| result)
}

// SAFETY: each module writes the whole result of its primitive and nothing else. The memory is the
// host's, and beyond that they ask only what the trait's callers promise.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
unsafe impl Backend for Cpu {
    fn memory(&self) -> &Arc<dyn Memory> {
        &MEMORY
    }

    unsafe fn run_copy<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()> {
        unsafe { copy::run(input, output) }
    }

    unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        unsafe { scatter::run(input, indices, output, len) }
    }

    unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output> {
        unsafe { reduce::run(input, init, operator) }
    }

    unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        unsafe { scan::run(input, init, operator, output) }
    }

    unsafe fn run_reduce_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        operator: impl Operator<V::Output>,
        output: (impl Writer<K::Output>, impl Writer<V::Output>),
        capacity: usize,
    ) -> Result<usize> {
        unsafe { reduce_by_key::run(keys, values, equality, operator, output, capacity) }
    }

    unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        unsafe { select::run(input, *keep.body(), output, capacity) }
    }

    unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()> {
        unsafe { sort::run(keys, values, order) }
    }

    unsafe fn run_pack(&self, input: impl Reader<Output = u32>, output: Symbols) -> Result<()> {
        unsafe { pack::run(input, output) }
    }

    unsafe fn run_partition<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: (impl Writer<R::Output>, impl Writer<R::Output>),
        capacities: [usize; 2],
    ) -> Result<usize> {
        unsafe { partition::run(input, *keep.body(), output, capacities) }
    }

    unsafe fn run_search<K: Item, I: Index>(
        &self,
        sorted: impl Reader<Output = K>,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        upper: bool,
        output: impl Writer<I>,
    ) -> Result<()> {
        unsafe { search::run(sorted, keys, order, upper, output) }
    }

    unsafe fn run_merge<K: Item, V: Item>(
        &self,
        keys: (impl Reader<Output = K>, impl Reader<Output = K>),
        values: (impl Reader<Output = V>, impl Reader<Output = V>),
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<V>),
    ) -> Result<()> {
        unsafe { merge::run(keys, values, order, output) }
    }

    unsafe fn run_scatter_reduce<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        unsafe { scatter_reduce::run(input, indices, operator, target) }
    }

    unsafe fn run_segmented_reduce<R: Reader>(
        &self,
        input: R,
        segments: Segments<impl Reader<Output: Index>>,
        init: R::Output,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        unsafe { segmented_reduce::run(input, segments.offsets(), init, operator, output) }
    }

    unsafe fn run_segmented_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        segments: Segments<impl Reader<Output: Index>>,
        order: impl Order<K>,
    ) -> Result<()> {
        unsafe { segmented_sort::run(keys, values, segments.offsets(), order) }
    }
}
