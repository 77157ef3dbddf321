//! Borrowed parts of a vector.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use super::Extent;
use crate::error::{Error, Result};
use crate::item::limits::check_same_len;
use crate::item::{Element, bytes_of};
use crate::memory::{Address, Memory, check_memory};

/// An empty `Vec` with room for `len` items, or an error where `Vec::with_capacity` would abort.
pub(crate) fn host_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut host = Vec::new();
    host.try_reserve_exact(len).map_err(|_| host_shortage::<T>(len))?;
    Ok(host)
}

/// Appends `items`, or gives an error where `Vec::extend_from_slice` would abort.
pub(crate) fn extend_host<T: Copy>(host: &mut Vec<T>, items: &[T]) -> Result<()> {
    host.try_reserve(items.len()).map_err(|_| host_shortage::<T>(host.len() + items.len()))?;
    host.extend_from_slice(items);
    Ok(())
}

fn host_shortage<T>(len: usize) -> Error {
    Error::OutOfMemory { device: "the host".into(), bytes: len.saturating_mul(size_of::<T>()) }
}

/// Elements on a device, borrowed for reading. It is a [`Source`](crate::Source).
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    memory: &'a Arc<dyn Memory>,
    base: Address,
    extent: Extent,
    elements: PhantomData<&'a [T]>,
}

impl<'a, T: Element> Slice<'a, T> {
    /// Borrows `len` elements at `address`.
    ///
    /// # Safety
    ///
    /// They are aligned, initialised and in `memory`, and nothing writes or frees them during `'a`.
    #[inline]
    #[must_use]
    pub unsafe fn from_raw_parts(
        memory: &'a Arc<dyn Memory>,
        address: Address,
        len: usize,
    ) -> Self {
        Self { memory, base: address, extent: Extent::whole(len), elements: PhantomData }
    }

    /// How many elements it has.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.extent.len
    }

    /// Whether it has none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where its first element is.
    #[inline]
    #[must_use]
    pub fn address(&self) -> Address {
        self.base + (self.extent.start * size_of::<T>()) as Address
    }

    /// The memory that holds it.
    #[must_use]
    pub fn memory(&self) -> &'a Arc<dyn Memory> {
        self.memory
    }

    /// A part of it. A range that does not fit is an error from the call that uses the part.
    #[inline]
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        Self { extent: self.extent.slice(range), ..self }
    }

    /// Copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut host = host_vec(self.len())?;
        // SAFETY: there is room for the elements, and the download initialises them.
        unsafe {
            self.download(host.as_mut_ptr())?;
            host.set_len(self.len());
        }
        Ok(host)
    }

    /// Copies the elements over `host`, which has the same length.
    pub fn copy_to_slice(&self, host: &mut [T]) -> Result<()> {
        self.extent.check()?;
        check_same_len(self.len(), host.len())?;
        // SAFETY: `host` has room for the elements.
        unsafe { self.download(host.as_mut_ptr()) }
    }

    /// Copies one element to the host.
    pub fn get(&self, index: usize) -> Result<T> {
        self.extent.check()?;
        if index >= self.len() {
            return Err(Error::IndexOutOfRange { index: index as u64, len: self.len() as u64 });
        }
        Ok(self.slice(index..=index).to_vec()?[0])
    }

    /// Refuses a slice whose range did not fit, or that is in another memory.
    #[inline]
    pub(crate) fn check_for(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.extent.check()?;
        check_memory(memory, self.memory)
    }

    /// # Safety
    ///
    /// `host` has room for the elements.
    pub(crate) unsafe fn download(&self, host: *mut T) -> Result<()> {
        self.extent.check()?;
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: both ranges are valid, and the wait comes before anyone touches the host's.
        unsafe { self.memory.download(host.cast(), self.address(), self.len() * size_of::<T>())? };
        self.memory.wait()
    }
}

impl<T: Element> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] on {}", std::any::type_name::<T>(), self.len(), self.memory.name())
    }
}

/// Elements on a device, borrowed for writing. It is a [`Sink`](crate::Sink) of fixed length and a
/// [`Target`](crate::Target) of in-place calls.
pub struct SliceMut<'a, T>(pub(crate) Slice<'a, T>);

impl<'a, T: Element> SliceMut<'a, T> {
    /// Borrows `len` elements at `address`.
    ///
    /// # Safety
    ///
    /// They are aligned, initialised and in `memory`, and nothing else uses them during `'a`.
    #[must_use]
    pub unsafe fn from_raw_parts(
        memory: &'a Arc<dyn Memory>,
        address: Address,
        len: usize,
    ) -> Self {
        // SAFETY: the caller promises more than this needs.
        Self(unsafe { Slice::from_raw_parts(memory, address, len) })
    }

    /// How many elements it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where its first element is.
    #[must_use]
    pub fn address(&self) -> Address {
        self.0.address()
    }

    /// A part of it, to read.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        self.0.slice(range)
    }

    /// Copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.0.to_vec()
    }

    /// Copies one element to the host.
    pub fn get(&self, index: usize) -> Result<T> {
        self.0.get(index)
    }

    /// A part of it, to write. `slice_mut(..)` lends all of it to one call.
    #[must_use]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(self.0.slice(range))
    }

    /// The elements before `middle` and the rest, to write separately.
    #[must_use]
    pub fn split_at(self, middle: usize) -> (Self, Self) {
        (Self(self.0.slice(..middle)), Self(self.0.slice(middle..)))
    }

    /// Overwrites the elements with those of `host`, which has the same length.
    pub fn copy_from_slice(&mut self, host: &[T]) -> Result<()> {
        self.0.extent.check()?;
        check_same_len(self.len(), host.len())?;
        if host.is_empty() {
            return Ok(());
        }
        let bytes = bytes_of(host);
        // SAFETY: both ranges are valid, and `host` stays borrowed until the wait.
        unsafe { self.0.memory.upload(self.address(), bytes.as_ptr(), bytes.len())? };
        self.0.memory.wait()
    }
}

impl<'a, T> From<SliceMut<'a, T>> for Slice<'a, T> {
    /// The same elements for the rest of the borrow, to read.
    fn from(slice: SliceMut<'a, T>) -> Self {
        slice.0
    }
}

impl<T: Element> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
