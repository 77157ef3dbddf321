//! Moves bytes between the host and the device, through staging buffers that are kept.
//!
//! A long transfer goes in chunks, so that the host copies one while the bus carries another.

use std::collections::VecDeque;
use std::sync::{Mutex, mpsc};

use upsweep_spec::port::{Error, Result, lock};
use wgpu::{BufferUsages, MapMode, SubmissionIndex, WriteOnly};

use super::queue::Queue;

const CHUNK_BYTES: usize = 16 << 20;

/// How many chunks of one transfer are under way at a time.
const CHUNKS_IN_FLIGHT: usize = 3;

/// wgpu's own `write_buffer` allocates each time, which is quick only up to about this size.
const MOST_DIRECT_BYTES: usize = 256 << 10;

/// One core copies no more than this.
const BYTES_PER_CORE: usize = 1 << 20;

const LEAST_STAGE_BYTES: usize = 4 << 10;

/// The staging buffers that no transfer is using.
#[derive(Default)]
pub(crate) struct Staging(Mutex<Vec<Stage>>);

struct Stage {
    buffer: wgpu::Buffer,
    mode: MapMode,
    last_use: Option<SubmissionIndex>,
}

impl Staging {
    /// Copies whole words to an offset that is a multiple of four.
    pub(crate) fn upload(
        &self,
        queue: &Queue,
        (buffer, offset): (wgpu::Buffer, u64),
        host: &[u8],
    ) -> Result<()> {
        if host.len() <= MOST_DIRECT_BYTES {
            return if host.is_empty() { Ok(()) } else { queue.write(&buffer, offset, host) };
        }
        let mut in_flight = VecDeque::new();
        for (chunk, offset) in host.chunks(CHUNK_BYTES).zip((offset..).step_by(CHUNK_BYTES)) {
            // Once the upload has begun, it must not fail for want of another stage.
            let is_full = in_flight.len() == CHUNKS_IN_FLIGHT;
            let oldest = if is_full { in_flight.pop_front() } else { None };
            let mut stage = oldest
                .map_or_else(|| self.take(queue, MapMode::Write, chunk.len()), Ok)
                .or_else(|error| in_flight.pop_front().ok_or(error))?;
            let bytes = chunk.len() as u64;
            stage.map(queue, bytes)?;
            let mut view = stage.buffer.get_mapped_range_mut(..bytes).map_err(mapping_failed)?;
            copy_on_all_cores(view.slice(..), chunk);
            drop(view);
            stage.buffer.unmap();
            stage.last_use = Some(queue.submit(|encoder| {
                encoder.copy_buffer_to_buffer(&stage.buffer, 0, &buffer, offset, bytes);
            })?);
            in_flight.push_back(stage);
        }
        lock(&self.0).extend(in_flight);
        Ok(())
    }

    /// Copies any bytes, by fetching the words that hold them.
    pub(crate) fn download(
        &self,
        queue: &Queue,
        mut host: WriteOnly<'_, [u8]>,
        (buffer, offset): (wgpu::Buffer, u64),
    ) -> Result<()> {
        let (mut skipped, end) =
            (offset as usize % 4, (offset + host.len() as u64).next_multiple_of(4));
        let mut starts = (offset / 4 * 4..end).step_by(CHUNK_BYTES);
        let mut in_flight = VecDeque::new();
        loop {
            for start in starts.by_ref().take(CHUNKS_IN_FLIGHT - in_flight.len()) {
                let bytes = (end - start).min(CHUNK_BYTES as u64);
                let mut stage = self.take(queue, MapMode::Read, bytes as usize)?;
                stage.last_use = Some(queue.submit(|encoder| {
                    encoder.copy_buffer_to_buffer(&buffer, start, &stage.buffer, 0, bytes);
                })?);
                in_flight.push_back((stage, bytes));
            }
            let Some((stage, bytes)) = in_flight.pop_front() else { return Ok(()) };
            stage.map(queue, bytes)?;
            let view = stage.buffer.get_mapped_range(..bytes).map_err(mapping_failed)?;
            let fetched = &view[std::mem::take(&mut skipped)..];
            let wanted = &fetched[..fetched.len().min(host.len())];
            let (filled, rest) = host.split_at(wanted.len());
            copy_on_all_cores(filled, wanted);
            host = rest;
            drop(view);
            stage.buffer.unmap();
            lock(&self.0).push(stage);
        }
    }

    /// The smallest idle stage that has room, or else a new one.
    fn take(&self, queue: &Queue, mode: MapMode, bytes: usize) -> Result<Stage> {
        let mut idle = lock(&self.0);
        let fits = |stage: &Stage| stage.mode == mode && stage.buffer.size() >= bytes as u64;
        let fitting = idle.iter().enumerate().filter(|(_, stage)| fits(stage));
        if let Some((place, _)) = fitting.min_by_key(|(_, stage)| stage.buffer.size()) {
            return Ok(idle.remove(place));
        }
        let usage = match mode {
            MapMode::Read => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            MapMode::Write => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
        };
        let buffer =
            queue.create_buffer(bytes.next_power_of_two().max(LEAST_STAGE_BYTES), usage)?;
        Ok(Stage { buffer, mode, last_use: None })
    }
}

impl Stage {
    /// Waits until the device is done with it, and maps its first bytes.
    fn map(&self, queue: &Queue, bytes: u64) -> Result<()> {
        let (sender, receiver) = mpsc::channel();
        queue.checked("mapping a buffer", || {
            self.buffer.map_async(self.mode, ..bytes, move |outcome| drop(sender.send(outcome)));
        })?;
        match &self.last_use {
            Some(submission) => queue.wait_for(submission.clone())?,
            None => {
                queue.device.poll(wgpu::PollType::Poll).map_err(|error| queue.lose(error))?;
            }
        }
        // The poll of another thread may be the one that maps it.
        receiver.recv().map_err(mapping_failed)?.map_err(|error| queue.lose(error))
    }
}

fn mapping_failed(error: impl ToString) -> Error {
    Error::Driver { operation: "mapping a buffer", reason: error.to_string() }
}

fn copy_on_all_cores(mut to: WriteOnly<'_, [u8]>, from: &[u8]) {
    if from.len() <= BYTES_PER_CORE {
        return to.copy_from_slice(from);
    }
    let (first, second) = from.split_at(from.len() / 2);
    let (to_first, to_second) = to.split_at(first.len());
    rayon::join(|| copy_on_all_cores(to_first, first), || copy_on_all_cores(to_second, second));
}
