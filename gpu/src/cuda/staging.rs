//! Copies between the host and the device, at the speed of the bus even from pageable memory.
//!
//! The driver passes pageable memory through a pinned buffer on one thread, which is several times
//! slower than the bus. Here several threads each do so, with two buffers: while the device works
//! on one, the thread works on the other.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::{ptr, thread};

use cudarc::driver::sys;
use upsweep_spec::{Address, Result};

use super::context::Context;
use super::pinned::{PinnedBlock, pinned_part};
use crate::shared::lock;

const CHUNK_BYTES: usize = 2 << 20;
/// A thread is worth starting for this many bytes.
const BYTES_PER_THREAD: usize = 2 * CHUNK_BYTES;
/// This bounds the pinned buffers at 32 MiB.
const MOST_THREADS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Upload,
    Download,
}

/// One copy. Whoever makes it vouches that both ranges are valid until the device is next idle.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) direction: Direction,
    pub(super) host: *mut u8,
    pub(super) device: Address,
    pub(super) bytes: usize,
}

// SAFETY: threads share it only to work on separate parts.
unsafe impl Sync for Transfer {}

impl Transfer {
    fn part(&self, range: Range<usize>) -> Self {
        Self {
            host: self.host.wrapping_add(range.start),
            device: self.device + range.start as Address,
            bytes: range.len(),
            ..*self
        }
    }

    /// Hands it to the driver as it is.
    fn queue(&self, context: &Context) -> Result<()> {
        let Self { direction, host, device, bytes } = *self;
        let stream = context.stream();
        match direction {
            _ if bytes == 0 => Ok(()),
            // SAFETY: the maker vouches for the ranges.
            Direction::Upload => context.call("an upload", || unsafe {
                sys::cuMemcpyHtoDAsync_v2(device, host.cast(), bytes, stream)
            }),
            // SAFETY: as above.
            Direction::Download => context.call("a download", || unsafe {
                sys::cuMemcpyDtoHAsync_v2(host.cast(), device, bytes, stream)
            }),
        }
    }
}

/// The pinned buffers of one device, which are made when first needed.
pub(super) struct Staging {
    context: Arc<Context>,
    threads: usize,
    pairs: Mutex<Vec<[Slot; 2]>>,
}

impl Staging {
    pub(super) fn new(context: &Arc<Context>) -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        Self { context: Arc::clone(context), threads, pairs: Mutex::default() }
    }

    /// Queues `transfer`, or does it.
    ///
    /// # Safety
    ///
    /// As for `Memory::upload` or `Memory::download`.
    pub(super) unsafe fn run(&self, transfer: Transfer) -> Result<()> {
        let Transfer { direction, host, bytes, .. } = transfer;
        let pinned = pinned_part(host, bytes);
        tracing::trace!(?direction, bytes, pinned = pinned.len(), "transfer");
        // A pageable copy may wait for the stream, so the long one goes last.
        let queued = self
            .pageable(transfer.part(0..pinned.start))
            .and_then(|()| self.pageable(transfer.part(pinned.end..bytes)))
            .and_then(|()| transfer.part(pinned).queue(&self.context));
        // The caller of a failed call does not wait, so no part of it may be left running.
        queued.inspect_err(|_| drop(self.context.wait()))
    }

    fn pageable(&self, transfer: Transfer) -> Result<()> {
        let threads = self.threads.min(transfer.bytes / BYTES_PER_THREAD);
        if threads < 2 {
            return transfer.queue(&self.context);
        }
        let mut pairs = lock(&self.pairs);
        while pairs.len() < threads
            && let (Ok(a), Ok(b)) = (Slot::new(&self.context), Slot::new(&self.context))
        {
            pairs.push([a, b]);
        }
        // Buffers only add speed, so it makes do with those that it could get.
        let Some((own, others)) = pairs.split_first_mut() else {
            return transfer.queue(&self.context);
        };

        let taken = AtomicUsize::new(0);
        let work = &|pair: &mut [Slot; 2]| {
            let chunks = std::iter::from_fn(|| {
                let start = taken.fetch_add(CHUNK_BYTES, Ordering::Relaxed);
                let end = transfer.bytes.min(start + CHUNK_BYTES);
                (start < end).then(|| transfer.part(start..end))
            });
            match transfer.direction {
                Direction::Upload => upload(pair, chunks),
                Direction::Download => download(pair, chunks),
            }
        };
        thread::scope(|scope| {
            let spawn = |pair| thread::Builder::new().spawn_scoped(scope, move || work(pair)).ok();
            let helpers: Vec<_> = others.iter_mut().take(threads - 1).filter_map(spawn).collect();
            helpers.into_iter().fold(work(own), |outcome, helper| {
                outcome.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}

fn upload(pair: &[Slot; 2], chunks: impl Iterator<Item = Transfer>) -> Result<()> {
    for (slot, chunk) in pair.iter().cycle().zip(chunks) {
        slot.wait()?;
        // SAFETY: the device is done with the slot, which holds a chunk.
        unsafe { ptr::copy_nonoverlapping(chunk.host, slot.block.start(), chunk.bytes) };
        slot.queue(chunk)?;
    }
    Ok(())
}

fn download(pair: &[Slot; 2], chunks: impl Iterator<Item = Transfer>) -> Result<()> {
    let drain = |(slot, chunk): (&Slot, Transfer)| {
        slot.wait()?;
        // SAFETY: the device has filled the slot with this chunk, which no other thread has.
        unsafe { ptr::copy_nonoverlapping(slot.block.start(), chunk.host, chunk.bytes) };
        Ok(())
    };
    let mut filling = None;
    for (slot, chunk) in pair.iter().cycle().zip(chunks) {
        slot.queue(chunk)?;
        filling.replace((slot, chunk)).map_or(Ok(()), drain)?;
    }
    filling.map_or(Ok(()), drain)
}

/// A buffer for one chunk, and the event that follows the device's last use of it.
struct Slot {
    context: Arc<Context>,
    block: PinnedBlock,
    used: sys::CUevent,
}

// SAFETY: any thread may use the driver's handles.
unsafe impl Send for Slot {}

impl Slot {
    fn new(context: &Arc<Context>) -> Result<Self> {
        let block = PinnedBlock::new(context, CHUNK_BYTES)?;
        let mut used = ptr::null_mut();
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: the call writes to a local.
        context.call("creating an event", || unsafe { sys::cuEventCreate(&mut used, flags) })?;
        Ok(Self { context: Arc::clone(context), block, used })
    }

    /// Queues `chunk` with this buffer in the place of its host range.
    fn queue(&self, chunk: Transfer) -> Result<()> {
        Transfer { host: self.block.start(), ..chunk }.queue(&self.context)?;
        let stream = self.context.stream();
        // SAFETY: the event and the stream are alive, and of this context.
        self.context.call("recording an event", || unsafe { sys::cuEventRecord(self.used, stream) })
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive. One that was never recorded counts as done.
        self.context.call("waiting for a copy", || unsafe { sys::cuEventSynchronize(self.used) })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: the event is alive, and this is its last use.
        self.context.status(|| unsafe { sys::cuEventDestroy_v2(self.used) });
    }
}
