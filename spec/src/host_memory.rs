//! The host's own memory, behind the same trait as a device's.

use std::alloc::{Layout, alloc, dealloc};
use std::ptr;

use crate::{ALIGNMENT, Address, Error, Memory, Result};

/// Memory from the global allocator, for backends that run on the host. Nothing is ever queued.
#[derive(Debug)]
pub struct HostMemory {
    name: &'static str,
}

impl HostMemory {
    /// A memory of its own, which messages call `name`.
    #[must_use]
    pub fn new(name: &'static str) -> Self {
        Self { name }
    }

    /// The pointer that an address in a host memory stands for.
    #[inline]
    #[must_use]
    pub fn pointer<T>(address: Address) -> *mut T {
        ptr::with_exposed_provenance_mut(address as usize)
    }
}

// SAFETY: each call does its work before it returns, so work takes effect in order.
unsafe impl Memory for HostMemory {
    fn name(&self) -> &str {
        self.name
    }

    fn is_host(&self) -> bool {
        true
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).ok();
        // SAFETY: the layout is not empty.
        let start = layout.map(|layout| unsafe { alloc(layout) }).filter(|start| !start.is_null());
        start
            .map(|start| start.expose_provenance() as Address)
            .ok_or_else(|| Error::OutOfMemory { device: self.name.into(), bytes })
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        // SAFETY: `allocate` made this allocation with this layout.
        unsafe {
            let layout = Layout::from_size_align_unchecked(bytes.max(1), ALIGNMENT);
            dealloc(Self::pointer(address), layout);
        }
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller gives valid ranges.
        unsafe { ptr::copy_nonoverlapping(from, Self::pointer(to), bytes) };
        Ok(())
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller gives valid ranges.
        unsafe { ptr::copy_nonoverlapping(Self::pointer(from), to, bytes) };
        Ok(())
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller gives valid ranges that do not overlap.
        unsafe { self.download(Self::pointer(to), from, bytes) }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller gives a valid range.
        unsafe { Self::pointer::<u8>(to).write_bytes(0, bytes) };
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
