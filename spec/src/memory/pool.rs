//! Keeps freed device memory for the next call, since asking the driver again is slow.
//!
//! All work on a device is in one queue, so a block can be handed out again the moment it is
//! freed: whatever uses it next is queued after whatever used it last.
//!
//! This file takes its `Mutex` from the parent module, so that a test can include it over loom's.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use upsweep_spec::port::{Address, Allocator, Error, Result};

use super::{Mutex, lock};

/// How much device memory a backend holds, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryUse {
    /// What vectors and running calls have asked for.
    pub in_use: usize,
    /// The most that `in_use` has been.
    pub peak: usize,
    /// What is free, and kept for later calls.
    pub pooled: usize,
}

/// The free blocks of one device. Every call on it must be given the same source.
pub struct Pool {
    /// The most bytes to keep, unless [`Pool::make_room_for`] asks for more. With none, each
    /// request is an allocation of exactly its size.
    limit: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The size of each block that is handed out.
    lent: FxHashMap<Address, usize>,
    /// Free blocks, by size and then by when they were freed.
    idle: BTreeMap<(usize, u64), Address>,
    frees: u64,
    /// What replaces the limit while it is greater.
    room: usize,
    usage: MemoryUse,
}

impl State {
    fn lend(&mut self, address: Address, size: usize, bytes: usize) -> Address {
        self.lent.insert(address, size);
        self.usage.in_use += bytes;
        self.usage.peak = self.usage.peak.max(self.usage.in_use);
        address
    }

    fn take_idle(&mut self, key: (usize, u64)) -> Option<(Address, usize)> {
        let address = self.idle.remove(&key)?;
        self.usage.pooled -= key.0;
        Some((address, key.0))
    }
}

impl Pool {
    /// A pool that keeps at most `limit` bytes.
    #[must_use]
    pub fn new(limit: usize) -> Self {
        Self { limit, state: Mutex::new(State::default()) }
    }

    /// Whether each request is an allocation of its own, of its exact size.
    pub fn is_off(&self) -> bool {
        self.limit == 0
    }

    /// A block of at least `bytes` bytes, from the pool or else from `source`.
    pub fn allocate(&self, source: &(impl Allocator + ?Sized), bytes: usize) -> Result<Address> {
        let size = self.block_size(bytes);
        {
            let mut state = lock(&self.state);
            let mut fitting =
                state.idle.range((size, 0)..=(size.saturating_add(size / 4), u64::MAX));
            if let Some((address, size)) =
                fitting.next().map(|(&key, _)| key).and_then(|key| state.take_idle(key))
            {
                return Ok(state.lend(address, size, bytes));
            }
        }
        let (address, size) = match source.allocate_block(size) {
            Err(Error::OutOfMemory { .. }) => {
                self.trim(source, 0);
                source.await_frees()?;
                (source.allocate_block(bytes)?, bytes)
            }
            outcome => (outcome?, size),
        };
        Ok(lock(&self.state).lend(address, size, bytes))
    }

    /// Takes back the block that `allocate` gave for `bytes` bytes.
    pub fn free(&self, source: &(impl Allocator + ?Sized), address: Address, bytes: usize) {
        let mut state = lock(&self.state);
        let Some(size) = state.lent.remove(&address) else { return };
        state.usage.in_use -= bytes;
        let limit = self.limit.max(state.room);
        if size > limit {
            drop(state);
            // SAFETY: the block came from `source` at this size, and is no longer lent.
            return unsafe { source.free_block(address, size) };
        }
        state.frees += 1;
        state.usage.pooled += size;
        let key = (size, state.frees);
        state.idle.insert(key, address);
        if state.usage.pooled > limit {
            drop(state);
            self.release(source, limit);
        }
    }

    /// Forgets the block that `allocate` gave for `bytes` bytes, since someone else will free it.
    pub fn disown(&self, address: Address, bytes: usize) {
        let mut state = lock(&self.state);
        if state.lent.remove(&address).is_some() {
            state.usage.in_use -= bytes;
        }
    }

    /// Lets the pool keep blocks that were asked for with this many bytes in all, until it is
    /// trimmed.
    pub fn make_room_for(&self, bytes: usize) {
        // A short call has room already, and need not take the lock.
        if bytes > self.limit / 2 {
            // A block can be up to a quarter larger than its request, and its rounding.
            let room = &mut lock(&self.state).room;
            *room = (bytes + bytes / 3).max(*room);
        }
    }

    /// Leaves at most `keep` bytes pooled, and goes back to the usual limit.
    pub fn trim(&self, source: &(impl Allocator + ?Sized), keep: usize) {
        lock(&self.state).room = 0;
        self.release(source, keep);
    }

    /// Gives the longest-idle blocks back to `source` until at most `keep` bytes are pooled.
    fn release(&self, source: &(impl Allocator + ?Sized), keep: usize) {
        // The lock is held throughout, so a thread that finds the pool empty finds the memory free.
        let mut state = lock(&self.state);
        let mut by_age: Vec<_> = state.idle.keys().copied().collect();
        by_age.sort_unstable_by_key(|&(_, freed)| freed);
        for key in by_age {
            if state.usage.pooled > keep
                && let Some((address, size)) = state.take_idle(key)
            {
                // SAFETY: the block came from `source` at this size, and nothing else has it.
                unsafe { source.free_block(address, size) };
            }
        }
    }

    /// What it has handed out, and what it keeps.
    pub fn usage(&self) -> MemoryUse {
        lock(&self.state).usage
    }

    /// Starts [`MemoryUse::peak`] again from what is in use now.
    pub fn reset_peak(&self) {
        let usage = &mut lock(&self.state).usage;
        usage.peak = usage.in_use;
    }

    /// Rounds up by at most a 64th, so that a slowly growing request can reuse its block.
    fn block_size(&self, bytes: usize) -> usize {
        let step = (1 << (bytes | 1).ilog2().saturating_sub(6)).max(512);
        bytes.checked_next_multiple_of(step).filter(|&size| size <= self.limit).unwrap_or(bytes)
    }
}
