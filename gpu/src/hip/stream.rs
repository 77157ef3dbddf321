//! The HIP calls behind pinned memory and staging.

use std::ptr;
use std::sync::Arc;

use bytemuck::Zeroable;
use upsweep_spec::Result;
use upsweep_spec::port::Address;

use super::context::{Context, pointer};
use super::sys::{self, hipError_t, hipEvent_t, hipPointerAttribute_t};
use crate::driver::staging::{Direction, Transfer};
use crate::driver::stream::Stream;

// SAFETY: each method makes HIP's call of the same meaning, on the context's stream.
unsafe impl Stream for Context {
    type Status = hipError_t;
    type Event = Event;

    const INVALID_VALUE: hipError_t = sys::hipErrorInvalidValue;

    fn check(&self, operation: &'static str, status: hipError_t) -> Result<()> {
        self.outcome(operation, status)
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call("waiting for the device", |hip| unsafe {
            (hip.hipStreamSynchronize)(self.stream)
        })
    }

    unsafe fn queue_transfer(&self, transfer: Transfer) -> hipError_t {
        let (host, device) = (transfer.host.cast(), pointer(transfer.device));
        let (to, from, kind) = match transfer.direction {
            Direction::Upload => (device, host, sys::hipMemcpyHostToDevice),
            Direction::Download => (host, device, sys::hipMemcpyDeviceToHost),
        };
        // SAFETY: the caller vouches for the ranges.
        self.status(|hip| unsafe {
            (hip.hipMemcpyAsync)(to, from, transfer.bytes, kind, self.stream)
        })
    }

    fn new_event(self: &Arc<Self>) -> Result<Event> {
        let mut handle = ptr::null_mut();
        // SAFETY: the call writes to a local.
        self.call("creating an event", |hip| unsafe {
            (hip.hipEventCreateWithFlags)(&mut handle, sys::hipEventDisableTiming)
        })?;
        Ok(Event { context: Arc::clone(self), handle })
    }

    fn record(&self, event: &Event) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        self.call("recording an event", |hip| unsafe {
            (hip.hipEventRecord)(event.handle, self.stream)
        })
    }

    fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: the event is alive.
        self.call("waiting for an event", |hip| unsafe { (hip.hipEventSynchronize)(event.handle) })
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<*mut u8> {
        let mut start = ptr::null_mut();
        // Only in coherent memory does the host see what a kernel writes before the kernel ends.
        let flags = sys::hipHostMallocMapped | sys::hipHostMallocCoherent;
        // SAFETY: the call writes to a local.
        match self.status(|hip| unsafe { (hip.hipHostMalloc)(&mut start, bytes, flags) }) {
            sys::hipErrorOutOfMemory => Ok(ptr::null_mut()),
            status => self.outcome("allocating pinned memory", status).map(|()| start.cast()),
        }
    }

    unsafe fn free_pinned(&self, start: *mut u8) {
        // SAFETY: the caller's promise is the same.
        self.status(|hip| unsafe { (hip.hipHostFree)(start.cast()) });
    }

    unsafe fn device_address(&self, start: *mut u8) -> Result<Address> {
        let mut on_device = ptr::null_mut();
        // SAFETY: the block was allocated as mapped, and the call writes to a local.
        self.call("mapping host memory", |hip| unsafe {
            (hip.hipHostGetDevicePointer)(&mut on_device, start.cast(), 0)
        })?;
        Ok(on_device.addr() as Address)
    }

    fn is_pinned(&self, host: *const u8) -> bool {
        let mut attributes = hipPointerAttribute_t::zeroed();
        // SAFETY: the call writes to a local, and does not follow the pointer.
        let status = self
            .status(|hip| unsafe { (hip.hipPointerGetAttributes)(&mut attributes, host.cast()) });
        status == sys::hipSuccess && attributes.r#type == sys::hipMemoryTypeHost
    }
}

pub(super) struct Event {
    context: Arc<Context>,
    handle: hipEvent_t,
}

// SAFETY: any thread may use HIP's handles.
unsafe impl Send for Event {}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is alive, and this is its last use.
        self.context.status(|hip| unsafe { (hip.hipEventDestroy)(self.handle) });
    }
}
