//! Layer 5: the trait that a backend implements, the algorithms that compose most of it from a
//! small core, and the reference backend.

pub mod composed;
mod deferral;
mod even_bins;
mod fault_kind;
mod reference;
mod scratch;
mod segments;
mod set_operation;

use std::sync::Arc;

pub use deferral::{CountedSinks, Deferral, Failure, Input, Replay, Report, ScopeKind};
pub use even_bins::EvenBins;
pub use fault_kind::FaultKind;
pub use reference::Reference;
pub(crate) use scratch::{Scratch, no_values};
pub use segments::{SegmentLengths, Segments};
pub use set_operation::SetOperation;

use crate::argument::sink::{Copier, Writer};
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Equality, Item, Operator, Order};
use crate::error::Result;
use crate::function::plan::Symbols;
use crate::function::{Body, Func};
use crate::item::{Index, Number};
use crate::memory::{HasMemory, Memory};
use crate::seal::Seal;

/// A device with all the [`primitives`](crate::primitives). Use it as a bound to write code that
/// runs on any.
///
/// # For ports
///
/// A port implements the `run_` methods, which [`port`](crate::port) says how to see. The
/// primitives check their arguments and then call those methods, which may therefore assume:
///
/// - every reader, writer and function has passed its check for [`memory`](Self::memory);
/// - no input is empty, and inputs that are read side by side have one length;
/// - a writer has a place for each item of the result, unless a `capacity` says how many it has;
/// - the indices of a scatter are unsigned, and offsets, which may be signed, are not negative;
/// - no output overlaps an input, except where a method says so;
/// - the items that an operator combines are already in its accumulator type.
///
/// A backend on the host calls `read`, `write` and `apply`. Any other asks for their `plan`. A
/// method may answer [`Error::Unsupported`](crate::Error::Unsupported).
///
/// The required methods are the core. The provided ones are [composed](crate::port::composed) from
/// it, and are there to be overridden for speed. To carry a flag or a position, they may hand the
/// core items and accumulators that are up to 16 bytes over their limits.
///
/// # Safety
///
/// A method that succeeds has written, or queued the writing of, every item of its result. No
/// method writes outside its outputs, or writes there anything but valid items. Callers keep the
/// promises above.
#[allow(clippy::missing_safety_doc, reason = "the trait states what all its methods assume")]
#[upsweep_macros::backend_trait]
pub unsafe trait Backend: Sized + Send + Sync {
    /// Where its vectors live. It is the same memory on every call.
    fn memory(&self) -> &Arc<dyn Memory>;

    /// Whether its float arithmetic gives the bits that Rust's does. If not, `+`, `-`, `*`, `/`,
    /// `sqrt`, `mul_add` and the approximate methods are held to the bounds of the device's own
    /// platform, and subnormal operands and results may become zero. Moving, comparing, sorting and
    /// casting floats are exact on every device.
    fn has_exact_floats(&self) -> bool {
        true
    }

