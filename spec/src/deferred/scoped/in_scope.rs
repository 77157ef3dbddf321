//! Each method of a backend, as the call of a [`Scope`] that does the same.

use std::ops::Bound;

use super::Mode;
use super::places::Places;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::{Slots, TakeMut};
use crate::argument::{Constant, Discard, Equality, Item, Operator, Order, Source};
use crate::backend::{Backend, EvenBins, Scratch, Segments, SetOperation};
use crate::deferred::output::given;
use crate::deferred::recording::replay_once;
use crate::deferred::{DeferOps, Scope};
use crate::error::{Error, Result};
use crate::function::macros::func;
use crate::function::plan::Symbols;
use crate::function::{Body, Effect, Func};
use crate::item::{Index, Number};
use crate::memory::DeviceVec;

/// The `run_` methods that have a deferred form. It dereferences to the backend, which so gets any
/// other, such as `run_positions`, as a plain call.
pub(super) struct InScope<'a, B> {
    pub(super) backend: &'a B,
    pub(super) mode: Mode,
}

impl<B> std::ops::Deref for InScope<'_, B> {
    type Target = B;

    fn deref(&self) -> &B {
        self.backend
    }
}

/// Each `run_` method assumes what that of [`Backend`] does.
impl<B: Backend> InScope<'_, B> {
    /// Runs `body` in a scope. It may use any vector that outlives this call.
    fn run(&self, body: &dyn Fn(&Scope<'_, B>) -> Result<()>) -> Result<()> {
        let outcome = match self.mode {
            // SAFETY: a body here frees no vector, and its arguments are borrowed by the call.
            Mode::Replayed => unsafe { replay_once(self.backend, body) },
            Mode::Plain | Mode::Deferred => self.backend.defer(body),
        };
        outcome.map_err(Error::without_call)
    }

    /// The item that `body` writes to the one place that it is given.
    fn fetch<T: Item>(
        &self,
        body: impl Fn(&Scope<'_, B>, Places<T::VecsWriter>) -> Result<()>,
    ) -> Result<T> {
        let write = |writer| self.run(&|dev| body(dev, Places(writer, 1)));
        // SAFETY: each body in this file writes its place.
        unsafe { Scratch::<T>::written(self.backend, 1, write)? }.get(0)
    }

    /// The count that `body` leaves on the device, even if its sink is too small for that.
    fn count(&self, body: &dyn Fn(&Scope<'_, B>) -> Result<DeviceVec<usize>>) -> Result<usize> {
        match self.fetch(|dev, place| dev.copy(&body(dev)?, place)) {
            Err(Error::SinkTooSmall { needed, .. }) => Ok(needed),
            outcome => outcome,
        }
    }

    pub(super) unsafe fn run_copy<R: Reader>(
        &self,
        input: R,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        self.run(&|dev| dev.copy(input, Places(output, input.length())))
    }

    pub(super) unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        writer: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        // A scatter never reads its target, and asks the reader only for its length.
        let target = Slots { reader: Constant::new(<R::Output>::zeroed(), len), writer };
        self.run(&|dev| dev.scatter(input, indices, TakeMut(target)))
    }

    pub(super) unsafe fn run_scatter_if<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        keep: impl Reader<Output = bool>,
        writer: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        // A scatter never reads its target, and asks the reader only for its length.
        let target = Slots { reader: Constant::new(<R::Output>::zeroed(), len), writer };
        self.run(&|dev| dev.scatter_if(input, indices, keep, TakeMut(target)))
    }

    pub(super) unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output> {
        self.fetch(|dev, place| dev.reduce_into(input, init, operator, place))
    }

    pub(super) unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        let output = Places(output, input.length());
        self.run(&|dev| match init {
            Some(init) => dev.exclusive_scan_into(input, init, operator, output),
            None => dev.inclusive_scan_into(input, operator, output),
        })
    }

    pub(super) unsafe fn run_reduce_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        operator: impl Operator<V::Output>,
        output: (impl Writer<K::Output>, impl Writer<V::Output>),
        capacity: usize,
    ) -> Result<usize> {
        let (heads, totals) = (Places(output.0, capacity), Places(output.1, capacity));
        self.count(&|dev| {
            dev.reduce_by_key_with_into(keys, values, operator, equality, heads, totals)
        })
    }

    pub(super) unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        self.count(&|dev| dev.select_into(input, keep, Places(output, capacity)))
    }

    pub(super) unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()> {
        self.run(&|dev| dev.sort_pairs(TakeMut(keys), TakeMut(values), order))
    }

    pub(super) unsafe fn run_for_each<R: Reader, U: Item>(
        &self,
        input: R,
        effect: Func<(R::Output,), U, impl Body<(R::Output,), U>>,
    ) -> Result<()> {
        self.run(&|dev| dev.for_each(input, Effect(effect)))
    }

    pub(super) unsafe fn run_pack(
        &self,
        input: impl Reader<Output = u32>,
        output: Symbols,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same, and the addresses are valid in a scope.
        self.run(&|dev| dev.call("pack", || unsafe { dev.backend.run_pack(input, output) }))
    }

    pub(super) unsafe fn run_partition<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: (impl Writer<R::Output>, impl Writer<R::Output>),
        capacities: [usize; 2],
    ) -> Result<usize> {
        let (kept, rest) = (Places(output.0, capacities[0]), Places(output.1, capacities[1]));
        // The error of a sink that is too small would not say which of the two it is.
        let count = self.count(&|dev| dev.select_into(input, keep, Discard::new()))?;
        if count > capacities[0] || input.length() - count > capacities[1] {
            // SAFETY: the caller's promises are the same.
            return unsafe { self.backend.run_partition(input, keep, output, capacities) };
        }
        self.count(&|dev| dev.partition_into(input, keep, kept, rest))
    }

    pub(super) unsafe fn run_unique<R: Reader>(
        &self,
        input: R,
        equality: impl Equality<R::Output>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        self.count(&|dev| dev.unique_with_into(input, equality, Places(output, capacity)))
    }

    pub(super) unsafe fn run_scan_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        init: Option<V::Output>,
        operator: impl Operator<V::Output>,
        output: impl Writer<V::Output>,
    ) -> Result<()> {
        let output = Places(output, keys.length());
        self.run(&|dev| match init {
            Some(init) => {
                dev.exclusive_scan_by_key_with_into(keys, values, init, operator, equality, output)
            }
            None => dev.inclusive_scan_by_key_with_into(keys, values, operator, equality, output),
        })
    }

    pub(super) unsafe fn run_min_index<K: Reader>(
        &self,
        keys: K,
        order: impl Order<K::Output>,
    ) -> Result<usize> {
        self.fetch(|dev, place| dev.copy(&dev.min_index_by(keys, order)?, place))
    }

    pub(super) unsafe fn run_search<K: Item, I: Index>(
        &self,
        sorted: impl Reader<Output = K>,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        upper: bool,
        output: impl Writer<I>,
    ) -> Result<()> {
        let output = Places(output, keys.length());
        self.run(&|dev| match upper {
            true => dev.upper_bound_into(sorted, keys, order, output),
            false => dev.lower_bound_into(sorted, keys, order, output),
        })
    }

    pub(super) unsafe fn run_merge<K: Item, V: Item>(
        &self,
        keys: (impl Reader<Output = K>, impl Reader<Output = K>),
        values: (impl Reader<Output = V>, impl Reader<Output = V>),
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<V>),
    ) -> Result<()> {
        let (first, second) = ((keys.0, values.0), (keys.1, values.1));
        let len = keys.0.length() + keys.1.length();
        let output = (Places(output.0, len), Places(output.1, len));
        self.run(&|dev| dev.merge_pairs_into(first, second, order, output.0, output.1))
    }

    pub(super) unsafe fn run_scatter_reduce<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        self.run(&|dev| dev.scatter_reduce(input, indices, operator, TakeMut(target)))
    }

    pub(super) unsafe fn run_scatter_reduce_if<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        keep: impl Reader<Output = bool>,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        self.run(&|dev| dev.scatter_reduce_if(input, indices, keep, operator, TakeMut(target)))
    }

    pub(super) unsafe fn run_segmented_reduce<R: Reader>(
        &self,
        input: R,
        segments: Segments<impl Reader<Output: Index>>,
        init: R::Output,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        let (offsets, output) = (segments.offsets(), Places(output, segments.count()));
        self.run(&|dev| dev.segmented_reduce_into(input, offsets, init, operator, output))
    }

    pub(super) unsafe fn run_segmented_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        segments: Segments<impl Reader<Output: Index>>,
        order: impl Order<K>,
    ) -> Result<()> {
        let offsets = segments.offsets();
        self.run(&|dev| dev.segmented_sort_pairs(TakeMut(keys), TakeMut(values), offsets, order))
    }

    pub(super) unsafe fn run_segmented_scan<R: Reader>(
        &self,
        input: R,
        segments: Segments<impl Reader<Output: Index>>,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        let (offsets, output) = (segments.offsets(), Places(output, input.length()));
        self.run(&|dev| match init {
            Some(init) => dev.segmented_exclusive_scan_into(input, offsets, init, operator, output),
            None => dev.segmented_inclusive_scan_into(input, offsets, operator, output),
        })
    }

    pub(super) unsafe fn run_sorted<K: Item, V: Item>(
        &self,
        keys: impl Reader<Output = K>,
        values: impl Reader<Output = V>,
        order: impl Order<K>,
        key_output: Slots<impl Reader<Output = K>, impl Writer<K>>,
        value_output: Slots<impl Reader<Output = V>, impl Writer<V>>,
    ) -> Result<()> {
        // A scope has no call that sorts into given vectors, so it makes the backend's own.
        self.run(&|dev| {
            // SAFETY: the caller's promises are the same.
            dev.call("sorted_pairs", || unsafe {
                dev.backend.run_sorted(keys, values, order, key_output, value_output)
            })
        })
    }

    pub(super) unsafe fn run_argsort<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        output: impl Writer<I>,
    ) -> Result<()> {
        self.run(&|dev| dev.argsort_into(keys, order, Places(output, keys.length())))
    }

    pub(super) unsafe fn run_segmented_argsort<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        segments: Segments<impl Reader<Output: Index>>,
        order: impl Order<K>,
        output: impl Writer<I>,
    ) -> Result<()> {
        let (offsets, output) = (segments.offsets(), Places(output, keys.length()));
        self.run(&|dev| dev.segmented_argsort_into(keys, offsets, order, output))
    }

    pub(super) unsafe fn run_top_k<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        k: usize,
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<I>),
    ) -> Result<()> {
        self.run(&|dev| dev.top_k_into(keys, k, order, Places(output.0, k), Places(output.1, k)))
    }

    pub(super) unsafe fn run_segmented_top_k<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        segments: Segments<impl Reader<Output: Index>>,
        k: usize,
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<I>),
    ) -> Result<()> {
        let (offsets, len) = (segments.offsets(), segments.count() * k);
        let (top, positions) = (Places(output.0, len), Places(output.1, len));
        self.run(&|dev| dev.segmented_top_k_into(keys, offsets, k, order, top, positions))
    }

    pub(super) unsafe fn run_find(
        &self,
        flags: impl Reader<Output = bool>,
    ) -> Result<Option<usize>> {
        let position =
            self.fetch::<usize>(|dev, place| dev.call("find", || dev.first_set(flags, place)))?;
        Ok(Some(position).filter(|&position| position != usize::MAX))
    }

    pub(super) unsafe fn run_set_operation<K: Item>(
        &self,
        (first, second): (impl Reader<Output = K>, impl Reader<Output = K>),
        order: impl Order<K>,
        operation: SetOperation,
        output: impl Writer<K>,
        capacity: usize,
    ) -> Result<usize> {
        self.count(&|dev| {
            let output = given(Places(output, capacity));
            dev.call("set_operation", || {
                dev.stored(dev.operate(first, second, order, operation, output)?)
            })
        })
    }

    pub(super) unsafe fn run_histogram_even<T: Number, C: Index>(
        &self,
        samples: impl Reader<Output = T>,
        bins: EvenBins<T>,
        output: impl Writer<C>,
    ) -> Result<()> {
        let end = if bins.closed { Bound::Included(bins.high) } else { Bound::Excluded(bins.high) };
        let range = (Bound::Included(bins.low), end);
        self.write_counts(output, &|dev| dev.histogram_even(samples, range, bins.count as usize))
    }

    pub(super) unsafe fn run_histogram_range<T: Number, C: Index>(
        &self,
        samples: impl Reader<Output = T>,
        edges: impl Reader<Output = T>,
        output: impl Writer<C>,
    ) -> Result<()> {
        self.write_counts(output, &|dev| dev.histogram_range(samples, edges))
    }

    fn write_counts<C: Index>(
        &self,
        output: impl Writer<C>,
        histogram: &dyn Fn(&Scope<'_, B>) -> Result<DeviceVec<usize>>,
    ) -> Result<()> {
        self.run(&|dev| {
            let counts = histogram(dev)?;
            dev.copy(counts.map(func!(|count: usize| count as C)), Places(output, counts.len()))
        })
    }
}
