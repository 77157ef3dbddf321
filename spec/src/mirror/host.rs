//! The host's copy of a mirrored vector, and its transfers.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Address, Buffer, Element, Error, Memory, Result};

/// Below this, pinning costs more than faster transfers would ever give back.
const WORTH_PINNING: usize = 1 << 20;

/// A `Vec` that gets pinned once it has shown that it is copied often.
pub(super) struct HostCopy<T> {
    // Declared first, so that it is unpinned before the elements are freed.
    pinning: Mutex<Pinning>,
    elements: Vec<T>,
}

impl<T: Element> HostCopy<T> {
    pub(super) fn new(elements: Vec<T>) -> Self {
        Self { pinning: Mutex::default(), elements }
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

    pub(super) fn unpin(&mut self) {
        self.pinning = Mutex::default();
    }

    /// Lets `write` fill in room for `len` elements, and takes that length if it succeeds.
    ///
    /// # Safety
    ///
    /// `write` stores only valid elements, and on success has stored all past the old length.
    pub(super) unsafe fn rewrite(
        &mut self,
        len: usize,
        write: impl FnOnce(&Self, *mut T) -> Result<()>,
    ) -> Result<()> {
        if len != self.elements.len() {
            self.unpin();
        }
        let more = len.saturating_sub(self.elements.len());
        self.elements.try_reserve(more).map_err(|_| Error::OutOfMemory {
            device: "the host".into(),
            bytes: len * size_of::<T>(),
        })?;
        let start = self.elements.as_mut_ptr();
        write(self, start)?;
        // SAFETY: there is room, and the caller has initialised it.
        unsafe { self.elements.set_len(len) };
        Ok(())
    }

    /// Copies `ranges` of the elements to the same places in `buffer`.
    pub(super) fn upload(&self, buffer: &Buffer, ranges: &[Range<usize>]) -> Result<()> {
        let end = ranges.last().map_or(0, |range| range.end);
        assert!(end <= self.elements.len() && end * size_of::<T>() <= buffer.bytes());
        let start = self.elements.as_ptr().cast::<u8>();
        self.transfer(buffer.memory(), ranges, &|offset, bytes| {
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
            self.rewrite(len, |this, start| {
                this.transfer(buffer.memory(), ranges, &|offset, bytes| {
                    let from = buffer.address() + offset as Address;
                    buffer.memory().download(start.cast::<u8>().add(offset), from, bytes)
                })
            })
        }
    }

    /// Calls `queue` with the offset and size in bytes of each range, and waits.
    fn transfer(
        &self,
        memory: &Arc<dyn Memory>,
        ranges: &[Range<usize>],
        queue: &dyn Fn(usize, usize) -> Result<()>,
    ) -> Result<()> {
        if ranges.is_empty() {
            return Ok(());
        }
        let size = size_of::<T>();
        let moving = ranges.iter().map(|range| range.len() * size).sum();
        let (start, bytes) = (self.elements.as_ptr().cast_mut(), self.elements.len() * size);
        let mut pinning = self.pinning.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: `rewrite` and dropping both unpin before the elements can move.
        unsafe { pinning.count(memory, start.cast(), bytes, moving) };

        let queued =
            ranges.iter().try_for_each(|range| queue(range.start * size, range.len() * size));
        // Even after a failure, the copies queued before it are using the elements.
        let waited = memory.wait();
        queued.and(waited)
    }
}

/// Decides when a range is pinned, and unpins it on drop.
#[derive(Default)]
struct Pinning {
    /// The bytes moved since pinning was last tried.
    moved: usize,
    pinned: Option<(Arc<dyn Memory>, NonNull<u8>, usize)>,
}

// SAFETY: the pointer is never followed, and any thread may hand it back to the memory.
unsafe impl Send for Pinning {}

impl Pinning {
    /// Notes that `moving` bytes of a range are about to move. Pinning costs about as much as
    /// moving the whole range, so it waits until that has happened once.
    ///
    /// # Safety
    ///
    /// The range stays valid until `self` is dropped.
    unsafe fn count(
        &mut self,
        memory: &Arc<dyn Memory>,
        start: *mut u8,
        bytes: usize,
        moving: usize,
    ) {
        if self.pinned.is_some() {
            return;
        }
        if bytes >= WORTH_PINNING
            && self.moved >= bytes
            && let Some(start) = NonNull::new(start)
        {
            self.moved = 0;
            // SAFETY: the range is not pinned yet, and outlives `self`.
            if unsafe { memory.pin(start, bytes) } {
                self.pinned = Some((Arc::clone(memory), start, bytes));
            }
        }
        self.moved += moving;
    }
}

impl Drop for Pinning {
    fn drop(&mut self) {
        if let Some((memory, start, bytes)) = &self.pinned {
            // SAFETY: this range was pinned, and each copy of it was waited for.
            unsafe { memory.unpin(*start, *bytes) };
        }
    }
}
