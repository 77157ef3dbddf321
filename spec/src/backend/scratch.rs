//! Vectors that hold items of any type for the length of one call.

use super::Backend;
use crate::argument::sink::{Writer, write_all, write_counted};
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Columns, Constant, Discard, Item, Order, Sink};
use crate::error::Result;

type ReaderOf<'a, T> = <<T as Item>::Vecs as Columns<T>>::Reader<'a>;
type WriterOf<T> = <<T as Item>::Vecs as Columns<T>>::Writer;

/// The values of a call that has keys alone.
pub(crate) fn no_values(len: usize) -> Slots<Constant<()>, Discard> {
    ().slots(len)
}

/// Items on their way from one core primitive to the next.
pub(crate) struct Scratch<T: Item> {
    vecs: T::Vecs,
    len: usize,
}

impl<T: Item> Scratch<T> {
    /// New vectors, which do not yet hold their `len` items.
    pub(crate) fn empty(backend: &impl Backend, len: usize) -> Self {
        Self { vecs: T::new_vecs(backend.memory()), len }
    }

    /// The `len` items that `run` writes. It is not called for none.
    ///
    /// # Safety
    ///
    /// When `run` succeeds, it has written them all.
    pub(crate) unsafe fn written(
        backend: &impl Backend,
        len: usize,
        run: impl FnOnce(T::VecsWriter) -> Result<()> + Copy,
    ) -> Result<Self> {
        let mut scratch = Self::empty(backend, len);
        // SAFETY: the caller's promise is the same.
        unsafe { write_all(T::vecs_sink(&mut scratch.vecs), backend.memory(), len, run)? };
        Ok(scratch)
    }

    /// Room for `len` items.
    ///
    /// # Safety
    ///
    /// No item is read before it is written.
    pub(crate) unsafe fn uninitialised(backend: &impl Backend, len: usize) -> Result<Self> {
        // SAFETY: the caller answers for the items.
        unsafe { Self::written(backend, len, |_| Ok(())) }
    }

    /// The items that `run` writes, given a writer and its capacity. It counts up to `most`.
    ///
    /// # Safety
    ///
    /// `run` has written as many of the items that it counts as fit.
    pub(crate) unsafe fn counted(
        backend: &impl Backend,
        most: usize,
        run: impl Fn(T::VecsWriter, usize) -> Result<usize>,
    ) -> Result<Self> {
        let mut vecs = T::new_vecs(backend.memory());
        // SAFETY: the caller's promise is the same.
        let len = unsafe { write_counted(T::vecs_sink(&mut vecs), backend.memory(), most, run)? };
        Ok(Self { vecs, len })
    }

    /// A copy of `input`.
    ///
    /// # Safety
    ///
    /// `input` has passed its check for the backend's memory.
    pub(crate) unsafe fn of(
        backend: &impl Backend,
        input: impl Reader<Output = T>,
    ) -> Result<Self> {
        let mut scratch = Self::empty(backend, input.length());
        // SAFETY: the caller's promise is the same.
        unsafe { T::vecs_sink(&mut scratch.vecs).receive(backend, input)? };
        Ok(scratch)
    }

    pub(crate) fn into_vecs(self) -> T::Vecs {
        self.vecs
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn reader(&self) -> ReaderOf<'_, T> {
        self.vecs.slots(self.len).reader
    }

    pub(crate) fn slots(&mut self) -> Slots<ReaderOf<'_, T>, WriterOf<T>> {
        self.vecs.slots(self.len)
    }

    /// Sorts the items stably, and moves `values` with them.
    ///
    /// # Safety
    ///
    /// `values` and `order` are checked for the backend's memory, and there is a value for each
    /// item.
    pub(crate) unsafe fn sort_pairs<V: Item>(
        &mut self,
        backend: &impl Backend,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<T>,
    ) -> Result<()> {
        if self.len < 2 {
            return Ok(());
        }
        // SAFETY: the scratch is the backend's, and the caller vouches for the rest.
        unsafe { backend.run_sort(self.slots(), values, order) }
    }

    /// Copies one item to the host.
    pub(crate) fn get(&self, index: usize) -> Result<T> {
        self.vecs.item(index)
    }
}
