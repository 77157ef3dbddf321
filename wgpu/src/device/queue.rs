//! Batches dispatches into submissions, and turns wgpu's errors into upsweep's.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use upsweep_spec::port::{Error, Result, lock};
use wgpu::{ErrorFilter, SubmissionIndex};

/// A scope of more dispatches than this is submitted in parts, so that the device starts on it.
const MOST_PENDING: usize = 1024;

/// A wait polls for this long before it sleeps, since waking up takes tens of microseconds.
const SPIN_TIME: Duration = Duration::from_millis(2);

/// One run of a kernel. It keeps its buffers alive.
#[derive(Clone)]
pub(crate) struct Dispatch {
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) bind_group: wgpu::BindGroup,
    pub(crate) immediates: Vec<u32>,
    pub(crate) workgroups: u32,
}

pub(crate) struct Queue {
    pub(crate) name: String,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// Why the device no longer works, if it does not.
    pub(crate) loss: Arc<OnceLock<String>>,
    spin_time: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pending: Vec<Dispatch>,
    /// Whether wgpu holds writes from the host, which it starts with the next submission.
    has_writes: bool,
    /// The last submission.
    last: Option<SubmissionIndex>,
    submissions: u64,
}

impl Queue {
    pub(crate) fn new(
        name: String,
        device: wgpu::Device,
        queue: wgpu::Queue,
        is_software: bool,
    ) -> Self {
        // An adapter that runs on the host needs the core more than the wait does.
        let spin_time = if is_software { Duration::ZERO } else { SPIN_TIME };
        Self { name, device, queue, spin_time, loss: Arc::default(), state: Mutex::default() }
    }

    /// Runs calls of wgpu's, which would otherwise report an error by a panic.
    pub(crate) fn checked<T>(
        &self,
        operation: &'static str,
        calls: impl FnOnce() -> T,
    ) -> Result<T> {
        let filters = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = calls();
        let mut first = None;
        for scope in scopes.into_iter().rev() {
            first = first.or(pollster::block_on(scope.pop()));
        }
        self.check_not_lost()?;
        match first {
            None => Ok(result),
            Some(wgpu::Error::OutOfMemory { .. }) => {
                Err(Error::OutOfMemory { device: self.name.clone(), bytes: 0 })
            }
            Some(error) => Err(Error::Driver { operation, reason: error.to_string() }),
        }
    }

    fn check_not_lost(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |reason| Err(Error::DeviceLost { reason: reason.clone() }))
    }

    /// Notes that work which was queued will never be done, so no vector can be trusted any more.
    pub(crate) fn lose(&self, reason: impl ToString) -> Error {
        Error::DeviceLost { reason: self.loss.get_or_init(|| reason.to_string()).clone() }
    }

    pub(crate) fn create_buffer(
        &self,
        bytes: usize,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let size = bytes as u64;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.checked("allocating a buffer", || self.device.create_buffer(&descriptor))
    }

    /// Queues dispatches for the next submission.
    pub(crate) fn push(&self, dispatches: impl IntoIterator<Item = Dispatch>) -> Result<()> {
        self.check_not_lost()?;
        let mut state = lock(&self.state);
        state.pending.extend(dispatches);
        if state.pending.len() > MOST_PENDING { self.flush_locked(&mut state) } else { Ok(()) }
    }

    /// Starts all the work that is queued.
    pub(crate) fn flush(&self) -> Result<()> {
        self.flush_locked(&mut lock(&self.state))
    }

    fn flush_locked(&self, state: &mut State) -> Result<()> {
        if state.pending.is_empty() && !state.has_writes {
            return self.check_not_lost();
        }
        self.submit_locked(state, |_| {}).map(drop)
    }

    /// Starts all the work that is queued, and after it the commands of `encode`.
    pub(crate) fn submit(
        &self,
        encode: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<SubmissionIndex> {
        self.submit_locked(&mut lock(&self.state), encode)
    }

    fn submit_locked(
        &self,
        state: &mut State,
        encode: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<SubmissionIndex> {
        // If this fails, the dispatches are still pending.
        let commands = self.checked("encoding commands", || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encode_dispatches(&mut encoder, &state.pending);
            encode(&mut encoder);
            encoder.finish()
        })?;
        state.pending.clear();
        let submitted = self.checked("submitting commands", || self.queue.submit([commands]));
        let index = submitted.map_err(|error| self.lose(error))?;
        let index = index.ok_or_else(|| self.lose("wgpu refused a submission"))?;
        state.has_writes = false;
        state.submissions += 1;
        Ok(state.last.insert(index).clone())
    }

    /// Queues a short copy from the host, of whole words.
    pub(crate) fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let mut state = lock(&self.state);
        // wgpu puts the write ahead of the whole of the next submission.
        if !state.pending.is_empty() {
            self.flush_locked(&mut state)?;
        }
        state.has_writes = true;
        self.checked("an upload", || self.queue.write_buffer(buffer, offset, bytes))
    }

    /// Returns once all the work that is queued is done.
    pub(crate) fn wait(&self) -> Result<()> {
        let last = {
            let mut state = lock(&self.state);
            self.flush_locked(&mut state)?;
            state.last.clone()
        };
        last.map_or(Ok(()), |index| self.wait_for(index))
    }

    pub(crate) fn wait_for(&self, index: SubmissionIndex) -> Result<()> {
        let poll = |timeout| {
            self.device
                .poll(wgpu::PollType::Wait { submission_index: Some(index.clone()), timeout })
        };
        let start = Instant::now();
        while let Err(error) = poll((start.elapsed() < self.spin_time).then_some(Duration::ZERO)) {
            if !matches!(error, wgpu::PollError::Timeout) {
                return Err(self.lose(error));
            }
        }
        self.check_not_lost()
    }

    pub(crate) fn submissions(&self) -> u64 {
        lock(&self.state).submissions
    }
}

fn encode_dispatches(encoder: &mut wgpu::CommandEncoder, dispatches: &[Dispatch]) {
    if dispatches.is_empty() {
        return;
    }
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for dispatch in dispatches {
        pass.set_pipeline(&dispatch.pipeline);
        pass.set_bind_group(0, &dispatch.bind_group, &[]);
        if !dispatch.immediates.is_empty() {
            pass.set_immediates(0, bytemuck::cast_slice(&dispatch.immediates));
        }
        pass.dispatch_workgroups(dispatch.workgroups, 1, 1);
    }
}
