//! Running an operator in a wider type than its items, as `Add` does on halves.
//!
//! A primitive widens each item as it is read and rounds each result as it is written, so a backend
//! sees only accumulators. Where the two types are the same, the plans are left as they are.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Item, Operator, cast_plan};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{Length, SinkPlan, SourcePlan};
use crate::memory::Memory;
use crate::seal::Seal;

/// An operator on items of type `T`, with the conversions to and from its accumulator.
#[derive(Clone, Copy)]
pub(crate) struct Accumulation<T, O> {
    operator: O,
    items: PhantomData<T>,
}

impl<T: Item, O: Operator<T>> Accumulation<T, O> {
    /// Refuses an operator that is not fit for a call on `memory`.
    pub(crate) fn new(operator: O, memory: &Arc<dyn Memory>) -> Result<Self> {
        crate::item::limits::check_accumulator::<O::Accumulator>()?;
        operator.check(memory)?;
        Ok(Self { operator, items: PhantomData })
    }

    /// The operator that combines accumulators.
    #[inline]
    pub(crate) fn operator(self) -> O::Widened {
        self.operator.widened()
    }

    #[inline]
    pub(crate) fn widen(self, item: T) -> O::Accumulator {
        O::widen(&item)
    }

    #[inline]
    pub(crate) fn narrow(self, total: O::Accumulator) -> T {
        O::narrow(&total)
    }

    /// Reads the items of `reader` as accumulators.
    #[inline]
    pub(crate) fn reader<R: Reader<Output = T>>(self, reader: R) -> Converted<R, T, O> {
        Converted { inner: reader, operator: PhantomData }
    }

    /// Writes accumulators to `writer` as items.
    #[inline]
    pub(crate) fn writer<W: Writer<T>>(self, writer: W) -> Converted<W, T, O> {
        Converted { inner: writer, operator: PhantomData }
    }

    /// Reads and writes the items of `target` as accumulators.
    #[inline]
    pub(crate) fn slots<R: Reader<Output = T>, W: Writer<T>>(
        self,
        target: Slots<R, W>,
    ) -> Slots<Converted<R, T, O>, Converted<W, T, O>> {
        Slots { reader: self.reader(target.reader), writer: self.writer(target.writer) }
    }
}

/// A reader or a writer of items of type `T`, seen as one of the accumulators of `O`.
#[derive(Clone, Copy)]
pub(crate) struct Converted<X, T, O> {
    inner: X,
    operator: PhantomData<(T, O)>,
}

impl<R: Reader<Output = T>, T: Item, O: Operator<T>> Reader for Converted<R, T, O> {
    const SEAL: Seal = Seal;

    type Output = O::Accumulator;

    #[inline]
    fn length(&self) -> usize {
        self.inner.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.inner.length_plan()
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.inner.check(memory)
    }

    #[inline(always)]
    unsafe fn read(&self, index: usize, faults: &Faults) -> O::Accumulator {
        // SAFETY: the check and the length are the inner reader's.
        O::widen(&unsafe { self.inner.read(index, faults) })
    }

    fn plan(&self) -> SourcePlan {
        match cast_plan::<T, O::Accumulator>() {
            Some(widen) => SourcePlan::Map(Box::new(self.inner.plan()), widen),
            None => self.inner.plan(),
        }
    }
}

impl<W: Writer<T>, T: Item, O: Operator<T>> Writer<O::Accumulator> for Converted<W, T, O> {
    const SEAL: Seal = Seal;

    #[inline(always)]
    unsafe fn write(&self, index: usize, total: &O::Accumulator, faults: &Faults) {
        // SAFETY: the caller's promises hold for the inner writer.
        unsafe { self.inner.write(index, &O::narrow(total), faults) }
    }

    fn plan(&self) -> SinkPlan {
        match cast_plan::<O::Accumulator, T>() {
            Some(narrow) => SinkPlan::Map(narrow, Box::new(self.inner.plan())),
            None => self.inner.plan(),
        }
    }
}
