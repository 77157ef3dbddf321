//! An owned allocation.

use std::fmt;
use std::sync::Arc;

use crate::error::Result;
use crate::memory::{ALIGNMENT, Address, Memory};

/// Bytes in some [`Memory`], freed on drop. They start uninitialised.
pub struct Buffer {
    memory: Arc<dyn Memory>,
    address: Address,
    bytes: usize,
}

impl Buffer {
    /// No bytes. Its address is aligned, and never followed.
    #[must_use]
    pub fn empty(memory: &Arc<dyn Memory>) -> Self {
        Self { memory: Arc::clone(memory), address: ALIGNMENT as Address, bytes: 0 }
    }

    /// Allocates `bytes` bytes.
    pub fn new(memory: &Arc<dyn Memory>, bytes: usize) -> Result<Self> {
        if bytes == 0 {
            return Ok(Self::empty(memory));
        }
        Ok(Self { address: memory.allocate(bytes)?, memory: Arc::clone(memory), bytes })
    }

    /// Allocates `bytes` bytes and queues their zeroing.
    pub fn zeroed(memory: &Arc<dyn Memory>, bytes: usize) -> Result<Self> {
        let buffer = Self::new(memory, bytes)?;
        if bytes > 0 {
            // SAFETY: the range is the allocation.
            unsafe { memory.zero(buffer.address, bytes)? };
        }
        Ok(buffer)
    }

    /// The memory that holds it.
    #[inline]
    #[must_use]
    pub fn memory(&self) -> &Arc<dyn Memory> {
        &self.memory
    }

    /// Where it starts.
    #[inline]
    #[must_use]
    pub fn address(&self) -> Address {
        self.address
    }

    /// How many bytes it has.
    #[inline]
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Ends the buffer without freeing its bytes, which become the caller's.
    pub fn leak(mut self) -> Address {
        self.bytes = 0;
        self.address
    }

    /// A buffer of `bytes` bytes that starts with the first `kept` of this one.
    pub(crate) fn reallocated(&self, bytes: usize, kept: usize) -> Result<Self> {
        assert!(kept <= bytes.min(self.bytes));
        let moved = Self::new(&self.memory, bytes)?;
        if kept > 0 {
            // SAFETY: both allocations are at least `kept` long.
            unsafe { self.memory.copy(moved.address, self.address, kept)? };
        }
        Ok(moved)
    }

    /// Frees the bytes past the first `used`, if they are most of the buffer. That only saves
    /// room, so a failure leaves the buffer as it is.
    pub(crate) fn trim(&mut self, used: usize) {
        const WORTH_FREEING: usize = 1 << 20;
        if self.bytes - used > used.max(WORTH_FREEING)
            && let Ok(trimmed) = self.reallocated(used, used)
        {
            *self = trimmed;
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes > 0 {
            // SAFETY: the buffer owns the allocation, and this is its last use.
            unsafe { self.memory.free(self.address, self.bytes) };
        }
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes on {}", self.bytes, self.memory.name())
    }
}
