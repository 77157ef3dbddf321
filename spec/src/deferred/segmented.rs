//! The segmented calls, whose offsets are checked on the device.

use super::Scope;
use super::checks::SafeOffsets;
use super::composed::Queued;
use crate::argument::sink::{Writer, write_all};
use crate::argument::source::{Reader, checked};
use crate::argument::target::checked_slots;
use crate::argument::{
    Accumulation, Columns, Constant, Counting, Equality, Item, Operator, Order, Sink, Source,
    Target, combine_of,
};
use crate::backend::composed::same_segment;
use crate::backend::{Backend, Input, Segments, no_values};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::plan::{Length, Value};
use crate::item::Index;
use crate::item::limits::{check_counts, check_positions, check_same_len};
use crate::memory::{DeviceVec, Slice};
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
                self.reduce_segments(input, offsets, init, operator, output)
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
            self.reduce_segments(input, offsets, init, operator, output)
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
                self.scan_segments(input, offsets, None, operator, output)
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
            self.scan_segments(input, offsets, None, operator, output)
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
                self.scan_segments(input, offsets, Some(init), operator, output)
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
            self.scan_segments(input, offsets, Some(init), operator, output)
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
        self.call("segmented_sort", || {
            let keys = checked_slots(keys, self.memory())?;
            let len = keys.reader.length();
            let offsets = self.offsets_to_sort(offsets, len, order)?;
            segmented::sort(self.backend, keys, no_values(len), offsets.segments(), order)
        })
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
            let keys = checked_slots(keys, self.memory())?;
            let values = checked_slots(values, self.memory())?;
            check_same_len(keys.reader.length(), values.reader.length())?;
            let offsets = self.offsets_to_sort(offsets, keys.reader.length(), order)?;
            segmented::sort(self.backend, keys, values, offsets.segments(), order)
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
                self.argsort_segments(keys, offsets, order, output)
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
        self.call("segmented_argsort_into", || self.argsort_segments(keys, offsets, order, output))
    }

    fn reduce_segments<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        let input = checked(input, self.memory())?;
        let accumulation = Accumulation::new(operator, self.memory())?;
        let offsets = self.safe_offsets(offsets, input.length())?;
        let (backend, segments) = (self.backend, offsets.segments());
        // SAFETY: the arguments are checked, and each call writes an item for each segment.
        unsafe {
            write_all(output, self.memory(), segments.count(), |output| {
                if input.is_empty() {
                    return backend.run_copy(Constant::new(init, segments.count()), output);
                }
                let (input, output) = (accumulation.reader(input), accumulation.writer(output));
                let (init, operator) = (accumulation.widen(init), accumulation.operator());
                match self.queued() {
                    Some(queued) => {
                        self.queue_totals(queued, input, segments, init, operator, output)
                    }
                    None => backend.run_segmented_reduce(input, segments, init, operator, output),
                }
            })
        }
    }

    /// If the backend has no way of its own, this scans each segment and picks its last total.
    ///
    /// # Safety
    ///
    /// As for [`Backend::run_segmented_reduce`].
    unsafe fn queue_totals<T: Item>(
        &self,
        queued: Queued<'_>,
        input: impl Reader<Output = T>,
        segments: Segments<Slice<'_, usize>>,
        init: T,
        operator: impl Operator<T>,
        output: impl Writer<T>,
    ) -> Result<()> {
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
                let end = offsets[i + 1];
                if offsets[i] < end { combine(init, totals[end - 1]) } else { init }
            });
            let count = segments.count();
            queued.copy(Counting::new(0, count).map(total), &Length::Host(count), output)
        }
    }

    fn scan_segments<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: Option<S::Item>,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        let offsets = self.safe_offsets(offsets, checked(input, self.memory())?.length())?;
        segmented::scan(self.backend, input, |_| Ok(offsets.segments()), init, operator, output)
            .map(drop)
    }

    fn argsort_segments<K: Source, I: Index>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
        output: impl Sink<I>,
    ) -> Result<()> {
        let keys = checked(keys, self.memory())?;
        let offsets = self.offsets_to_sort(offsets, keys.length(), order)?;
        check_positions::<I>(keys.length())?;
        // SAFETY: the arguments are checked, and there is a position for each key.
        unsafe {
            write_all(output, self.memory(), keys.length(), |output| {
                self.backend.run_segmented_argsort(keys, offsets.segments(), order, output)
            })
        }
    }

    /// Checks the offsets and the order of a sort of `len` keys.
    fn offsets_to_sort<K: Item>(
        &self,
        offsets: impl Source<Item: Index>,
        len: usize,
        order: impl Order<K>,
    ) -> Result<SafeOffsets> {
        order.check(self.memory())?;
        check_counts::<u32>(offsets.len().saturating_sub(1))?;
        self.safe_offsets(offsets, len)
    }
}
