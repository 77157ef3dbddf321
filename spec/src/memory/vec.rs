//! A vector on a device.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use crate::error::Result;
use crate::item::Element;
use crate::item::limits::check_items;
use crate::memory::{Address, Buffer, Memory, Slice, SliceMut};

/// Elements in a device's memory, all initialised.
///
/// `&vector` is a [`Source`](crate::Source). `&mut vector` is a [`Sink`](crate::Sink), which is
/// resized to fit, and a [`Target`](crate::Target) of in-place calls.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let mut numbers = dev.upload(&[4u32, 3, 2, 1])?;
/// dev.sort(numbers.slice_mut(1..), Ascending)?;
/// assert_eq!(numbers.to_vec()?, [4, 1, 2, 3]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[doc(alias = "device_vector")]
pub struct DeviceVec<T> {
    pub(crate) buffer: Buffer,
    pub(crate) len: usize,
    elements: PhantomData<T>,
}

impl<T: Element> DeviceVec<T> {
    /// An empty vector in `memory`.
    #[must_use]
    pub fn new_in(memory: &Arc<dyn Memory>) -> Self {
        Self { buffer: Buffer::empty(memory), len: 0, elements: PhantomData }
    }

    /// The first `len` elements of `buffer`, which the caller initialises before any is read.
    pub(crate) fn from_buffer(buffer: Buffer, len: usize) -> Self {
        Self { buffer, len, elements: PhantomData }
    }

    pub(crate) fn zeros_in(memory: &Arc<dyn Memory>, len: usize) -> Result<Self> {
        Ok(Self::from_buffer(Buffer::zeroed(memory, Self::bytes_for(len)?)?, len))
    }

    pub(crate) fn upload_to(memory: &Arc<dyn Memory>, host: &[T]) -> Result<Self> {
        let buffer = Buffer::new(memory, Self::bytes_for(host.len())?)?;
        let mut vector = Self::from_buffer(buffer, host.len());
        vector.slice_mut(..).copy_from_slice(host)?;
        Ok(vector)
    }

    pub(crate) fn bytes_for(len: usize) -> Result<usize> {
        check_items::<T>(len)?;
        Ok(len * size_of::<T>())
    }

    /// How many elements it has.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where its first element is.
    #[must_use]
    pub fn address(&self) -> Address {
        self.buffer.address()
    }

    /// The memory that holds it.
    #[must_use]
    pub fn memory(&self) -> &Arc<dyn Memory> {
        self.buffer.memory()
    }

    /// A part of it, to read. A range that does not fit is an error from the call that uses it.
    #[inline]
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        // SAFETY: the elements are initialised, and borrowed with `self`.
        unsafe { Slice::from_raw_parts(self.memory(), self.address(), self.len) }.slice(range)
    }

    /// A part of it, to write. A range that does not fit is an error from the call that uses it.
    #[inline]
    #[must_use]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(Self::slice(self, range))
    }

    /// Copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.slice(..).to_vec()
    }

    /// Copies one element to the host.
    pub fn get(&self, index: usize) -> Result<T> {
        self.slice(..).get(index)
    }

    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        let bytes = self.len * size_of::<T>();
        Ok(Self::from_buffer(self.buffer.reallocated(bytes, bytes)?, self.len))
    }

    /// The allocation that starts with its elements, and may be longer.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    #[must_use]
    pub fn into_buffer(self) -> Buffer {
        self.buffer
    }

    /// Keeps at most the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T: Element> fmt::Debug for DeviceVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slice(..).fmt(f)
    }
}
