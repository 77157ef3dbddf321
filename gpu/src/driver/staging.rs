//! Copies between the host and the device, at the speed of the bus even from pageable memory.
//!
//! The driver passes pageable memory through a pinned buffer on one thread, which is several times
//! slower than the bus. Here several threads each do so, with two buffers: while the device works
//! on one, the thread works on the other.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::{ptr, thread};

use upsweep_spec::Result;
use upsweep_spec::port::Address;

use super::pinned::PinnedBlock;
use super::stream::Stream;
use crate::shared::lock;

const CHUNK_BYTES: usize = 2 << 20;
/// A thread is worth starting for this many bytes.
const BYTES_PER_THREAD: usize = 2 * CHUNK_BYTES;
/// This bounds the pinned buffers at 32 MiB.
const MAX_THREADS: usize = 8;
/// A download of this many bytes would not stay in the CPU's caches anyway.
const UNCACHED_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Upload,
    Download,
}

/// One copy. Whoever makes it vouches that both ranges are valid until the device is next idle.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) direction: Direction,
    pub(crate) host: *mut u8,
    pub(crate) device: Address,
    pub(crate) bytes: usize,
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

    /// Queues the copy with the driver directly, without staging.
    fn queue<S: Stream>(self, stream: &S) -> S::Status {
        // SAFETY: the maker vouches for the ranges.
        unsafe { stream.queue_transfer(self) }
    }

    fn operation(&self) -> &'static str {
        match self.direction {
            Direction::Upload => "an upload",
            Direction::Download => "a download",
        }
    }
}

/// The pinned buffers of one device, which are made when first needed.
pub(crate) struct Staging<S: Stream> {
    stream: Arc<S>,
    threads: usize,
    pairs: Mutex<Vec<[StagingBuffer<S>; 2]>>,
}

