//! Where a pool gets its blocks.

use crate::error::Result;
use crate::memory::{Address, Memory};

/// The part of a [`Memory`] that a [`Pool`](super::Pool) needs. Every memory is one.
///
/// # Safety
///
/// Each method keeps the laws of the memory's method of the same name.
pub unsafe trait Allocator {
    /// As [`Memory::allocate`].
    fn allocate_block(&self, bytes: usize) -> Result<Address>;

    /// As [`Memory::free`].
    ///
    /// # Safety
    ///
    /// As for that method.
    unsafe fn free_block(&self, address: Address, bytes: usize);

    /// Returns once the blocks that have been freed can be allocated again.
    fn await_frees(&self) -> Result<()>;
}

// SAFETY: each method is the memory's own.
unsafe impl<M: Memory + ?Sized> Allocator for M {
    fn allocate_block(&self, bytes: usize) -> Result<Address> {
        self.allocate(bytes)
    }

    unsafe fn free_block(&self, address: Address, bytes: usize) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.free(address, bytes) }
    }

    fn await_frees(&self) -> Result<()> {
        self.wait()
    }
}
