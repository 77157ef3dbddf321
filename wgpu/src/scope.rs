//! What a deferred scope or a recording keeps between its calls.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use upsweep_spec::port::{Address, Buffer, Error, Memory, Report, Result, ScopeKind, lock};

use crate::call::Call;
use crate::device::Context;
use crate::device::queue::Dispatch;
use crate::primitives::bytes;
use crate::status::Status;

const READS: Error = Error::NotRecordable { what: "read from the device" };

pub(crate) struct Scope {
    context: Arc<Context>,
    step: AtomicUsize,
    /// Where all of its kernels report, from the first one on that can fault.
    status: Mutex<Option<Status>>,
    recorder: Option<Arc<Recorder>>,
}

impl Scope {
    pub(crate) fn new(context: &Arc<Context>, kind: ScopeKind) -> Self {
        let recorder = (kind != ScopeKind::Deferred).then(|| {
            Arc::new(Recorder {
                name: format!("a recording on {}", context.name()),
                context: Arc::clone(context),
                kind,
                dispatches: Mutex::default(),
                scratch: Mutex::default(),
            })
        });
        Self {
            context: Arc::clone(context),
            step: AtomicUsize::new(0),
            status: Mutex::default(),
            recorder,
        }
    }

    /// The memory of its handle.
    pub(crate) fn memory(&self) -> Arc<dyn Memory> {
        match &self.recorder {
            Some(recorder) => recorder.clone(),
            None => self.context.clone(),
        }
    }

    pub(crate) fn step(&self) -> usize {
        self.step.load(Relaxed)
    }

    pub(crate) fn begin_step(&self, step: usize) {
        self.step.store(step, Relaxed);
    }

    pub(crate) fn status(&self) -> Result<Status> {
        let mut kept = lock(&self.status);
        let status = kept.map_or_else(|| Status::take(&self.context), Ok)?;
        Ok(*kept.insert(status))
    }

    /// Takes the dispatches of a call. None is submitted before the scope finishes.
    pub(crate) fn push(&self, dispatches: Vec<Dispatch>) -> Result<()> {
        match &self.recorder {
            Some(recorder) => lock(&recorder.dispatches).extend(dispatches),
            None => self.context.queue.push(dispatches)?,
        }
        Ok(())
    }

    /// Takes the dispatches of a call that goes on to read their result.
    pub(crate) fn push_before_read(&self, dispatches: Vec<Dispatch>) -> Result<()> {
        if self.recorder.is_some() { Err(READS) } else { self.push(dispatches) }
    }

    pub(crate) fn finish(&self) -> Result<Option<Report>> {
        let mut kept = lock(&self.status);
        let Some(status) = *kept else { return self.context.queue.flush().map(|()| None) };
        let (report, _) = status.read(&self.context, 0)?;
        if self.recorder.is_none() {
            *kept = None;
            status.put_back(&self.context);
        }
        Ok(report)
    }

    pub(crate) fn replay(&self) -> Result<()> {
        let Some(recorder) = &self.recorder else { return Ok(()) };
        self.context.queue.push(lock(&recorder.dispatches).iter().cloned())
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        if let Some(status) = *lock(&self.status) {
            status.discard(&self.context);
        }
    }
}

/// The memory of a recording, which writes work down and does none of it.
struct Recorder {
    name: String,
    context: Arc<Context>,
    kind: ScopeKind,
    dispatches: Mutex<Vec<Dispatch>>,
    /// Every allocation that the recording has made. None is freed before the recording is.
    scratch: Mutex<Vec<Buffer>>,
}

impl Recorder {
    fn record(&self, work: impl FnOnce(&mut Call<'_>) -> Result<()>) -> Result<()> {
        let mut call = Call::new(&self.context, self, None);
        work(&mut call)?;
        lock(&self.dispatches).extend(call.into_dispatches());
        Ok(())
    }
}

// SAFETY: each replay does the dispatches in order. Nothing can observe that they have not run yet,
// since all that would is refused.
unsafe impl Memory for Recorder {
    fn name(&self) -> &str {
        &self.name
    }

    fn accepts(&self, other: &Arc<dyn Memory>) -> bool {
        let is_the_device = std::ptr::addr_eq(Arc::as_ptr(&self.context), Arc::as_ptr(other));
        self.kind == ScopeKind::RecordedOnAnyVectors && is_the_device
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let buffer = Buffer::new(&(self.context.clone() as Arc<dyn Memory>), bytes)?;
        Ok(lock(&self.scratch).push_mut(buffer).address())
    }

    unsafe fn free(&self, _: Address, _: usize) {}

    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<()> {
        Err(Error::NotRecordable { what: "upload from the host" })
    }

    unsafe fn download(&self, _: *mut u8, _: Address, _: usize) -> Result<()> {
        Err(READS)
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        self.record(|call| bytes::copy(call, to, from, bytes))
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        self.record(|call| bytes::zero(call, to, bytes))
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
