//! A CUDA event, which marks a point in some work for the host or a stream to wait for.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys;
use upsweep_spec::Result;

use super::context::Context;

pub(super) struct Event {
    context: Arc<Context>,
    pub(super) handle: sys::CUevent,
}

// SAFETY: any thread may use the driver's handles.
unsafe impl Send for Event {}

impl Event {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self> {
        let mut handle = ptr::null_mut();
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: the call writes to a local.
        context.call("creating an event", || unsafe { sys::cuEventCreate(&mut handle, flags) })?;
        Ok(Self { context: Arc::clone(context), handle })
    }

    /// Marks the work that is on `stream` now, in place of whatever was marked before.
    pub(super) fn record(&self, stream: sys::CUstream) -> Result<()> {
        // SAFETY: the event is alive, and the driver checks that the stream is of its context.
        let record = || unsafe { sys::cuEventRecord(self.handle, stream) };
        self.context.call("recording an event", record)
    }

    /// Makes later work on `stream` wait for the marked work. The host does not wait.
    pub(super) fn make_wait(&self, stream: sys::CUstream) -> Result<()> {
        // SAFETY: the event is alive, and the driver checks the stream.
        let make_wait = || unsafe { sys::cuStreamWaitEvent(stream, self.handle, 0) };
        self.context.call("ordering two streams", make_wait)
    }

    /// Makes the host wait for the marked work.
    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive. One that was never recorded counts as done.
        let wait = || unsafe { sys::cuEventSynchronize(self.handle) };
        self.context.call("waiting for an event", wait)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is alive, and this is its last use.
        self.context.status(|| unsafe { sys::cuEventDestroy_v2(self.handle) });
    }
}
