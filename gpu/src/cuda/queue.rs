//! The gate through which all work reaches a device's stream.
//!
//! Nobody else can use a stream that upsweep made, so there work goes straight to the driver. A
//! user's stream needs two more things: work is refused while the stream is being captured into a
//! graph, and it is ordered with the other streams that use shared memory.

use std::mem;
use std::sync::{Arc, Mutex};

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::{Error, Result};

use super::context::Context;
use super::loans::Loans;
use super::overlap::Overlap;
use crate::shared::lock;

pub(super) struct Queue {
    context: Arc<Context>,
    /// Only a user's stream has these.
    loans: Option<Loans>,
    /// A user's stream has none, since the kernel before one of upsweep's may be anyone's.
    overlap: Option<Overlap>,
    /// Whether the last work to be submitted was a kernel.
    ends_with_kernel: Mutex<bool>,
}

impl Queue {
    pub(super) fn new(context: &Arc<Context>, overlap: Option<Overlap>) -> Result<Self> {
        let loans = context.adopted.as_ref().map(|stream| Loans::new(context, stream));
        Ok(Self {
            context: Arc::clone(context),
            overlap: overlap.filter(|_| loans.is_none()),
            loans: loans.transpose()?,
            ends_with_kernel: Mutex::new(false),
        })
    }

    pub(super) fn loans(&self) -> Option<&Loans> {
        self.loans.as_ref()
    }

    /// Fails while the stream is being captured. A graph of ordinary calls would be wrong when
    /// replayed, since a launch's arguments hold pooled scratch and a look-back epoch that is
    /// good only once.
    #[inline]
    pub(super) fn refuse_capture(&self) -> Result<()> {
        match self.loans {
            Some(_) => self.context.refuse_capture(self.context.stream()),
            None => Ok(()),
        }
    }

    /// Lets `work` put copies, memsets or a graph on the stream.
    pub(super) fn submit(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let outcome = self.admit(work);
        *lock(&self.ends_with_kernel) = false;
        outcome
    }

    /// Lets `launch` put a kernel on the stream, with the means to overlap the kernel before it.
    ///
    /// A kernel takes its tile before it waits, so it must not overlap the memset that zeroes its
    /// counter. The lock is held during the launch, or another thread's memset could come after
    /// this kernel and yet be forgotten.
    #[inline]
    pub(super) fn submit_kernel(
        &self,
        launch: impl FnOnce(Option<Overlap>) -> Result<()>,
    ) -> Result<()> {
        let Some(overlap) = self.overlap else { return self.admit(|| launch(None)) };
        let mut ends_with_kernel = lock(&self.ends_with_kernel);
        self.admit(|| launch(ends_with_kernel.then_some(overlap)))?;
        *ends_with_kernel = true;
        Ok(())
    }

    /// The gate that both kinds of submission pass. On a user's stream, it refuses `work` under a
    /// capture, and orders it with the open loans.
    #[inline]
    fn admit(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(loans) = &self.loans else { return work() };
        self.refuse_capture()?;
        loans.before_work()?;
        work()?;
        let ordered = loans.after_work();
        // Another thread may have begun a capture since the first check, and recorded the work. A
        // wait for a stream ends its capture with an error, so no graph can replay that work.
        if self.refuse_capture() == Err(Error::StreamCapture) {
            return self.context.wait().and(Err(Error::StreamCapture));
        }
        ordered
    }

    /// Waits for all work on the stream, and for all uses of the memory that has been exported.
    pub(super) fn wait(&self) -> Result<()> {
        self.refuse_capture()?;
        let ordered = self.loans.as_ref().map_or(Ok(()), Loans::wait_for_exports);
        self.context.wait().and(ordered)
    }

    /// Sends queued work to the GPU. On Windows and under WSL, the driver holds launches back in a
    /// batch until it is asked about their stream.
    pub(super) fn flush(&self) -> Result<()> {
        self.refuse_capture()?;
        // SAFETY: the stream is alive.
        match self.context.status(|| unsafe { sys::cuStreamQuery(self.context.stream()) }) {
            CUresult::CUDA_ERROR_NOT_READY => Ok(()),
            status => self.context.check("asking about a stream", status),
        }
    }

    /// Drops `resources` once the work queued so far is done. That is now, unless a capture forbids
    /// the wait, and then it is left to [`retry_postponed`].
    pub(super) fn drop_when_idle(self: &Arc<Self>, resources: impl Send + 'static) {
        // Any other failure is that of a lost device, on which nothing runs any more.
        if self.wait() == Err(Error::StreamCapture) {
            lock(&POSTPONED).push((Arc::clone(self), Box::new(resources)));
        } else {
            drop(resources);
            retry_postponed();
        }
    }
}

/// Something that was dropped under a capture, and the queue whose work may still be using it.
type Postponed = (Arc<Queue>, Box<dyn Send>);

/// The list is global, because a whole device can be dropped during a capture.
static POSTPONED: Mutex<Vec<Postponed>> = Mutex::new(Vec::new());

/// Frees what was dropped under captures that have since ended. Each device calls this when it is
/// opened, and whenever it takes memory from the driver or gives some back.
pub(super) fn retry_postponed() {
    let mut postponed = mem::take(&mut *lock(&POSTPONED));
    if !postponed.is_empty() {
        postponed.retain(|(queue, _)| queue.wait() == Err(Error::StreamCapture));
        lock(&POSTPONED).append(&mut postponed);
    }
}
