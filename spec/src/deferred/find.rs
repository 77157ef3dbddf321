//! The questions that stop early, whose answers stay on the device.

use super::Scope;
use super::composed::planned;
use super::output::Counted;
use crate::argument::sink::{Writer, write_all};
use crate::argument::source::{Descents, Reader};
use crate::argument::{BoundedVec, Constant, Order, ResultLength, Sink, Source};
use crate::backend::Backend;
use crate::backend::composed::set_positions;
use crate::error::Result;
use crate::function::macros::func;
use crate::function::plan::OperatorPlan;
use crate::function::{Body, Func};
use crate::memory::DeviceVec;
use crate::primitives::collected;
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`FindOps::find`].
    /// It gives one position, or none if no item is accepted.
    #[track_caller]
    pub fn find<S: Source>(
        &self,
        input: S,
        test: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<BoundedVec<usize>> {
        self.call("find", || {
            self.input(input)?;
            let with_count = func!(|position: usize| (position, (position != usize::MAX) as usize));
            let (mut position, count) = collected::<(usize, usize), _>(self.memory(), |output| {
                self.first_set(input.map(test), output.after(with_count))
            })?;
            if self.queued().is_some() {
                return Ok(BoundedVec::new(position, Counted::Device(count).into()));
            }
            position.truncate(count.get(0)?);
            Ok(BoundedVec::new(position, ResultLength::Fetched))
        })
    }

    /// The deferred form of [`FindOps::any`].
    /// The answer is the one element of the result.
    #[track_caller]
    pub fn any<S: Source>(
        &self,
        input: S,
        test: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<DeviceVec<bool>> {
        self.call("any", || {
            self.input(input)?;
            self.answer(input.map(test), true)
        })
    }

    /// The deferred form of [`FindOps::all`].
    /// The answer is the one element of the result.
    #[track_caller]
    pub fn all<S: Source>(
        &self,
        input: S,
        test: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<DeviceVec<bool>> {
        self.call("all", || {
            self.input(input)?;
            self.answer(input.map(func!(|item: S::Item| !test(item))), false)
        })
    }

    /// The deferred form of [`FindOps::is_sorted`].
    /// The answer is the one element of the result.
    #[track_caller]
    pub fn is_sorted<K: Source>(
        &self,
        keys: K,
        order: impl Order<K::Item>,
    ) -> Result<DeviceVec<bool>> {
        self.call("is_sorted", || self.answer(Descents { keys: keys.reader(), order }, false))
    }

    /// One element, which is `if_set` if some flag is set, and otherwise its opposite.
    fn answer(&self, flags: impl Source<Item = bool>, if_set: bool) -> Result<DeviceVec<bool>> {
        let answer = func!(|position: usize| (position != usize::MAX) == if_set);
        collected::<bool, _>(self.memory(), |output| self.first_set(flags, output.after(answer)))
    }

    /// Writes the position of the first flag that is set, or else `usize::MAX`. If a queue has no
    /// way of its own, this reduces all the flags.
    pub(super) fn first_set(
        &self,
        flags: impl Source<Item = bool>,
        output: impl Sink<usize>,
    ) -> Result<()> {
        let (flags, length) = self.input(flags)?;
        let nowhere = Constant::new(usize::MAX, 1);
        // SAFETY: the flags are checked, and each branch writes the one item.
        unsafe {
            write_all(output, self.memory(), 1, |output| match self.queued() {
                _ if length.known() == Some(0) => self.backend.run_copy(nowhere, output),
                Some(queued) => {
                    let (deferral, sink) = (queued.deferral, output.plan());
                    if deferral.queue_find(&planned(flags, &length), &sink)?.is_some() {
                        return Ok(());
                    }
                    let positions = planned(set_positions(flags), &length);
                    deferral.queue_reduce(&positions, &nowhere.plan(), &OperatorPlan::Min, &sink)
                }
                None => {
                    let position = self.backend.run_find(flags)?.unwrap_or(usize::MAX);
                    self.backend.run_copy(Constant::new(position, 1), output)
                }
            })
        }
    }
}
