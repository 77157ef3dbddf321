//! Offsets that have been checked.

use super::Backend;
use crate::argument::source::{Reader, checked};
use crate::argument::target::Overwrite;
use crate::argument::{Constant, Counting, Source};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;
use crate::memory::PackedVec;

/// Offsets that start at zero, never fall, and end at the length of their input.
#[derive(Clone, Copy, Debug)]
pub struct Segments<O> {
    offsets: O,
    items: usize,
    longest: usize,
}

impl<I: Index, O: Reader<Output = I>> Segments<O> {
    /// # Safety
    ///
    /// The offsets are checked, they divide `items` items, and no segment is longer than `longest`.
    pub(crate) unsafe fn new(offsets: O, items: usize, longest: usize) -> Self {
        Self { offsets, items, longest }
    }

    /// How many items there are in all.
    pub fn items(&self) -> usize {
        self.items
    }

    /// Where each segment starts, and then where the last ends.
    pub fn offsets(&self) -> O {
        self.offsets
    }

    /// How many segments there are.
    pub fn count(&self) -> usize {
        self.offsets.length().saturating_sub(1)
    }

    /// How many items the longest has.
    pub fn longest(&self) -> usize {
        self.longest
    }

    /// The head flags: one bit for each item, which is set if the item starts a segment. More bits
    /// follow those, and are to be ignored.
    pub fn heads(&self, backend: &impl Backend) -> Result<PackedVec> {
        let (offsets, items, count) = (self.offsets, self.items, self.count());
        // Colliding packed writes can tear, so empty segment `i` sets the spare bit `items + i`.
        let place = func!(|i: usize| if offsets[i] < offsets[i + 1] {
            offsets[i] as usize
        } else {
            items + i
        });
        let mut heads = PackedVec::zeros_in(backend.memory(), items + count, 2)?;
        let places = checked(Counting::new(0, count).map(place), backend.memory())?;
        let output = (&mut heads).places(backend.memory())?.writer;
        if count > 0 {
            // SAFETY: the places and the output are checked, and there is a bit for each segment.
            unsafe { backend.run_scatter(Constant::new(1, count), places, output, items + count)? };
        }
        Ok(heads)
    }
}
