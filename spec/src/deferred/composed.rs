//! A backend's queue with typed arguments, and the forms that are composed from it. Unlike those of
//! `backend::composed`, they never need a count on the host.
//!
//! Every unsafe function here needs checked arguments, each with an item or a place for all of the
//! length that it is given.

use std::sync::Arc;

use crate::argument::sink::Writer;
use crate::argument::source::{Reader, Zip};
use crate::argument::target::Slots;
use crate::argument::{
    Ascending, ByLess, Columns, Counting, Discard, Equality, Item, Operator, Order, Sink, Source,
    combine_of, less_of,
};
use crate::backend::{CountedSinks, Deferral, Input};
use crate::error::{Error, Result};
use crate::function::Body;
use crate::function::macros::func;
use crate::function::plan::{Length, SourcePlan};
use crate::item::Index;
use crate::memory::{DeviceVec, Memory};

#[derive(Clone, Copy)]
pub(super) struct Queued<'a> {
    pub(super) deferral: &'a dyn Deferral,
    pub(super) memory: &'a Arc<dyn Memory>,
}

/// Vectors with room for a bound, and how many items they hold.
type Counted<T> = (<T as Item>::Vecs, DeviceVec<usize>);

/// The first `length` items of `reader`, as a queue takes them.
pub(super) fn planned(reader: impl Reader, length: &Length) -> Input {
    Input::of(reader).with_length(length)
}

/// The length that a call has stored in `count`.
pub(super) fn stored_length(count: &DeviceVec<usize>, bound: usize) -> Length {
    Length::Stored(Box::new(count.reader().plan()), bound)
}

