//! Gives addresses to wgpu's buffers. An address is a buffer's number above a 32-bit offset, which
//! serves because `upsweep-spec` only ever adds to an address.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upsweep_spec::port::{Address, Allocator, Error, Result, lock};
use wgpu::BufferUsages;

use super::queue::Queue;

/// Empty vectors have addresses in the buffer with this number, which is bound and never read.
const PLACEHOLDER: u32 = 0;

pub(crate) fn number_of(address: Address) -> u32 {
    (address >> 32) as u32
}

pub(crate) fn offset_of(address: Address) -> u32 {
    address as u32
}

pub(crate) struct Buffers {
    queue: Arc<Queue>,
    most_bytes: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    entries: FxHashMap<u32, Entry>,
    /// A buffer must have one number however it arrives, since a kernel can bind it only once.
    numbers: FxHashMap<wgpu::Buffer, u32>,
    last_number: u32,
}

struct Entry {
    buffer: wgpu::Buffer,
    holders: usize,
    /// Whether the program has been given the buffer, and so may write to it at any time.
    is_exported: bool,
}

impl Buffers {
    pub(crate) fn new(queue: Arc<Queue>, most_bytes: usize) -> Result<Self> {
        let buffers = Self { queue, most_bytes, table: Mutex::default() };
        let placeholder = Entry { buffer: buffers.create(1)?, holders: 1, is_exported: false };
        lock(&buffers.table).entries.insert(PLACEHOLDER, placeholder);
        Ok(buffers)
    }

    /// The buffer that holds an address, and the offset in it.
    pub(crate) fn locate(&self, address: Address) -> (wgpu::Buffer, u64) {
        let table = lock(&self.table);
        let entry = table.entries.get(&number_of(address)).unwrap_or(&table.entries[&PLACEHOLDER]);
        (entry.buffer.clone(), offset_of(address).into())
    }

    /// The address of a buffer's first byte, which is valid until it is [released](Self::release).
    pub(crate) fn hold(&self, buffer: &wgpu::Buffer) -> Address {
        let Table { entries, numbers, last_number } = &mut *lock(&self.table);
        let number = *numbers.entry(buffer.clone()).or_insert_with(|| {
            while entries.contains_key(last_number) {
                *last_number = last_number.wrapping_add(1);
            }
            *last_number
        });
        entries
            .entry(number)
            .or_insert(Entry { buffer: buffer.clone(), holders: 0, is_exported: false })
            .holders += 1;
        Address::from(number) << 32
    }

    pub(crate) fn mark_exported(&self, address: Address) {
        if let Some(entry) = lock(&self.table).entries.get_mut(&number_of(address)) {
            entry.is_exported = true;
        }
    }

    pub(crate) fn is_exported(&self, address: Address) -> bool {
        lock(&self.table).entries.get(&number_of(address)).is_some_and(|entry| entry.is_exported)
    }

    /// Queued work keeps its own references, so the buffer lasts until that is done.
    pub(crate) fn release(&self, address: Address) {
        let Table { entries, numbers, .. } = &mut *lock(&self.table);
        let Some(entry) = entries.get_mut(&number_of(address)) else { return };
        entry.holders -= 1;
        if entry.holders == 0 {
            numbers.remove(&entry.buffer);
            entries.remove(&number_of(address));
        }
    }

    fn create(&self, bytes: usize) -> Result<wgpu::Buffer> {
        let for_upsweep = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        // The pool rounds a request up, possibly past the limit that the request itself has met.
        let size = bytes.next_multiple_of(16).min(self.most_bytes);
        self.queue
            .create_buffer(size, for_upsweep | BufferUsages::VERTEX | BufferUsages::INDEX)
            .map_err(|error| match error {
                Error::OutOfMemory { device, .. } => Error::OutOfMemory { device, bytes },
                error => error,
            })
    }
}

// SAFETY: each block is a buffer of its own, at least as long as any vector that it is lent to.
unsafe impl Allocator for Buffers {
    fn allocate_block(&self, bytes: usize) -> Result<Address> {
        Ok(self.hold(&self.create(bytes)?))
    }

    unsafe fn free_block(&self, address: Address, _: usize) {
        self.release(address);
    }

    fn await_frees(&self) -> Result<()> {
        self.queue.wait()
    }
}
