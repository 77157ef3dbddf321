//! What a deferred scope or a recording keeps between its calls.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use upsweep_spec::port::driver::{Command, Graph};
use upsweep_spec::port::{Address, Replay, Report, Result};

use crate::gpu::State;
use crate::host_result::HostResult;
use crate::recorder::Tape;
use crate::shared::lock;

pub(crate) struct ScopeState {
    step: AtomicUsize,
    /// Where all of its kernels report, from the first one on that can fault.
    faults: Mutex<Option<HostResult>>,
    /// Whether the last wait for those kernels failed, so that a fault of theirs may be left over.
    is_abandoned: AtomicBool,
    /// This goes before the fields that keep its kernels and scratch alive.
    ended: Mutex<EndedRecording>,
    tape: Option<Arc<Mutex<Tape>>>,
    /// The device that does the work, which for a recording is not the one that takes the calls.
    device: Arc<State>,
}

#[derive(Default)]
struct EndedRecording {
    commands: Vec<Command>,
    graph: Option<Box<dyn Graph>>,
    /// Whether it has joined a graph of the user's, which can run it at any time.
    is_captured: bool,
}

impl ScopeState {
    pub(crate) fn new(device: Arc<State>, tape: Option<Arc<Mutex<Tape>>>) -> Self {
        let (faults, ended) = (Mutex::default(), Mutex::default());
        Self {
            step: AtomicUsize::new(0),
            faults,
            is_abandoned: AtomicBool::new(false),
            ended,
            tape,
            device,
        }
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.tape.is_some()
    }

    pub(crate) fn step(&self) -> usize {
        self.step.load(Relaxed)
    }

    pub(crate) fn begin_step(&self, step: usize) {
        self.step.store(step, Relaxed);
    }

    /// The state of a scope of the same kind on another device.
    pub(crate) fn like_this_on(&self, device: Arc<State>) -> Self {
        Self::new(device, self.tape.as_ref().map(|_| Arc::default()))
    }

    /// The `raised` and `report` pointers of a kernel's `Faults`. They never change.
    pub(crate) fn fault_addresses(&self) -> Result<[Address; 2]> {
        let mut faults = lock(&self.faults);
        let result = faults.take().map_or_else(|| self.device.results.take(), Ok)?;
        Self::open(faults.insert(result))
    }

    /// Until the next wait, kernels may write to it.
    fn open(result: &mut HostResult) -> Result<[Address; 2]> {
        result.in_flight = true;
        result.open_report()
    }

    pub(crate) fn finish(&self) -> Result<Option<Report>> {
        let Some(result) = &mut *lock(&self.faults) else { return Ok(None) };
        let waited = self.device.memory.wait();
        self.is_abandoned.store(waited.is_err(), Relaxed);
        waited?;
        result.in_flight = false;
        let report = result.take_fault();
        if report.is_some() && self.tape.is_some() {
            // A graph of the user's may run the kernels again with no call of `replay`.
            Self::open(result)?;
        }
        Ok(report)
    }

    pub(crate) fn end_recording(&self) -> Result<()> {
        let Some(tape) = &self.tape else { return Ok(()) };
        let (mut tape, mut ended) = (lock(tape), lock(&self.ended));
        let commands = std::mem::take(&mut tape.commands);
        // SAFETY: the recorder had this driver compile its kernels.
        let build = self
            .device
            .pooled
            .with_room(|driver| unsafe { driver.build_graph(&commands, &tape.scratch) });
        *ended = EndedRecording { graph: build?, commands, is_captured: false };
        Ok(())
    }

    /// # Safety
    ///
    /// The vectors that the recording uses are alive, and hold what their types say.
    pub(crate) unsafe fn replay(&self, how: Replay) -> Result<()> {
        if how == Replay::Queued && self.is_abandoned.load(Relaxed) {
            // Any fault belongs to the earlier replay, which has failed already.
            self.finish()?;
        }
        lock(&self.faults).as_mut().map(Self::open).transpose()?;
        let EndedRecording { commands, graph, is_captured } = &mut *lock(&self.ended);
        *is_captured |= how == Replay::Captured;
        let memory = &self.device.pooled;
        // SAFETY: the tape keeps the scratch, and the caller vouches for the rest.
        unsafe {
            match (how, &*graph) {
                (Replay::Captured, _) => memory.driver.queue_for_capture(commands),
                (Replay::Queued, Some(graph)) => memory.with_room(|_| graph.launch()),
                (Replay::Queued, None) => commands
                    .iter()
                    .try_for_each(|command| memory.with_room(|driver| command.queue(driver))),
            }
        }
    }
}

impl Drop for ScopeState {
    fn drop(&mut self) {
        if let Some(mut result) = lock(&self.faults).take() {
            result.in_flight |= lock(&self.ended).is_captured;
            self.device.results.put_back(result);
        }
    }
}
