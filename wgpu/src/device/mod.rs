//! One wgpu device: its buffers, its pipelines and its queue, which together are a `Memory`.

pub(crate) mod adapter;
pub(crate) mod buffers;
pub(crate) mod limits;
pub(crate) mod pipelines;
pub(crate) mod queue;
mod transfer;

use std::sync::{Arc, Mutex};

use upsweep_spec::port::{Address, Error, Memory, Pool, Result};

use self::buffers::Buffers;
use self::limits::Limits;
use self::pipelines::Pipelines;
use self::queue::Queue;
use self::transfer::Staging;
use crate::call::Call;
use crate::primitives::bytes;

/// The free memory to keep, unless one call has needed more scratch than this.
const POOL_BYTES: usize = 256 << 20;

/// The threads of the largest workgroup. Every WebGPU device has as many.
pub(crate) const MOST_THREADS: usize = 256;

/// The workgroup memory that every WebGPU device has.
pub(crate) const LEAST_WORKGROUP_BYTES: usize = 16 << 10;

pub(crate) struct Context {
    pub(crate) limits: Limits,
    pub(crate) queue: Arc<Queue>,
    pub(crate) buffers: Buffers,
    pub(crate) pool: Pool,
    pub(crate) pipelines: Pipelines,
    /// The addresses of statuses that hold no fault and that no call is using.
    pub(crate) idle_statuses: Mutex<Vec<Address>>,
    staging: Staging,
}

impl Context {
    pub(crate) fn new(label: &str, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let (info, limits) = (device.adapter_info(), Limits::of(&device));
        let name = format!("{label} ({}, {:?})", info.name, info.backend);
        if !device.features().contains(adapter::REQUIRED) {
            let reason = format!("{name} was opened without wgpu::Features::SHADER_INT64");
            return Err(Error::NoAdapter { reason });
        }
        let threads = device.limits().max_compute_invocations_per_workgroup;
        if limits.workgroup_bytes < LEAST_WORKGROUP_BYTES || (threads as usize) < MOST_THREADS {
            let reason = format!("{name} was opened with less than wgpu's default limits");
            return Err(Error::NoAdapter { reason });
        }
        let queue = Arc::new(Queue::new(name, device, queue, limits.is_software));
        Ok(Self {
            limits,
            buffers: Buffers::new(Arc::clone(&queue), limits.vector_bytes)?,
            queue,
            pool: Pool::new(POOL_BYTES),
            pipelines: Pipelines::default(),
            idle_statuses: Mutex::default(),
            staging: Staging::default(),
        })
    }

    /// Has later errors say why the device was lost. A device has one such callback, so this is not
    /// for a user's own.
    pub(crate) fn watch_for_loss(&self) {
        let loss = Arc::clone(&self.queue.loss);
        self.queue.device.set_device_lost_callback(move |_, reason| {
            loss.get_or_init(|| reason);
        });
    }

    /// Refuses a call that needs more of something than the device has.
    pub(crate) fn check_limit(
        &self,
        what: &'static str,
        needed: usize,
        limit: usize,
    ) -> Result<()> {
        if needed <= limit {
            return Ok(());
        }
        let (needed, limit) = (needed as u64, limit as u64);
        Err(Error::OverDeviceLimit { device: self.name().into(), what, needed, limit })
    }

    /// Queues the kernels of `work`, and leaves them for the next submission, so that they do not
    /// split a deferred scope in two.
    fn queue_later(&self, work: impl FnOnce(&mut Call<'_>) -> Result<()>) -> Result<()> {
        let mut call = Call::new(self, self, None);
        work(&mut call)?;
        self.queue.push(call.into_dispatches())
    }
}

// SAFETY: all work goes through one queue, in the order of the calls. Transfers are done with the
// host's memory before they return.
unsafe impl Memory for Context {
    fn name(&self) -> &str {
        &self.queue.name
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        self.check_limit("bytes in a vector", bytes, self.limits.vector_bytes)?;
        self.pool.allocate(&self.buffers, bytes)
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        if self.buffers.is_exported(address) {
            self.pool.disown(address, bytes);
            self.buffers.release(address);
        } else {
            self.pool.free(&self.buffers, address, bytes);
        }
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller vouches for the range.
        let host = unsafe { std::slice::from_raw_parts(from, bytes) };
        // wgpu copies only whole words, so a kernel writes the bytes on either side of those.
        let (head, rest) = host.split_at((to.wrapping_neg() as usize % 4).min(bytes));
        let (words, tail) = rest.split_at(rest.len() / 4 * 4);
        let words_at = to + head.len() as Address;
        let mut ends = Call::new(self, self, None);
        bytes::write_few(&mut ends, to, head)?;
        bytes::write_few(&mut ends, words_at + words.len() as Address, tail)?;
        self.staging.upload(&self.queue, self.buffers.locate(words_at), words)?;
        self.queue.push(ends.into_dispatches())
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        let Some(to) = std::ptr::NonNull::new(to).filter(|_| bytes > 0) else { return Ok(()) };
        // SAFETY: the caller vouches for the range, which need not be initialised to be written.
        let host =
            unsafe { wgpu::WriteOnly::new(std::ptr::NonNull::slice_from_raw_parts(to, bytes)) };
        self.staging.download(&self.queue, host, self.buffers.locate(from))
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        self.queue_later(|call| bytes::copy(call, to, from, bytes))
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        self.queue_later(|call| bytes::zero(call, to, bytes))
    }

    fn wait(&self) -> Result<()> {
        self.queue.wait()
    }
}
