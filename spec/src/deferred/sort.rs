//! Sorts and argsorts.

use super::checks::QueuedStringCheck;
use super::output::{Output, given, new_vecs};
use super::{Bounded, Scope};
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Columns, Counting, Item, Order, ResultLength, Sink, Source, Target};
use crate::backend::{Backend, no_values};
use crate::error::Result;
use crate::function::plan::Length;
use crate::item::Index;
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{Keys, OrderOf, SortOps, argsort, sort};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`SortOps::sort`].
    #[track_caller]
    pub fn sort<K: Target>(&self, keys: K, order: impl Order<K::Item>) -> Result<()> {
        self.call("sort", || {
            let keys = keys.slots();
            let (_, length) = self.input(keys.reader)?;
            // SAFETY: the keys are checked.
            unsafe { self.sort_slots(keys, no_values(length.bound()), &length, order) }
        })
    }

    /// The deferred form of [`SortOps::sort_pairs`].
    #[track_caller]
    pub fn sort_pairs<K: Target>(
        &self,
        keys: K,
        values: impl Target,
        order: impl Order<K::Item>,
    ) -> Result<()> {
        self.call("sort_pairs", || {
            let (keys, values) = (keys.slots(), values.slots());
            let (_, length) = self.beside(self.input(keys.reader)?.1, values.reader)?;
            // SAFETY: both are checked, and are separate borrows.
            unsafe { self.sort_slots(keys, values, &length, order) }
        })
    }

    /// The deferred form of [`SortOps::sorted`].
    #[track_caller]
    pub fn sorted<K: Source>(
        &self,
        keys: K,
        order: impl Order<K::Item>,
    ) -> Result<Bounded<K::Item>> {
        self.call("sorted", || {
            let (_, length) = self.input(keys)?;
            if let Length::Host(_) = length {
                return Ok(self.backend.sorted(keys, order)?.bounded(&ResultLength::Host));
            }
            let (mut copy, len) = (K::Item::new_vecs(self.memory()), length.bound());
            let result = self.copy_to(keys, new_vecs(K::Item::vecs_sink(&mut copy)))?;
            // SAFETY: the new vectors have `length` items.
            unsafe { self.sort_slots(copy.slots(len), no_values(len), &length, order)? };
            Ok(copy.bounded(&result))
        })
    }

    /// The deferred form of [`SortOps::sorted_pairs`].
    #[track_caller]
    pub fn sorted_pairs<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        order: impl Order<K::Item>,
    ) -> Result<Bounded<(K::Item, V::Item)>> {
        self.call("sorted_pairs", || {
            let (_, length) = self.beside(self.input(keys)?.1, values)?;
            if let Length::Host(_) = length {
                let sorted = self.backend.sorted_pairs(keys, values, order)?;
                return Ok(sorted.bounded(&ResultLength::Host));
            }
            let (mut copy, len) = (<(K::Item, V::Item)>::new_vecs(self.memory()), length.bound());
            let sink = <(K::Item, V::Item)>::vecs_sink(&mut copy);
            let result = self.copy_to((keys, values), new_vecs(sink))?;
            // SAFETY: the new vectors have `length` items.
            unsafe { self.sort_slots(copy.0.slots(len), copy.1.slots(len), &length, order)? };
            Ok(copy.bounded(&result))
        })
    }

    /// The deferred form of [`ArgsortOps::argsort`].
    #[track_caller]
    pub fn argsort<K: Keys>(&self, keys: K, order: impl OrderOf<K>) -> Result<Bounded<usize>> {
        self.call("argsort", || {
            self.collected::<usize, _>(|output| self.sorted_positions(keys, order, output))
        })
    }

    /// The deferred form of [`ArgsortOps::argsort_into`].
    #[track_caller]
    pub fn argsort_into<K: Keys, I: Index>(
        &self,
        keys: K,
        order: impl OrderOf<K>,
        output: impl Sink<I>,
    ) -> Result<()> {
        self.call("argsort_into", || self.sorted_positions(keys, order, given(output)).map(drop))
    }

    /// # Safety
    ///
    /// The targets are checked and separate, and each has `length` items.
    unsafe fn sort_slots<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        length: &Length,
        order: impl Order<K>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same, and either branch checks the order.
        unsafe {
            let Some(queued) = self.queued() else {
                return sort::sort_slots(self.backend, keys, values, order);
            };
            order.check(self.memory())?;
            queued.sort(keys, values, length, order)
        }
    }

    fn sorted_positions<K: Keys, I: Index>(
        &self,
        keys: K,
        order: impl OrderOf<K>,
        output: Output<impl Sink<I>>,
    ) -> Result<ResultLength> {
        let (reader, length) = self.input(keys.key_reader())?;
        // SAFETY: the order compares only these keys.
        let order =
            unsafe { argsort::checked_order::<K, I>(self.memory(), keys, length.bound(), order)? };
        if const { K::HAS_STRINGS } {
            match self.queued() {
                Some(queued) => keys.check_offsets(&QueuedStringCheck { queued, log: self.log })?,
                None => keys.check_offsets(self.backend)?,
            }
        }
        // SAFETY: the arguments are checked.
        unsafe { self.run_argsort(reader, length, order, output) }
    }

    /// # Safety
    ///
    /// As for [`Backend::run_argsort`], for `length` keys.
    unsafe fn run_argsort<K: Item, I: Index>(
        &self,
        keys: impl Reader<Output = K>,
        length: Length,
        order: impl Order<K>,
        output: Output<impl Sink<I>>,
    ) -> Result<ResultLength> {
        // SAFETY: the caller's promises are the same, and there is a position for each key.
        unsafe {
            self.write_each(output, length, |length, output| match self.queued() {
                Some(queued) if length.known() != Some(keys.length()) => {
                    let positions = Counting::new(I::from_u64(0), length.bound());
                    let (_, positions) = queued.sorted(keys, positions, length, order)?;
                    queued.copy(positions.reader(), length, output)
                }
                _ => self.backend.run_argsort(keys, order, output),
            })
        }
    }
}