impl<S: Stream> Staging<S> {
    pub(crate) fn new(stream: &Arc<S>) -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        Self { stream: Arc::clone(stream), threads, pairs: Mutex::default() }
    }

    /// Gives up the buffers, which queued copies may still be using.
    #[cfg(feature = "cuda")]
    pub(crate) fn take_buffers(&mut self) -> impl Send + use<S> {
        std::mem::take(&mut self.pairs)
    }

    /// Queues `transfer`, or does it.
    ///
    /// # Safety
    ///
    /// As for `Memory::upload` or `Memory::download`.
    pub(crate) unsafe fn run(&self, transfer: Transfer) -> Result<()> {
        let Transfer { direction, host, bytes, .. } = transfer;
        tracing::trace!(?direction, bytes, "transfer");
        if bytes == 0 {
            return Ok(());
        }
        let threads = self.threads.min(bytes / BYTES_PER_THREAD);
        if threads < 2 || self.stream.is_pinned(host) {
            // The driver refuses a range of which the user has pinned only a part. Staging does not
            // mind, since the driver never sees that range.
            let status = transfer.queue(&*self.stream);
            if status != S::INVALID_VALUE {
                return self.stream.check(transfer.operation(), status);
            }
        }
        // The caller of a failed call does not wait, so no part of it may be left running.
        self.stage(transfer, threads.max(1)).inspect_err(|_| drop(self.stream.wait()))
    }

    /// Passes `transfer` through the pinned buffers, on up to `threads` threads.
    fn stage(&self, transfer: Transfer, threads: usize) -> Result<()> {
        let mut pairs = lock(&self.pairs);
        while pairs.len() < threads
            && let (Ok(a), Ok(b)) =
                (StagingBuffer::new(&self.stream), StagingBuffer::new(&self.stream))
        {
            pairs.push([a, b]);
        }
        // If pinned memory ran short, use the buffers that there are, or else copy directly.
        let Some((own, others)) = pairs.split_first_mut() else {
            return self.stream.check(transfer.operation(), transfer.queue(&*self.stream));
        };

        let taken = AtomicUsize::new(0);
        let work = &|pair: &mut [StagingBuffer<S>; 2]| {
            let chunks = std::iter::from_fn(|| {
                let start = taken.fetch_add(CHUNK_BYTES, Ordering::Relaxed);
                let end = transfer.bytes.min(start + CHUNK_BYTES);
                (start < end).then(|| transfer.part(start..end))
            });
            match transfer.direction {
                Direction::Upload => upload(pair, chunks),
                Direction::Download => download(pair, chunks, transfer.bytes >= UNCACHED_BYTES),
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

fn upload<S: Stream>(
    pair: &[StagingBuffer<S>; 2],
    chunks: impl Iterator<Item = Transfer>,
) -> Result<()> {
    for (buffer, chunk) in pair.iter().cycle().zip(chunks) {
        buffer.wait()?;
        // SAFETY: the device is done with the buffer, which holds a chunk.
        unsafe { ptr::copy_nonoverlapping(chunk.host, buffer.block.start(), chunk.bytes) };
        buffer.queue(chunk)?;
    }
    Ok(())
}

fn download<S: Stream>(
    pair: &[StagingBuffer<S>; 2],
    chunks: impl Iterator<Item = Transfer>,
    long: bool,
) -> Result<()> {
    let copy = if long { copy_non_temporal } else { ptr::copy_nonoverlapping };
    let drain = |(buffer, chunk): (&StagingBuffer<S>, Transfer)| {
        buffer.wait()?;
        // SAFETY: the device has filled the buffer with this chunk, which no other thread has.
        unsafe { copy(buffer.block.start(), chunk.host, chunk.bytes) };
        Ok(())
    };
    let mut filling = None;
    for (buffer, chunk) in pair.iter().cycle().zip(chunks) {
        buffer.queue(chunk)?;
        filling.replace((buffer, chunk)).map_or(Ok(()), drain)?;
    }
    filling.map_or(Ok(()), drain)
}

/// As [`ptr::copy_nonoverlapping`], with non-temporal stores, which bypass the caches. An ordinary
/// store reads its cache line first. `memcpy` avoids that for long copies, but a chunk looks short
/// to it.
///
/// # Safety
///
/// Both ranges are valid, and they do not overlap.
unsafe fn copy_non_temporal(from: *const u8, to: *mut u8, bytes: usize) {
    const LINE: usize = 64;
    let start = to.align_offset(LINE).min(bytes);
    let lines = if cfg!(target_arch = "x86_64") { (bytes - start) / LINE } else { 0 };
    let end = start + lines * LINE;
    // SAFETY: the three parts make up the ranges, and the streaming stores are aligned. The fence
    // comes before any other use of what they wrote.
    unsafe {
        ptr::copy_nonoverlapping(from, to, start);
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
            for at in (start..end).step_by(size_of::<__m128i>()) {
                _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
            }
            _mm_sfence();
        }
        ptr::copy_nonoverlapping(from.add(end), to.add(end), bytes - end);
    }
}

/// A buffer for one chunk, and the event that follows the device's last use of it.
struct StagingBuffer<S: Stream> {
    stream: Arc<S>,
    block: PinnedBlock<S>,
    used: S::Event,
}

impl<S: Stream> StagingBuffer<S> {
    fn new(stream: &Arc<S>) -> Result<Self> {
        let block = PinnedBlock::new(stream, CHUNK_BYTES)?;
        Ok(Self { stream: Arc::clone(stream), block, used: stream.new_event()? })
    }

    /// Queues `chunk` with this buffer in the place of its host range.
    fn queue(&self, chunk: Transfer) -> Result<()> {
        let status = Transfer { host: self.block.start(), ..chunk }.queue(&*self.stream);
        self.stream.check(chunk.operation(), status)?;
        self.stream.record(&self.used)
    }

    fn wait(&self) -> Result<()> {
        // An event that was recorded during another thread's capture cannot be waited for, but the
        // stream can.
        self.stream.wait_for(&self.used).or_else(|_| self.stream.wait())
    }
}
