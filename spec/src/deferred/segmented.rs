//! The segmented calls, whose offsets are checked on the device.

use super::Scope;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{
    Columns, Counting, Equality, Item, Operator, Order, Sink, Source, Target, combine_of,
};
use crate::backend::composed::same_segment;
use crate::backend::{Backend, Input, Segments};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::plan::{Length, Value};
use crate::item::Index;
use crate::memory::DeviceVec;
use crate::primitives::segmented::{Caller, Division};
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{Vecs, collected, segmented};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`SegmentedOps::segmented_reduce`].
    #[track_caller]
    pub fn segmented_reduce<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        self.call("segmented_reduce", || {
            collected::<S::Item, _>(self.memory(), |output| {
                segmented::reduce(self, input, offsets, init, operator, output)
            })
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_reduce_into`].
    #[track_caller]
    pub fn segmented_reduce_into<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("segmented_reduce_into", || {
            segmented::reduce(self, input, offsets, init, operator, output).map(drop)
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_inclusive_scan`].
    #[track_caller]
    pub fn segmented_inclusive_scan<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        self.call("segmented_inclusive_scan", || {
            collected::<S::Item, _>(self.memory(), |output| {
                segmented::scan(self, input, offsets, None, operator, output)
            })
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_inclusive_scan_into`].
    #[track_caller]
    pub fn segmented_inclusive_scan_into<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("segmented_inclusive_scan_into", || {
            segmented::scan(self, input, offsets, None, operator, output).map(drop)
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_exclusive_scan`].
    #[track_caller]
    pub fn segmented_exclusive_scan<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        self.call("segmented_exclusive_scan", || {
            collected::<S::Item, _>(self.memory(), |output| {
                segmented::scan(self, input, offsets, Some(init), operator, output)
            })
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_exclusive_scan_into`].
    #[track_caller]
    pub fn segmented_exclusive_scan_into<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("segmented_exclusive_scan_into", || {
            segmented::scan(self, input, offsets, Some(init), operator, output).map(drop)
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_sort`].
    #[track_caller]
    pub fn segmented_sort<K: Target>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
    ) -> Result<()> {
        self.call("segmented_sort", || segmented::sort(self, keys, offsets, order))
    }

    /// The deferred form of [`SegmentedOps::segmented_sort_pairs`].
    #[track_caller]
    pub fn segmented_sort_pairs<K: Target>(
        &self,
        keys: K,
        values: impl Target,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
    ) -> Result<()> {
        self.call("segmented_sort_pairs", || {
            segmented::sort_pairs(self, keys, values, offsets, order)
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_argsort`].
    #[track_caller]
    pub fn segmented_argsort<K: Source>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("segmented_argsort", || {
            collected::<usize, _>(self.memory(), |output| {
                segmented::argsort(self, keys, offsets, order, output)
            })
        })
    }

    /// The deferred form of [`SegmentedOps::segmented_argsort_into`].
    #[track_caller]
    pub fn segmented_argsort_into<K: Source, I: Index>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
        output: impl Sink<I>,
    ) -> Result<()> {
        self.call("segmented_argsort_into", || {
            segmented::argsort(self, keys, offsets, order, output).map(drop)
        })
    }
}

impl<B: Backend> Caller for Scope<'_, B> {
    fn backend(&self) -> &impl Backend {
        self.backend
    }

    fn divide(&self, offsets: impl Source<Item: Index>, items: usize) -> Result<impl Division> {
        self.safe_offsets(offsets, items)
    }

    /// If a queue has no way of its own, this scans each segment and picks its last total.
    unsafe fn write_totals<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        segments: Segments<impl Reader<Output: Index>>,
        init: T,
        operator: impl Operator<T>,
        output: impl Writer<T>,
    ) -> Result<()> {
        let Some(queued) = self.queued() else {
            // SAFETY: the caller's promises are the same.
            return unsafe { self.backend.write_totals(input, segments, init, operator, output) };
        };
        let (deferral, items, plan) = (queued.deferral, Input::of(input), operator.plan());
        let (offsets, len) = (segments.offsets(), input.length());
        let (start, sink) = (Value::of(&init), output.plan());
        // SAFETY: the caller's promises are the same, and the scan writes every total.
        unsafe {
            let division = (&Input::of(offsets), segments.lengths());
            if deferral.queue_segmented_reduce(&items, division, &start, &plan, &sink)?.is_some() {
                return Ok(());
            }
            let (heads, totals) = (segments.heads(self.backend)?, queued.room::<T>(len)?);
            let (heads, totals) = (Input::of(heads.reader().truncated(len)), totals.slots(len));
            let (same, scanned) = (Equality::<u32>::plan(&same_segment()), totals.writer.plan());
            deferral.queue_scan_by_key([&heads, &items], same.as_ref(), None, &plan, &scanned)?;

            let (totals, combine) = (totals.reader, combine_of(operator));
            let total = func!(|i: usize| {
                let (start, end) = (offsets[i] as usize, offsets[i + 1] as usize);
                if start < end { combine(init, totals[end - 1]) } else { init }
            });
            let count = segments.count();
            queued.copy(Counting::new(0, count).map(total), &Length::Host(count), output)
        }
    }
}