    /// A handle to this device for one [`Scope`](crate::Scope). It has a
    /// [`deferral`](Self::deferral), and no call on it waits for a fault.
    ///
    /// Without one, a scope makes ordinary calls, and a recording runs its body at each replay.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        let _ = kind;
        Ok(None)
    }

    /// The calls that keep values on the device, if this is a handle that
    /// [`open_scope`](Self::open_scope) made.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn deferral(&self) -> Option<&dyn Deferral> {
        None
    }

    /// Writes item `i` of `input` to place `i` of `output`, which `input` may read at index `i`.
    unsafe fn run_copy<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()>;

    /// Writes item `i` of `input` to place `indices[i]` of `output`, which has `len` places. Where
    /// a place is named twice, one item lands there whole, but a packed symbol may be left torn.
    unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()>;

    /// Combines `init` and then all of `input`.
    unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output>;

    /// Scans `input`: exclusively from `init` if there is one, and otherwise inclusively. Item `i`
    /// of `input` may be read from place `i` of `output`.
    unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()>;

    /// Writes the first key and the combined values of each of the first `capacity` runs, and
    /// returns how many runs there are in all.
    unsafe fn run_reduce_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        operator: impl Operator<V::Output>,
        output: (impl Writer<K::Output>, impl Writer<V::Output>),
        capacity: usize,
    ) -> Result<usize>;

    /// Writes the first `capacity` items that `keep` accepts, and returns how many it accepts.
    unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize>;

    /// Sorts `keys` stably and moves `values` with them. With keys alone, the values are `()`.
    unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()>;

    /// Calls `effect` exactly once for each item, in any order and on any number of threads, and
    /// drops its results. No other method is given a function that has lent vectors.
    ///
    /// It cannot be composed from the core. The default is a loop on one thread, so a backend whose
    /// memory is not the host's must override it, or else it is unsupported.
    unsafe fn run_for_each<R: Reader, U: Item>(
        &self,
        input: R,
        effect: Func<(R::Output,), U, impl Body<(R::Output,), U>>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { reference::for_each(self.memory(), input, effect) }
    }

    /// Packs `input` into the uninitialised bytes of `output`, and zeroes its padding.
    unsafe fn run_pack(&self, input: impl Reader<Output = u32>, output: Symbols) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::pack(self, input, output) }
    }

    /// Writes the items that `keep` accepts to one output and the rest to the other, as many of
    /// each as its capacity allows. Returns how many it accepts.
    unsafe fn run_partition<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: (impl Writer<R::Output>, impl Writer<R::Output>),
        capacities: [usize; 2],
    ) -> Result<usize> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::partition(self, input, keep, output, capacities) }
    }

    /// Writes the first `capacity` positions at which `keep` accepts the item and its position, and
    /// returns how many there are in all.
    unsafe fn run_positions<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output, usize), bool, impl Body<(R::Output, usize), bool>>,
        output: impl Writer<usize>,
        capacity: usize,
    ) -> Result<usize> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::positions(self, input, keep, output, capacity) }
    }

    /// Writes the first item of each of the first `capacity` runs, and returns how many runs there
    /// are in all.
    unsafe fn run_unique<R: Reader>(
        &self,
        input: R,
        equality: impl Equality<R::Output>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::unique(self, input, equality, output, capacity) }
    }

    /// Scans the values of each run: exclusively from `init` if there is one, and otherwise
    /// inclusively.
    unsafe fn run_scan_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        init: Option<V::Output>,
        operator: impl Operator<V::Output>,
        output: impl Writer<V::Output>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::scan_by_key(self, keys, values, equality, init, operator, output) }
    }

    /// The position of the first key that none goes before.
    unsafe fn run_min_index<K: Reader>(
        &self,
        keys: K,
        order: impl Order<K::Output>,
    ) -> Result<usize> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::min_index(self, keys, order) }
    }

    /// Writes the lower or the `upper` bound of each key. `sorted` may be empty, and its length
    /// fits in an `I`.
    unsafe fn run_search<K: Item, I: Index>(
        &self,
        sorted: impl Reader<Output = K>,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        upper: bool,
        output: impl Writer<I>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::search(self, sorted, keys, order, upper, output) }
    }

    /// Writes the lower and the upper bound of each key, with the assumptions of
    /// [`run_search`](Self::run_search). Even if `sorted` is out of order, no range ends before it
    /// starts.
    unsafe fn run_equal_range<K: Item, I: Index>(
        &self,
        sorted: impl Reader<Output = K>,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        output: impl Writer<(I, I)>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::equal_range(self, sorted, keys, order, output) }
    }

    /// Merges two inputs, of which one may be empty. With keys alone, the values are `()`.
    unsafe fn run_merge<K: Item, V: Item>(
        &self,
        keys: (impl Reader<Output = K>, impl Reader<Output = K>),
        values: (impl Reader<Output = V>, impl Reader<Output = V>),
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<V>),
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::merge(self, keys, values, order, output) }
    }

    /// Combines item `i` of `input` into place `indices[i]` of `target`, which may be empty. The
    /// writer may round, so a place that holds a float is written once, with its whole total.
    unsafe fn run_scatter_reduce<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::scatter_reduce(self, input, indices, operator, target) }
    }

    /// As [`run_scatter`](Self::run_scatter), for only the items whose flag in `keep` is set. The
    /// index of any other is not checked.
    unsafe fn run_scatter_if<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        keep: impl Reader<Output = bool>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::scatter_if(self, input, indices, keep, output, len) }
    }

    /// The same for [`run_scatter_reduce`](Self::run_scatter_reduce).
    unsafe fn run_scatter_reduce_if<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        keep: impl Reader<Output = bool>,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::scatter_reduce_if(self, input, indices, keep, operator, target) }
    }

    /// Writes, for each segment, `init` and then its items combined.
    unsafe fn run_segmented_reduce<R: Reader>(
        &self,
        input: R,
        segments: Segments<impl Reader<Output: Index>>,
        init: R::Output,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::segmented_reduce(self, input, segments, init, operator, output) }
    }

    /// As [`run_sort`](Self::run_sort), within each segment.
    unsafe fn run_segmented_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        segments: Segments<impl Reader<Output: Index>>,
        order: impl Order<K>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::segmented_sort(self, keys, values, segments, order) }
    }

    /// As [`run_scan`](Self::run_scan), within each segment, and never in place.
    unsafe fn run_segmented_scan<R: Reader>(
        &self,
        input: R,
        segments: Segments<impl Reader<Output: Index>>,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::segmented_scan(self, input, segments, init, operator, output) }
    }

    /// Writes the pairs, stably sorted, to uninitialised outputs. With keys alone, the values are
    /// `()`.
    unsafe fn run_sorted<K: Item, V: Item>(
        &self,
        keys: impl Reader<Output = K>,
        values: impl Reader<Output = V>,
        order: impl Order<K>,
        key_output: Slots<impl Reader<Output = K>, impl Writer<K>>,
        value_output: Slots<impl Reader<Output = V>, impl Writer<V>>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::sorted(self, keys, values, order, key_output, value_output) }
    }

    /// Writes the position of each key of the stable sort. Every position fits in an `I`.
    unsafe fn run_argsort<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        output: impl Writer<I>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::argsort(self, keys, order, output) }
    }

    /// As [`run_argsort`](Self::run_argsort), within each segment.
    unsafe fn run_segmented_argsort<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        segments: Segments<impl Reader<Output: Index>>,
        order: impl Order<K>,
        output: impl Writer<I>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::segmented_argsort(self, keys, segments, order, output) }
    }

    /// Writes the first `k` keys of the stable sort, and their positions, each of which fits in an
    /// `I`. There are at least `k` keys, and `k` is not zero. On the handle of a scope, it must not
    /// wait.
    unsafe fn run_top_k<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        k: usize,
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<I>),
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::top_k(self, keys, k, order, output) }
    }

    /// As [`run_top_k`](Self::run_top_k), to `k` places for each segment. A segment of fewer keys
    /// is followed by [padding](composed::padding), whose position no key has.
    unsafe fn run_segmented_top_k<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        segments: Segments<impl Reader<Output: Index>>,
        k: usize,
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<I>),
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::segmented_top_k(self, keys, segments, k, order, output) }
    }

    /// The position of the first flag that is set. It may read some of the later flags.
    unsafe fn run_find(&self, flags: impl Reader<Output = bool>) -> Result<Option<usize>> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::find(self, flags) }
    }

    /// Writes the first `capacity` keys that `operation` keeps, and returns how many it keeps,
    /// which is never over its [`most`](SetOperation::most). One of the inputs may be empty.
    unsafe fn run_set_operation<K: Item>(
        &self,
        inputs: (impl Reader<Output = K>, impl Reader<Output = K>),
        order: impl Order<K>,
        operation: SetOperation,
        output: impl Writer<K>,
        capacity: usize,
    ) -> Result<usize> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::set_operation(self, inputs, order, operation, output, capacity) }
    }

    /// Writes how many samples lie in each bin. `samples` may be empty, and its length fits in a
    /// `C`.
    unsafe fn run_histogram_even<T: Number, C: Index>(
        &self,
        samples: impl Reader<Output = T>,
        bins: EvenBins<T>,
        output: impl Writer<C>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::histogram_even(self, samples, bins, output) }
    }

    /// As [`run_histogram_even`](Self::run_histogram_even), for the bins between `edges`. There are
    /// 2 to 2^32 edges, and they never fall.
    unsafe fn run_histogram_range<T: Number, C: Index>(
        &self,
        samples: impl Reader<Output = T>,
        edges: impl Reader<Output = T>,
        output: impl Writer<C>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { composed::histogram_range(self, samples, edges, output) }
    }
}

impl<B: Backend> HasMemory for B {
    #[inline]
    fn vector_memory(&self) -> &Arc<dyn Memory> {
        self.memory()
    }
}

impl<B: Backend> Copier for B {
    const SEAL: Seal = Seal;

    #[inline]
    unsafe fn copy_items<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.run_copy(input, output) }
    }

    #[inline]
    unsafe fn pack_items(&self, input: impl Reader<Output = u32>, output: Symbols) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.run_pack(input, output) }
    }
}
