//! The CUDA calls behind pinned memory and staging.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::Result;
use upsweep_spec::port::Address;

use super::context::Context;
use super::event::Event;
use crate::driver::staging::{Direction, Transfer};
use crate::driver::stream::Stream;

// SAFETY: each method makes the driver's call of the same meaning, on the context's stream.
unsafe impl Stream for Context {
    type Status = CUresult;
    type Event = Event;

    const INVALID_VALUE: CUresult = CUresult::CUDA_ERROR_INVALID_VALUE;

    fn check(&self, operation: &'static str, status: CUresult) -> Result<()> {
        Context::check(self, operation, status)
    }

    fn wait(&self) -> Result<()> {
        Context::wait(self)
    }

    unsafe fn queue_transfer(&self, transfer: Transfer) -> CUresult {
        let Transfer { direction, host, device, bytes } = transfer;
        let stream = self.stream();
        // SAFETY: the caller vouches for the ranges.
        self.status(|| unsafe {
            match direction {
                Direction::Upload => sys::cuMemcpyHtoDAsync_v2(device, host.cast(), bytes, stream),
                Direction::Download => {
                    sys::cuMemcpyDtoHAsync_v2(host.cast(), device, bytes, stream)
                }
            }
        })
    }

    fn new_event(self: &Arc<Self>) -> Result<Event> {
        Event::new(self)
    }

    fn record(&self, event: &Event) -> Result<()> {
        event.record(self.stream())
    }

    fn wait_for(&self, event: &Event) -> Result<()> {
        event.wait()
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<*mut u8> {
        let mut start = ptr::null_mut();
        // Not write-combined, since the host reads these bytes too.
        let flags = sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: the call writes to a local.
        let status = self.status(|| unsafe { sys::cuMemHostAlloc(&mut start, bytes, flags) });
        if status != CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            self.check("allocating pinned memory", status)?;
        }
        Ok(start.cast())
    }

    unsafe fn free_pinned(&self, start: *mut u8) {
        // SAFETY: the caller's promise is the same.
        self.status(|| unsafe { sys::cuMemFreeHost(start.cast()) });
    }

    unsafe fn device_address(&self, start: *mut u8) -> Result<Address> {
        let mut address = 0;
        // SAFETY: the block was allocated as mapped, and the call writes to a local.
        self.call("mapping host memory", || unsafe {
            sys::cuMemHostGetDevicePointer_v2(&mut address, start.cast(), 0)
        })?;
        Ok(address)
    }

    fn is_pinned(&self, host: *const u8) -> bool {
        let attribute = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
        let mut kind = 0u32;
        // SAFETY: the call writes one `u32` to a local. For pageable memory it fails.
        let status = self.status(|| unsafe {
            sys::cuPointerGetAttribute((&raw mut kind).cast(), attribute, host.addr() as Address)
        });
        status == CUresult::CUDA_SUCCESS && kind == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32
    }
}
