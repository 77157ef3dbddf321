//! The host's own memory, behind the same trait as a device's.

use std::alloc::{Layout, alloc, dealloc};
use std::ptr;

use crate::error::{Error, Result};
use crate::memory::{ALIGNMENT, Address, Memory};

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

/// The first touch of small pages takes longer than most primitives do, and scattered writes to
/// them overflow the TLB. This is only a hint, which the system may ignore.
fn ask_for_huge_pages(_start: *mut u8, _bytes: usize) {
    #[cfg(all(target_os = "linux", not(miri)))]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = _start.addr().wrapping_neg() % HUGE_PAGE;
        let whole = _bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: the range is within the allocation, and this advice changes no contents.
            unsafe { libc::madvise(_start.add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
        }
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
            .inspect(|&start| ask_for_huge_pages(start, bytes))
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
