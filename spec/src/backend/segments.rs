//! Offsets that have been checked.

use super::Backend;
use crate::argument::source::{Reader, checked};
use crate::argument::target::Overwrite;
use crate::argument::{Constant, Counting, Source};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;
use crate::memory::PackedVec;

/// What the check of some offsets has found of the lengths of their segments.
#[derive(Clone, Copy, Debug)]
pub struct SegmentLengths {
    pub(crate) items: usize,
    pub(crate) longest: usize,
    /// How many items are in segments that are longer than [`Self::LONG`].
    pub(crate) items_in_long: usize,
}

impl SegmentLengths {
    pub(crate) const LONG: usize = 1024;

    /// The worst case, for offsets that the host has not seen.
    pub(crate) fn unknown(items: usize) -> Self {
        Self::at_most(items, items)
    }

    /// The worst case for `items` items, in segments of which none is longer than `longest`.
    ///
    /// ```
    /// let lengths = upsweep_spec::port::SegmentLengths::at_most(9000, 2000);
    /// assert_eq!([lengths.items_in_longer(1999), lengths.items_in_longer(2000)], [9000, 0]);
    /// ```
    #[must_use]
    pub fn at_most(items: usize, longest: usize) -> Self {
        Self { items, longest, items_in_long: items }
    }

    /// At least as many items as the longest segment has.
    #[must_use]
    pub fn longest(&self) -> usize {
        self.longest
    }

    /// At least as many items as are in segments longer than `len`.
    #[must_use]
    pub fn items_in_longer(&self, len: usize) -> usize {
        match len {
            _ if self.longest <= len => 0,
            Self::LONG.. => self.items_in_long,
            _ => self.items,
        }
    }
}

/// Offsets that start at zero, never fall, and end at the length of their input.
#[derive(Clone, Copy, Debug)]
pub struct Segments<O> {
    offsets: O,
    lengths: SegmentLengths,
}

impl<I: Index, O: Reader<Output = I>> Segments<O> {
    /// # Safety
    ///
    /// The offsets are checked, they divide the items, and `lengths` is true of them.
    pub(crate) unsafe fn new(offsets: O, lengths: SegmentLengths) -> Self {
        Self { offsets, lengths }
    }

    /// How many items there are in all.
    pub fn items(&self) -> usize {
        self.lengths.items
    }

    /// Where each segment starts, and then where the last ends.
    pub fn offsets(&self) -> O {
        self.offsets
    }

    /// How many segments there are.
    pub fn count(&self) -> usize {
        self.offsets.length().saturating_sub(1)
    }

    /// At least as many items as the longest has.
    pub fn longest(&self) -> usize {
        self.lengths.longest
    }

    /// What is known of the lengths, with no type of the offsets.
    pub fn lengths(&self) -> SegmentLengths {
        self.lengths
    }

    /// The head flags: one bit for each item, which is set if the item starts a segment. More bits
    /// follow those, and are to be ignored.
    pub fn heads(&self, backend: &impl Backend) -> Result<PackedVec> {
        let (offsets, items, count) = (self.offsets, self.items(), self.count());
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
