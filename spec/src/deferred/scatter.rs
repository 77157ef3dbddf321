//! Scatters, plain and combining.

use super::Scope;
use crate::argument::sink::Writer;
use crate::argument::source::{NonNegative, Reader};
use crate::argument::target::{Overwrite, Slots, checked_slots};
use crate::argument::{Accumulation, Item, Operator, Source, Target};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::plan::Length;
use crate::item::Index;
use crate::primitives::scatter::scatter_checked;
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
                queued.scatter(input, indices, &length, target)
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
