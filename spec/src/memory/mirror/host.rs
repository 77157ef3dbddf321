//! The host's copy of a mirrored vector, and its transfers.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::item::Element;
use crate::memory::{Address, Buffer, Memory};

/// The elements on the host. They are never pinned: users borrow them as a plain slice, and safe
/// wrappers of CUDA count on a copy to or from such a slice being done with it on return.
pub(super) struct HostCopy<T> {
    elements: Vec<T>,
}

impl<T: Element> HostCopy<T> {
    pub(super) fn new(elements: Vec<T>) -> Self {
        Self { elements }
    }

    pub(super) fn as_slice(&self) -> &[T] {
        &self.elements
    }

    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.elements
    }

    /// Where a backend on the host finds the elements.
    pub(super) fn address(&mut self) -> Address {
        self.elements.as_mut_ptr().expose_provenance() as Address
    }

    /// Lets `write` fill in room for `len` elements, and takes that length if it succeeds.
    ///
    /// # Safety
    ///
    /// `write` stores only valid elements, and on success has stored all past the old length.
    pub(super) unsafe fn rewrite(
        &mut self,
        len: usize,
        write: impl FnOnce(*mut T) -> Result<()>,
    ) -> Result<()> {
        let more = len.saturating_sub(self.elements.len());
        self.elements.try_reserve(more).map_err(|_| Error::OutOfMemory {
            device: "the host".into(),
            bytes: len * size_of::<T>(),
        })?;
        write(self.elements.as_mut_ptr())?;
        // SAFETY: there is room, and the caller has initialised it.
        unsafe { self.elements.set_len(len) };
        Ok(())
    }

    /// Copies `ranges` of the elements to the same places in `buffer`.
    pub(super) fn upload(&self, buffer: &Buffer, ranges: &[Range<usize>]) -> Result<()> {
        let end = ranges.last().map_or(0, |range| range.end);
        assert!(end <= self.elements.len() && end * size_of::<T>() <= buffer.bytes());
        let start = self.elements.as_ptr().cast::<u8>();
        Self::transfer(&**buffer.memory(), ranges, &|offset, bytes| {
            let to = buffer.address() + offset as Address;
            // SAFETY: both hold the range, and `self` stays borrowed until the wait.
            unsafe { buffer.memory().upload(to, start.add(offset), bytes) }
        })
    }

    /// Takes the length `len`, and `ranges` of the elements from the same places in `buffer`.
    ///
    /// # Safety
    ///
    /// `buffer` holds `len` elements, and `ranges` lie within them and cover all that this lacks.
    pub(super) unsafe fn download(
        &mut self,
        buffer: &Buffer,
        ranges: &[Range<usize>],
        len: usize,
    ) -> Result<()> {
        // SAFETY: both hold the ranges, and `self` stays borrowed until the wait.
        unsafe {
            self.rewrite(len, |start| {
                Self::transfer(&**buffer.memory(), ranges, &|offset, bytes| {
                    let from = buffer.address() + offset as Address;
                    buffer.memory().download(start.cast::<u8>().add(offset), from, bytes)
                })
            })
        }
    }

    /// Calls `queue` with the offset and size in bytes of each range, and waits.
    fn transfer(
        memory: &dyn Memory,
        ranges: &[Range<usize>],
        queue: &dyn Fn(usize, usize) -> Result<()>,
    ) -> Result<()> {
        if ranges.is_empty() {
            return Ok(());
        }
        let size = size_of::<T>();
        let queued =
            ranges.iter().try_for_each(|range| queue(range.start * size, range.len() * size));
        // Even after a failure, the copies queued before it are using the elements.
        let waited = memory.wait();
        queued.and(waited)
    }
}