impl Queued<'_> {
    /// Uninitialised vectors of `len` items. The caller lets nothing read an item before it is
    /// written.
    pub(super) fn room<T: Item>(self, len: usize) -> Result<T::Vecs> {
        let mut vecs = T::new_vecs(self.memory);
        {
            let mut sink = T::vecs_sink(&mut vecs);
            sink.open(len)?;
            // SAFETY: the caller answers for the items.
            unsafe { sink.close(len) };
        }
        Ok(vecs)
    }

    pub(super) unsafe fn copy<R: Reader>(
        self,
        input: R,
        length: &Length,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.deferral.queue_copy(&planned(input, length), &output.plan()) }
    }

    /// A copy of `input`, in vectors that are as long as its bound.
    pub(super) unsafe fn store<T: Item>(
        self,
        input: impl Reader<Output = T>,
        length: &Length,
    ) -> Result<T::Vecs> {
        let vecs = self.room::<T>(length.bound())?;
        if const { T::ITEM_TYPE.size() > 0 } {
            // SAFETY: the vectors have room for the bound.
            unsafe { self.copy(input, length, vecs.slots(length.bound()).writer)? };
        }
        Ok(vecs)
    }

    /// Pairs that the backend cannot sort by a length on the device have their positions sorted,
    /// and are then gathered.
    pub(super) unsafe fn sort<K: Item, V: Item>(
        self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        length: &Length,
        order: impl Order<K>,
    ) -> Result<()> {
        let (input, bound) = (planned(keys.reader, length), length.bound());
        // SAFETY: the caller's promises are the same, and the positions stay a permutation.
        unsafe {
            if matches!(length.known(), Some(0 | 1))
                || self.deferral.queue_sort(&input, &values.columns(), &order.plan())?.is_some()
            {
                return Ok(());
            }
            let positions = self.store(Counting::new(0usize, bound), length)?;
            let (positions, rows, less) = (positions.reader(), keys.reader, less_of(order));
            let by_row = ByLess(func!(|a: usize, b: usize| less(rows[a], rows[b])));
            let by_row = Order::<usize>::plan(&by_row);
            self.deferral.queue_sort(&planned(positions, length), &[], &by_row)?.ok_or_else(
                || Error::Unsupported { what: "a sort whose length is on the device".into() },
            )?;

            // One launch writes both targets, so that a failure cannot part a key from its value.
            let sorted_keys = self.store(keys.reader.gather(positions), length)?;
            let sorted_values = self.store(values.reader.gather(positions), length)?;
            let pairs = sorted_keys.slots(bound).reader.zip(sorted_values.slots(bound).reader);
            self.copy(pairs, length, (keys.writer, values.writer))
        }
    }

    /// Copies of `keys` and `values`, sorted by the keys.
    pub(super) unsafe fn sorted<K: Item, V: Item>(
        self,
        keys: impl Reader<Output = K>,
        values: impl Reader<Output = V>,
        length: &Length,
        order: impl Order<K>,
    ) -> Result<(K::Vecs, V::Vecs)> {
        // SAFETY: the caller's promises are the same, and the copies have that length.
        unsafe {
            let (keys, values) = (self.store(keys, length)?, self.store(values, length)?);
            self.sort(keys.slots(length.bound()), values.slots(length.bound()), length, order)?;
            Ok((keys, values))
        }
    }

    pub(super) unsafe fn scatter<T: Item>(
        self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        keep: Option<&SourcePlan>,
        length: &Length,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        let (input, indices) = (planned(input, length), planned(indices, length));
        let (output, places) = (target.writer.plan(), target.reader.length());
        // SAFETY: the caller's promises are the same.
        unsafe { self.deferral.queue_scatter(&input, &indices, keep, &output, places) }
    }

    /// Each item whose flag is set with its index, and how many those are.
    pub(super) unsafe fn kept_entries<T: Item, I: Index>(
        self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output = I>,
        keep: impl Reader<Output = bool>,
        length: &Length,
    ) -> Result<Counted<(T, I)>> {
        let bound = length.bound();
        let (kept, count) = (self.room::<(T, I)>(bound)?, self.room::<usize>(1)?);
        let writer = (Columns::<(T, I)>::slots(&kept, bound).writer, Discard::new());
        let sinks = [&Writer::<((T, I), bool)>::plan(&writer)];
        let output = CountedSinks { sinks, capacity: bound, count: count.address() };
        let flagged = planned(input.zip(indices).zip(keep), length);
        let is_kept = func!(|entry: ((T, I), bool)| entry.1).body().plan();
        // SAFETY: the caller's promises are the same, and the vectors have room for the bound.
        unsafe { self.deferral.queue_select(&flagged, &is_kept, output)? };
        Ok((kept, count))
    }

    /// If the backend has no way of its own, this first selects the items that are kept.
    pub(super) unsafe fn scatter_reduce_if<T: Item, I: Index>(
        self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output = I>,
        keep: impl Reader<Output = bool>,
        length: &Length,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same, and only the entries that were kept are read.
        unsafe {
            if self.offer_scatter_reduce(
                input,
                indices,
                Some(&keep.plan()),
                length,
                operator,
                &target,
            )? {
                return Ok(());
            }
            let (kept, count) = self.kept_entries(input, indices, keep, length)?;
            let Zip((items, indices)) = Columns::<(T, I)>::slots(&kept, length.bound()).reader;
            self.scatter_reduce(
                items,
                indices,
                &stored_length(&count, length.bound()),
                operator,
                target,
            )
        }
    }

    /// Returns whether the backend has a way of its own, and has queued it.
    unsafe fn offer_scatter_reduce<T: Item>(
        self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        keep: Option<&SourcePlan>,
        length: &Length,
        operator: impl Operator<T>,
        target: &Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<bool> {
        let (input, indices) = (planned(input, length), planned(indices, length));
        let target = (&Input::of(target.reader), &target.writer.plan());
        // SAFETY: the caller's promises are the same.
        let queued = unsafe {
            self.deferral.queue_scatter_reduce(&input, &indices, keep, &operator.plan(), target)?
        };
        Ok(queued.is_some())
    }

    /// Scatters only the first item for each place, for a target whose colliding writes can tear.
    pub(super) unsafe fn scatter_firsts<T: Item, I: Index>(
        self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output = I>,
        length: &Length,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        let bound = length.bound();
        let (firsts, count) = (self.room::<(I, T)>(bound)?, self.room::<usize>(1)?);
        let firsts = Columns::<(I, T)>::slots(&firsts, bound);
        let sinks = [&firsts.writer.plan()];
        let output = CountedSinks { sinks, capacity: bound, count: count.address() };
        let same_place = Equality::<(I, T)>::plan(&func!(|a: (I, T), b: (I, T)| a.0 == b.0));
        // SAFETY: the caller's promises are the same, and only the counted items are read.
        unsafe {
            let (places, items) = self.sorted(indices, input, length, Ascending)?;
            let pairs = places.reader().zip(items.slots(bound).reader);
            self.deferral.queue_unique(&planned(pairs, length), same_place.as_ref(), output)?;
            let Zip((places, items)) = firsts.reader;
            self.scatter(items, places, None, &stored_length(&count, bound), target)
        }
    }

    /// If the backend has no way of its own, this sorts the items by index and reduces each run.
    pub(super) unsafe fn scatter_reduce<T: Item, I: Index>(
        self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output = I>,
        length: &Length,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        let (deferral, bound, plan) = (self.deferral, length.bound(), operator.plan());
        // SAFETY: the caller's promises are the same, and only the counted runs are read.
        unsafe {
            if self.offer_scatter_reduce(input, indices, None, length, operator, &target)? {
                return Ok(());
            }
            let (indices, items) = self.sorted(indices, input, length, Ascending)?;
            let (runs, count) = (self.room::<(I, T)>(bound)?, self.room::<usize>(1)?);
            let runs = Columns::<(I, T)>::slots(&runs, bound);
            let sinks = [&runs.writer.0.plan(), &runs.writer.1.plan()];
            let output = CountedSinks { sinks, capacity: bound, count: count.address() };
            let inputs =
                [&planned(indices.reader(), length), &planned(items.slots(bound).reader, length)];
            deferral.queue_reduce_by_key(inputs, None, &plan, output)?;

            let (Zip((places, totals)), length) = (runs.reader, &stored_length(&count, bound));
            let combine = combine_of(operator);
            let result = func!(|pair: (T, T)| combine(pair.0, pair.1));
            let results = self.store((target.reader.gather(places), totals).map(result), length)?;
            self.scatter(results.slots(bound).reader, places, None, length, target)
        }
    }
}
