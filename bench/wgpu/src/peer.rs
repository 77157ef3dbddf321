//! lampshade, on a device of its own. Its context picks the paths that are tuned for the adapter.

use std::time::Duration;

use anyhow::{Result, ensure};
use lampshade::{Context, KeyValueSoaSorter, KeyValueSorter, Scanner, Sorter};
use upsweep::prelude::*;
use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages};
use wgpu_of_lampshade as wgpu;

use crate::rows::{Bench, SCAN, SORT_KEYS, SORT_PAIRS};
use crate::timer::median;

pub(crate) struct Peer(Context);

impl Peer {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(pollster::block_on(Context::init())?))
    }

    /// The time of a row, if lampshade has it. Its result must have this digest.
    pub(crate) fn time(
        &self,
        row: &str,
        bench: &Bench<'_>,
        digest: u64,
    ) -> Result<Option<Duration>> {
        if ![SCAN, SORT_KEYS, SORT_PAIRS].contains(&row) {
            return Ok(None);
        }
        let (keys, len) = (bench.uniform::<u32>()?.to_vec()?, bench.len as u32);
        let (input, output) = (self.upload(&keys), self.upload(&keys));
        let time = match row {
            SCAN => self.median(&mut Scanner::from_context(&self.0), &[], &|scanner| {
                Ok(scanner.scan_exclusive_gpu_to_gpu(&input, &output, len)?)
            })?,
            SORT_KEYS => self.median(&mut Sorter::from_context(&self.0), &[], &|sorter| {
                Ok(sorter.sort_gpu_to_gpu(&input, &output, len)?)
            })?,
            _ => self.sort_columns(&keys, &output)?.min(self.sort_structs(&keys)?),
        };
        let found = bench.digest(&bench.dev.upload(&self.download(&output)?)?)?;
        ensure!(found == digest, "{row} differs in lampshade");
        Ok(Some(time))
    }

    /// Sorts a column of keys and one of positions in place.
    fn sort_columns(&self, keys: &[u32], values: &Buffer) -> Result<Duration> {
        let (len, unsorted, sorted) = (keys.len() as u32, self.upload(keys), self.upload(keys));
        let positions = self.upload(&Vec::from_iter(0..len));
        let resets = [(&unsorted, &sorted), (&positions, values)];
        self.median(&mut KeyValueSoaSorter::from_context(&self.0), &resets, &|sorter| {
            let mut encoder = self.0.device.create_command_encoder(&Default::default());
            sorter.record_sort(&mut encoder, &sorted, values, len)?;
            self.0.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    /// Sorts pairs of a key and a position into another buffer.
    fn sort_structs(&self, keys: &[u32]) -> Result<Duration> {
        let pairs =
            Vec::from_iter(keys.iter().zip(0..).flat_map(|(&key, position)| [key, position]));
        let (input, output) = (self.upload(&pairs), self.upload(&pairs));
        self.median(&mut KeyValueSorter::from_context(&self.0), &[], &|sorter| {
            Ok(sorter.sort_gpu_to_gpu(&input, &output, keys.len() as u32)?)
        })
    }

    /// Each run follows a copy from the first to the second buffer of each of `resets`.
    fn median<S>(
        &self,
        state: &mut S,
        resets: &[(&Buffer, &Buffer)],
        run: &dyn Fn(&mut S) -> Result<()>,
    ) -> Result<Duration> {
        let reset = |_: &mut S| resets.iter().try_for_each(|(from, to)| self.copy(from, to));
        median(state, &reset, &|state| run(state).and_then(|()| self.wait()))
    }

    fn upload(&self, words: &[u32]) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let contents = bytemuck::cast_slice(words);
        self.0.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    fn download(&self, buffer: &Buffer) -> Result<Vec<u32>> {
        let (size, usage) = (buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let staging = self.0.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        self.copy(buffer, &staging)?;
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        Ok(bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?))
    }

    fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()> {
        let mut encoder = self.0.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size());
        self.0.queue.submit([encoder.finish()]);
        self.wait()
    }

    /// This polls without sleeping, as upsweep's own wait does.
    fn wait(&self) -> Result<()> {
        let at_once =
            wgpu::PollType::Wait { submission_index: None, timeout: Some(Duration::ZERO) };
        loop {
            match self.0.device.poll(at_once.clone()) {
                Err(wgpu::PollError::Timeout) => {}
                outcome => return Ok(outcome.map(drop)?),
            }
        }
    }
}
