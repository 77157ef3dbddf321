//! Working memory that many threads fill at once.

use std::marker::PhantomData;

use upsweep_spec::{Buffer, HostMemory, Result};

/// Uninitialised places for items. Callers keep their threads to separate places.
pub(crate) struct Scratch<T> {
    buffer: Buffer,
    items: PhantomData<T>,
}

impl<T: Copy + Send + Sync> Scratch<T> {
    /// `len` places, or an error where a `Vec` would abort.
    pub(crate) fn new(len: usize) -> Result<Self> {
        let buffer = Buffer::new(&crate::MEMORY, len.saturating_mul(size_of::<T>()))?;
        Ok(Self { buffer, items: PhantomData })
    }

    #[inline]
    fn place(&self, index: usize) -> *mut T {
        debug_assert!((index + 1) * size_of::<T>() <= self.buffer.bytes());
        HostMemory::pointer::<T>(self.buffer.address()).wrapping_add(index)
    }

    /// # Safety
    ///
    /// The place has been set, and is not set again while the reference lives.
    #[inline]
    pub(crate) unsafe fn get(&self, index: usize) -> &T {
        // SAFETY: the caller promises an initialised place that does not change.
        unsafe { &*self.place(index) }
    }

    /// # Safety
    ///
    /// The place exists, and nothing else is using it.
    #[inline]
    pub(crate) unsafe fn set(&self, index: usize, item: &T) {
        // SAFETY: the caller promises a place of its own, which `item` therefore is not.
        unsafe { self.place(index).copy_from_nonoverlapping(item, 1) }
    }
}
