//! Scatters, plain and combining.

use super::Scope;
use super::composed::stored_length;
use crate::argument::sink::Writer;
use crate::argument::source::{NonNegative, Reader, Zip};
use crate::argument::target::{Overwrite, Slots, checked_slots};
use crate::argument::{Accumulation, Columns, Item, Operator, Source, Target};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::plan::Length;
use crate::item::Index;
use crate::primitives::scatter::{kept_indices, scatter_checked, scatter_if_checked};
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`ScatterOps::scatter`].
    #[track_caller]
    pub fn scatter<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        target: impl Overwrite<S::Item>,
    ) -> Result<()> {
        self.call("scatter", || self.scatter_to(input, indices, target))
    }

    /// The deferred form of [`ScatterReduceOps::scatter_reduce`].
    #[track_caller]
    pub fn scatter_reduce<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        operator: impl Operator<S::Item>,
        target: impl Target<Item = S::Item>,
    ) -> Result<()> {
        self.call("scatter_reduce", || {
            let (input, length) = self.input(input)?;
            let (indices, length) = self.beside(length, indices)?;
            let target = checked_slots(target, self.memory())?;
            // SAFETY: all three are checked.
            unsafe { self.combine_into(input, indices, &length, operator, target) }
        })
    }

    /// The deferred form of [`ScatterOps::scatter_if`].
    #[track_caller]
    pub fn scatter_if<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        keep: impl Source<Item = bool>,
        target: impl Overwrite<S::Item>,
    ) -> Result<()> {
        self.call("scatter_if", || self.scatter_kept(input, indices, keep, target))
    }

    /// The deferred form of [`ScatterReduceOps::scatter_reduce_if`].
    #[track_caller]
    pub fn scatter_reduce_if<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        keep: impl Source<Item = bool>,
        operator: impl Operator<S::Item>,
        target: impl Target<Item = S::Item>,
    ) -> Result<()> {
        self.call("scatter_reduce_if", || {
            let (input, length) = self.input(input)?;
            let (indices, length) = self.beside(length, indices)?;
            let (keep, length) = self.beside(length, keep)?;
            let indices = kept_indices(indices, keep);
            let accumulation = Accumulation::new(operator, self.memory())?;
            let (input, operator) = (accumulation.reader(input), accumulation.operator());
            let target = accumulation.slots(checked_slots(target, self.memory())?);
            // SAFETY: all five are checked.
            unsafe {
                match self.queued() {
                    _ if length.known() == Some(0) => Ok(()),
                    Some(queued) => {
                        queued.scatter_reduce_if(input, indices, keep, &length, operator, target)
                    }
                    None => {
                        self.backend.run_scatter_reduce_if(input, indices, keep, operator, target)
                    }
                }
            }
        })
    }

    fn scatter_kept<S: Source, I: Index, T: Overwrite<S::Item>>(
        &self,
        input: S,
        indices: impl Source<Item = I>,
        keep: impl Source<Item = bool>,
        target: T,
    ) -> Result<()> {
        let (input, length) = self.input(input)?;
        let (indices, length) = self.beside(length, indices)?;
        let (keep, length) = self.beside(length, keep)?;
        let indices = kept_indices(indices, keep);
        let Some(queued) = self.queued() else {
            // SAFETY: all three are checked, and without a queue their length is known.
            return unsafe { scatter_if_checked(self.backend, input, indices, keep, target) };
        };
        let target = target.places(self.memory())?;
        if length.known() == Some(0) {
            return Ok(());
        }
        // SAFETY: all four are checked, and only the entries that were kept are read.
        unsafe {
            if const { T::CAN_TEAR } {
                let (kept, count) = queued.kept_entries(input, indices, keep, &length)?;
                let Zip((items, indices)) =
                    Columns::<(S::Item, I::Position)>::slots(&kept, length.bound()).reader;
                queued.scatter_firsts(
                    items,
                    indices,
                    &stored_length(&count, length.bound()),
                    target,
                )
            } else {
                queued.scatter(input, indices, Some(&keep.plan()), &length, target)
            }
        }
    }

    fn scatter_to<S: Source, T: Overwrite<S::Item>>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        target: T,
    ) -> Result<()> {
        let (input, length) = self.input(input)?;
        let (indices, length) = self.beside(length, indices)?;
        let indices = NonNegative(indices);
        let Some(queued) = self.queued() else {
            // SAFETY: both are checked, and without a queue their length is known.
            return unsafe { scatter_checked(self.backend, input, indices, target) };
        };
        let target = target.places(self.memory())?;
        if length.known() == Some(0) {
            return Ok(());
        }
        // SAFETY: all three are checked.
        unsafe {
            if const { T::CAN_TEAR } {
                queued.scatter_firsts(input, indices, &length, target)
            } else {
                queued.scatter(input, indices, None, &length, target)
            }
        }
    }

    /// # Safety
    ///
    /// The inputs and the target are checked, and each input has `length` items.
    pub(super) unsafe fn combine_into<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        indices: impl Reader<Output: Index>,
        length: &Length,
        operator: impl Operator<T>,
        target: Slots<impl Reader<Output = T>, impl Writer<T>>,
    ) -> Result<()> {
        let accumulation = Accumulation::new(operator, self.memory())?;
        let (input, operator) = (accumulation.reader(input), accumulation.operator());
        let (indices, target) = (NonNegative(indices), accumulation.slots(target));
        // SAFETY: the caller's promises are the same, and the operator is checked.
        unsafe {
            match self.queued() {
                _ if length.known() == Some(0) => Ok(()),
                Some(queued) => queued.scatter_reduce(input, indices, length, operator, target),
                None => self.backend.run_scatter_reduce(input, indices, operator, target),
            }
        }
    }
}
