//! Host memory that the device can reach without the driver's help.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex};

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::driver::Mapped;
use upsweep_spec::{Error, Result};

use super::context::Context;
use super::status::check;
use crate::shared::lock;

/// An allocation of pinned host memory, uninitialised at first.
pub(super) struct PinnedBlock {
    context: Arc<Context>,
    start: NonNull<u8>,
}

// SAFETY: it owns the allocation, which any thread may free.
unsafe impl Send for PinnedBlock {}

impl PinnedBlock {
    pub(super) fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        let mut start = ptr::null_mut();
        // Not write-combined, since the host reads these bytes too.
        let flags = sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: the call writes to a local.
        let status =
            context.status(|| unsafe { sys::cuMemHostAlloc(&mut start, bytes.max(1), flags) });
        if status != CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            check("allocating pinned memory", status)?;
        }
        match NonNull::new(start.cast()) {
            Some(start) => Ok(Self { context: Arc::clone(context), start }),
            None => Err(Error::OutOfMemory { device: "the host".into(), bytes }),
        }
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(super) fn mapped(&self) -> Result<Mapped> {
        let mut address = 0;
        // SAFETY: the block was allocated as mapped, and the call writes to a local.
        self.context.call("mapping host memory", || unsafe {
            sys::cuMemHostGetDevicePointer_v2(&mut address, self.start().cast(), 0)
        })?;
        Ok(Mapped { host: self.start, address })
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // SAFETY: the driver waits for the device before it drops its blocks.
        self.context.status(|| unsafe { sys::cuMemFreeHost(self.start().cast()) });
    }
}

/// The start and end of each range of users' memory that is pinned, for all devices at once.
static PINNED: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// A multiple of the size of a page.
const PAGE: usize = if cfg!(target_arch = "x86_64") { 4 << 10 } else { 64 << 10 };

/// Pins the whole pages of a range, unless the process would then have over `limit` bytes pinned.
/// Its first and last page may hold other allocations, whose copies would then straddle pinned and
/// pageable memory, which the driver refuses.
///
/// # Safety
///
/// The range is valid, and stays so until [`unpin`].
pub(super) unsafe fn pin(context: &Context, start: *mut u8, bytes: usize, limit: usize) -> bool {
    let pages = start.addr().next_multiple_of(PAGE)..(start.addr() + bytes) / PAGE * PAGE;
    {
        // The range is entered first and the slow call made unlocked, so other copies go on.
        let mut pinned = lock(&PINNED);
        let total: usize = pinned.iter().map(|(start, end)| end - start).sum();
        if pages.is_empty() || total + pages.len() > limit {
            return false;
        }
        pinned.insert(pages.start, pages.end);
    }
    // SAFETY: the pages are in the caller's range.
    let status = context.status(|| unsafe {
        let first = start.with_addr(pages.start).cast();
        sys::cuMemHostRegister_v2(first, pages.len(), sys::CU_MEMHOSTREGISTER_PORTABLE)
    });
    let done = status == CUresult::CUDA_SUCCESS;
    tracing::debug!(bytes, done, "pin");
    if !done {
        lock(&PINNED).remove(&pages.start);
    }
    done
}

/// # Safety
///
/// [`pin`] accepted a range with this start, and no copy of it is queued.
pub(super) unsafe fn unpin(context: &Context, start: *mut u8) {
    let first = start.map_addr(|start| start.next_multiple_of(PAGE));
    // SAFETY: this is the pointer that was registered.
    context.status(|| unsafe { sys::cuMemHostUnregister(first.cast()) });
    lock(&PINNED).remove(&first.addr());
}

/// The offsets within a range that are pinned, which may be none. A range lies in one allocation,
/// so they are one stretch.
pub(super) fn pinned_part(start: *const u8, bytes: usize) -> Range<usize> {
    let (start, end) = (start.addr(), start.addr() + bytes);
    match lock(&PINNED).range(..end).next_back() {
        Some((&from, &to)) if to > start => from.max(start) - start..to.min(end) - start,
        _ => 0..0,
    }
}
