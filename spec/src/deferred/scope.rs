//! The type that has the deferred calls, and what they all share.

use std::cell::Cell;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::Log;
use super::composed::Queued;
use crate::argument::source::take::Knowledge;
use crate::argument::source::{Reader, Take, checked, checked_with_any_length};
use crate::argument::target::{Slots, TakeMut};
use crate::argument::{Source, Target};
use crate::backend::{Backend, Scratch};
use crate::error::{Error, Result};
use crate::function::plan::Length;
use crate::item::limits::check_same_len;
use crate::item::{Element, Index};
use crate::memory::{DeviceVec, Memory, PackedVec};
use crate::primitives::{PackOps, VectorOps};

/// A device on which no call waits. The [module](super) has its laws, and each call has those of
/// the [primitive](crate::primitives) of its name.
pub struct Scope<'a, B> {
    pub(super) backend: &'a B,
    pub(super) log: &'a Log,
    is_in_call: Cell<bool>,
}

impl<'a, B: Backend> Scope<'a, B> {
    pub(super) fn new(backend: &'a B, log: &'a Log) -> Self {
        Self { backend, log, is_in_call: Cell::new(false) }
    }

    /// The start of `source`, as many items as the one item of `count` says. A count that is over
    /// the source's length is a [`BadRange`](Error::BadRange) from the call that reads them.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let sizes = dev.upload(&[2u32, 1])?;
    /// let numbers = dev.defer(|dev| {
    ///     let total = dev.reduce(&sizes, 0, Add)?;
    ///     dev.collect(dev.take(Counting::new(0u32, 1000), &total)?)
    /// })?;
    /// assert_eq!(numbers.to_vec()?, [0, 1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[track_caller]
    pub fn take<S: Source, C: Source<Item: Index>>(
        &self,
        source: S,
        count: C,
    ) -> Result<Take<S::Reader, C::Reader>> {
        self.call("take", || self.prefix(source.reader(), count))
    }

    /// As [`take`](Self::take), for the target of a sort or of a scan or a transform in place.
    #[track_caller]
    #[allow(clippy::type_complexity, reason = "programs never name it")]
    pub fn take_mut<T: Target, C: Source<Item: Index>>(
        &self,
        target: T,
        count: C,
    ) -> Result<TakeMut<Take<T::Reader, C::Reader>, T::Writer>> {
        let Slots { reader, writer } = target.slots();
        self.call("take_mut", || Ok(TakeMut(Slots { reader: self.prefix(reader, count)?, writer })))
    }

    /// A vector of `len` zeros.
    #[track_caller]
    pub fn zeros<T: Element>(&self, len: usize) -> Result<DeviceVec<T>> {
        self.call("zeros", || self.backend.zeros(len))
    }

    /// A packed vector of `len` zeros.
    #[track_caller]
    pub fn packed_zeros(&self, len: usize, alphabet: u64) -> Result<PackedVec> {
        self.call("packed_zeros", || self.backend.packed_zeros(len, alphabet))
    }

    fn prefix<R: Reader, C: Source<Item: Index>>(
        &self,
        source: R,
        count: C,
    ) -> Result<Take<R, C::Reader>> {
        let count = checked(count, self.memory())?;
        check_same_len(count.length(), 1)?;
        if self.queued().is_some() {
            return Ok(Take { source, count, knowledge: Knowledge::Unchecked });
        }
        // SAFETY: the count is checked.
        let fetched = unsafe { Scratch::of(self.backend, count)? }.get(0)?.position();
        Ok(Take { source, count, knowledge: Knowledge::Fetched(fetched as usize) })
    }

    /// Logs `run` as one call of this name. Any public methods of the scope that it uses count as
    /// parts of that call.
    #[track_caller]
    #[inline]
    pub(super) fn call<R>(&self, name: &'static str, run: impl FnOnce() -> Result<R>) -> Result<R> {
        let is_part = self.is_in_call.replace(true);
        if !is_part {
            self.log.begin_call(name, Location::caller(), self.backend.deferral());
        }
        let outcome = run();
        self.is_in_call.set(is_part);
        outcome.map_err(|error| if is_part { error } else { self.log.fail(error) })
    }

    pub(super) fn memory(&self) -> &'a Arc<dyn Memory> {
        self.backend.memory()
    }

    /// The backend's queue. Without one, every length is known and calls go to its `run_` methods.
    pub(super) fn queued(&self) -> Option<Queued<'a>> {
        Some(Queued { deferral: self.backend.deferral()?, memory: self.memory() })
    }

    /// The reader of `source` and its length, once it is known to be fit for a call.
    pub(super) fn input<S: Source>(&self, source: S) -> Result<(S::Reader, Length)> {
        let reader = checked_with_any_length(source, self.memory())?;
        let length = reader.length_plan();
        if length.known().is_none() && self.queued().is_none() {
            return Err(Error::LengthOnDevice { needed_by: "a backend that defers nothing" });
        }
        Ok((reader, length))
    }

    /// As [`input`](Self::input), for a source that is read beside one of length `other`. The
    /// length is that of both.
    pub(super) fn beside<S: Source>(
        &self,
        other: Length,
        source: S,
    ) -> Result<(S::Reader, Length)> {
        let (reader, length) = self.input(source)?;
        other.check_same(&length)?;
        Ok((reader, other.beside(length)))
    }
}

impl<B: Backend> fmt::Debug for Scope<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scope").field(&self.memory().name()).finish()
    }
}
