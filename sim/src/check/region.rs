//! An allocation, or a block's shared memory, with its shadow.

use std::alloc::{Layout, alloc, dealloc};
use std::ptr::NonNull;
use std::{fmt, slice};

use upsweep_spec::port::ALIGNMENT;

use super::history::History;

/// The value of bytes that have not been written. It makes a large integer, and an index that is
/// far out of range.
pub(crate) const POISON: u8 = 0xa5;

/// The unused bytes on each side of a region, so that a small overrun lands in no other region.
const REDZONE: usize = 16 * ALIGNMENT;

/// Where a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Mapped,
    Shared,
}

/// What one byte holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum State {
    Uninitialised = 0,
    Initialised = 1,
    /// It is the target of an asynchronous copy.
    InFlight = 2,
}

pub(crate) struct Region {
    pub space: Space,
    pub start: usize,
    /// One for each byte.
    pub states: Vec<State>,
    pub history: History,
    block: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns the bytes that `block` points to.
unsafe impl Send for Region {}

impl Region {
    /// Poisoned bytes, if the host has room for them.
    pub(crate) fn new(space: Space, bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.checked_add(2 * REDZONE)?, ALIGNMENT).ok()?;
        let mut states = Vec::new();
        states.try_reserve_exact(bytes).ok()?;
        // SAFETY: the redzones keep the layout from being empty.
        let block = NonNull::new(unsafe { alloc(layout) })?;
        // SAFETY: the bytes between the redzones are inside the new block.
        unsafe { block.add(REDZONE).write_bytes(POISON, bytes) };
        states.resize(bytes, State::Uninitialised);
        let start = block.as_ptr().expose_provenance() + REDZONE;
        Some(Self { space, start, states, history: History::default(), block, layout })
    }

    pub(crate) fn len(&self) -> usize {
        self.layout.size() - 2 * REDZONE
    }

    /// The offset of a range, if all of it is inside.
    #[inline]
    pub(crate) fn offset_of(&self, address: usize, bytes: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.start);
        (bytes <= self.len().checked_sub(offset)?).then_some(offset)
    }

    /// Whether `address` is inside or in a redzone.
    pub(crate) fn is_near(&self, address: usize) -> bool {
        address.wrapping_sub(self.start - REDZONE) < self.layout.size()
    }

    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: `new` initialised them, and no kernel runs while Rust holds the region.
        unsafe { slice::from_raw_parts_mut(self.block.as_ptr().add(REDZONE), self.len()) }
    }

    /// Makes the bytes uninitialised again. The history is kept.
    pub(crate) fn poison(&mut self) {
        self.bytes().fill(POISON);
        self.states.fill(State::Uninitialised);
    }

    /// Whether a range still holds poison. g++ does not instrument some writes, and this detects
    /// them.
    pub(crate) fn is_poisoned(&mut self, offset: usize, bytes: usize) -> bool {
        self.bytes()[offset..][..bytes].iter().all(|&byte| byte == POISON)
    }

    /// Where the first run of bytes that nothing wrote starts, within a range.
    pub(crate) fn first_unwritten(&mut self, mut offset: usize, bytes: usize) -> Option<usize> {
        let end = offset + bytes;
        while let Some(run) = self.states[offset..end].chunk_by(State::eq).next() {
            let (state, len) = (run[0], run.len());
            if state == State::Uninitialised && self.is_poisoned(offset, len) {
                return Some(offset);
            }
            offset += len;
        }
        None
    }

    /// Describes a range in or near the region, for a message.
    pub(crate) fn describe(&self, address: usize, bytes: usize) -> impl fmt::Display + use<> {
        let (offset, len) = (address.wrapping_sub(self.start).cast_signed(), self.len());
        let space = match self.space {
            Space::Global => "an allocation",
            Space::Mapped => "mapped memory",
            Space::Shared => "shared memory",
        };
        format!("{bytes} bytes at offset {offset} in {space} of {len} bytes")
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `new` allocated the block with this layout.
        unsafe { dealloc(self.block.as_ptr(), self.layout) };
    }
}
