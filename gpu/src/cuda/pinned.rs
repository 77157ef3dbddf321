//! Host memory that the device can reach without the driver's help.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::port::Address;
use upsweep_spec::port::driver::Mapped;
use upsweep_spec::{Error, Result};

use super::context::Context;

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
            context.check("allocating pinned memory", status)?;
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

/// Whether the user has pinned the byte at `host`, by allocating it so or by registering it.
pub(super) fn is_pinned(context: &Context, host: *const u8) -> bool {
    let attribute = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    let mut kind = 0u32;
    // SAFETY: the call writes one `u32` to a local. For pageable memory it fails.
    let status = context.status(|| unsafe {
        sys::cuPointerGetAttribute((&raw mut kind).cast(), attribute, host.addr() as Address)
    });
    status == CUresult::CUDA_SUCCESS && kind == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32
}
