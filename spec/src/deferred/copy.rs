//! Copies, transforms, gathers, fills and packing.

use super::output::{Output, given};
use super::{Bounded, Scope};
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::Overwrite;
use crate::argument::{Item, ResultLength, Sink, Source, Target};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::plan::Length;
use crate::function::{Body, Func};
use crate::item::Index;
use crate::memory::PackedVec;
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{CopyOps, PackOps};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`CopyOps::copy`].
    #[track_caller]
    pub fn copy<S: Source>(&self, input: S, output: impl Sink<S::Item>) -> Result<()> {
        self.call("copy", || self.copy_to(input, given(output)).map(drop))
    }

    /// The deferred form of [`CopyOps::collect`].
    #[track_caller]
    pub fn collect<S: Source>(&self, input: S) -> Result<Bounded<S::Item>> {
        self.call("collect", || self.collected::<S::Item, _>(|output| self.copy_to(input, output)))
    }

    /// The deferred form of [`CopyOps::gather`].
    #[track_caller]
    pub fn gather<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
    ) -> Result<Bounded<S::Item>> {
        self.call("gather", || {
            self.collected::<S::Item, _>(|output| self.copy_to(input.gather(indices), output))
        })
    }

    /// The deferred form of [`CopyOps::gather_into`].
    #[track_caller]
    pub fn gather_into<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("gather_into", || self.copy_to(input.gather(indices), given(output)).map(drop))
    }

    /// The deferred form of [`CopyOps::transform`].
    #[track_caller]
    pub fn transform<S: Source, R: Item>(
        &self,
        input: S,
        function: Func<(S::Item,), R, impl Body<(S::Item,), R>>,
    ) -> Result<Bounded<R>> {
        self.call("transform", || {
            self.collected::<R, _>(|output| self.copy_to(input.map(function), output))
        })
    }

    /// The deferred form of [`CopyOps::transform_into`].
    #[track_caller]
    pub fn transform_into<S: Source, R: Item>(
        &self,
        input: S,
        function: Func<(S::Item,), R, impl Body<(S::Item,), R>>,
        output: impl Sink<R>,
    ) -> Result<()> {
        self.call("transform_into", || self.copy_to(input.map(function), given(output)).map(drop))
    }

    /// The deferred form of [`CopyOps::transform_in_place`].
    #[track_caller]
    pub fn transform_in_place<T: Target>(
        &self,
        target: T,
        function: Func<(T::Item,), T::Item, impl Body<(T::Item,), T::Item>>,
    ) -> Result<()> {
        self.call("transform_in_place", || {
            let slots = target.slots();
            match self.input(slots.reader.map(function))? {
                (_, length) if length.known() == Some(0) => Ok(()),
                // SAFETY: the check covers both, and item `i` reads only place `i`.
                (input, length) => unsafe { self.run_copy(input, &length, slots.writer) },
            }
        })
    }

    /// The deferred form of [`CopyOps::fill`].
    /// The host must know the target's length.
    #[track_caller]
    pub fn fill<T: Item>(&self, target: impl Overwrite<T>, value: T) -> Result<()> {
        self.call("fill", || self.backend.fill(target, value))
    }

    /// The deferred form of [`PackOps::pack`].
    #[track_caller]
    pub fn pack(&self, symbols: impl Source<Item = u32>, alphabet: u64) -> Result<PackedVec> {
        self.call("pack", || self.backend.pack(symbols, alphabet))
    }

    /// The deferred form of [`PackOps::pack_into`].
    #[track_caller]
    pub fn pack_into(
        &self,
        symbols: impl Source<Item = u32>,
        output: &mut PackedVec,
    ) -> Result<()> {
        self.call("pack_into", || self.backend.pack_into(symbols, output).map(drop))
    }

    pub(super) fn copy_to<S: Source>(
        &self,
        input: S,
        output: Output<impl Sink<S::Item>>,
    ) -> Result<ResultLength> {
        let (input, length) = self.input(input)?;
        // SAFETY: the input is checked, and a copy writes every item.
        unsafe {
            self.write_each(output, length, |length, output| self.run_copy(input, length, output))
        }
    }

    /// # Safety
    ///
    /// As for [`Backend::run_copy`], for `length` items.
    unsafe fn run_copy<R: Reader>(
        &self,
        input: R,
        length: &Length,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe {
            match self.queued() {
                Some(queued) => queued.copy(input, length, output),
                None => self.backend.run_copy(input, output),
            }
        }
    }
}
