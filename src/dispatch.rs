//! Hands each call on a `Device` to the backend inside it.
#![cfg_attr(not(any(feature = "cpu", feature = "cuda")), allow(unused))]

use std::sync::Arc;

use upsweep_spec::func::Body;
use upsweep_spec::plan::Symbols;
use upsweep_spec::primitives::composed::Segments;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;
use upsweep_spec::{Backend, Equality, Func, Index, Item, Memory, Operator, Order, Result};

use crate::device::{Device, Kind};

macro_rules! forward {
    ($device:ident.$($call:tt)*) => {
        match $device.kind {
            #[cfg(feature = "cpu")]
            Kind::Cpu(ref cpu) => cpu.$($call)*,
            #[cfg(feature = "cuda")]
            Kind::Gpu(ref gpu) => gpu.$($call)*,
        }
    };
}

// SAFETY: every method goes to the one backend inside, with the caller's promises unchanged.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
#[deny(clippy::missing_trait_methods, reason = "a provided method would hide a faster override")]
unsafe impl Backend for Device {
    #[inline]
    fn memory(&self) -> &Arc<dyn Memory> {
        forward!(self.memory())
    }

    unsafe fn run_copy<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()> {
        unsafe { forward!(self.run_copy(input, output)) }
    }

    unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        unsafe { forward!(self.run_scatter(input, indices, output, len)) }
    }

    unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output> {
        unsafe { forward!(self.run_reduce(input, init, operator)) }
    }

    unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        unsafe { forward!(self.run_scan(input, init, operator, output)) }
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
        unsafe {
            forward!(self.run_reduce_by_key(keys, values, equality, operator, output, capacity))
        }
    }

    unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        unsafe { forward!(self.run_select(input, keep, output, capacity)) }
    }

    unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()> {
        unsafe { forward!(self.run_sort(keys, values, order)) }
    }

    unsafe fn run_pack(&self, input: impl Reader<Output = u32>, output: Symbols) -> Result<()> {
        unsafe { forward!(self.run_pack(input, output)) }
    }

    unsafe fn run_partition<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: (impl Writer<R::Output>, impl Writer<R::Output>),
        capacities: [usize; 2],
    ) -> Result<usize> {
        unsafe { forward!(self.run_partition(input, keep, output, capacities)) }
    }

    unsafe fn run_positions<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output, usize), bool, impl Body<(R::Output, usize), bool>>,
        output: impl Writer<usize>,
        capacity: usize,
    ) -> Result<usize> {
        unsafe { forward!(self.run_positions(input, keep, output, capacity)) }
    }

    unsafe fn run_unique<R: Reader>(
        &self,
        input: R,
        equality: impl Equality<R::Output>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        unsafe { forward!(self.run_unique(input, equality, output, capacity)) }
    }

    unsafe fn run_scan_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        init: Option<V::Output>,
        operator: impl Operator<V::Output>,
        output: impl Writer<V::Output>,
    ) -> Result<()> {
        unsafe { forward!(self.run_scan_by_key(keys, values, equality, init, operator, output)) }
    }

    unsafe fn run_min_index<K: Reader>(
        &self,
        keys: K,
        order: impl Order<K::Output>,
    ) -> Result<usize> {
        unsafe { forward!(self.run_min_index(keys, order)) }
    }

    unsafe fn run_search<K: Item, I: Index>(
        &self,
        sorted: impl Reader<Output = K>,
        keys: impl Reader<Output = K>,
        order: impl Order<K>,
        upper: bool,
        output: impl Writer<I>,
    ) -> Result<()> {
        unsafe { forward!(self.run_search(sorted, keys, order, upper, output)) }
    }

    unsafe fn run_merge<K: Item, V: Item>(
        &self,
        keys: (impl Reader<Output = K>, impl Reader<Output = K>),
        values: (impl Reader<Output = V>, impl Reader<Output = V>),
        order: impl Order<K>,
        output: (impl Writer<K>, impl Writer<V>),
    ) -> Result<()> {
        unsafe { forward!(self.run_merge(keys, values, order, output)) }
    }

    unsafe fn run_scatter_reduce<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        unsafe { forward!(self.run_scatter_reduce(input, indices, operator, target)) }
    }

    unsafe fn run_segmented_reduce<R: Reader>(
        &self,
        input: R,
        segments: Segments<impl Reader<Output: Index>>,
        init: R::Output,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        unsafe { forward!(self.run_segmented_reduce(input, segments, init, operator, output)) }
    }

    unsafe fn run_segmented_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        segments: Segments<impl Reader<Output: Index>>,
        order: impl Order<K>,
    ) -> Result<()> {
        unsafe { forward!(self.run_segmented_sort(keys, values, segments, order)) }
    }
}
