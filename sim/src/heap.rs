//! A device's allocations, live and lately freed.

use std::collections::VecDeque;
use std::fmt::Display;

use crate::check::{Region, Space};
use crate::finding::{Checked, Kind, RawFinding};

/// Freed allocations are quarantined, so that a use after free is detected. These are the limits on
/// their number and their bytes.
const QUARANTINE: (usize, usize) = (1024, 32 << 20);

#[derive(Default)]
pub(crate) struct Heap {
    /// The live regions, sorted by address.
    regions: Vec<Region>,
    /// The region that the last search found.
    recent: usize,
    freed: VecDeque<Region>,
    freed_bytes: usize,
}

impl Heap {
    pub(crate) fn allocate(&mut self, space: Space, bytes: usize) -> Option<&mut Region> {
        let region = Region::new(space, bytes)?;
        let at = self.regions.partition_point(|other| other.start < region.start);
        self.regions.insert(at, region);
        Some(&mut self.regions[at])
    }

    pub(crate) fn free(&mut self, start: usize) {
        let Ok(at) = self.regions.binary_search_by_key(&start, |region| region.start) else {
            return;
        };
        let mut region = self.regions.remove(at);
        region.states = Vec::new();
        while (self.freed.len() >= QUARANTINE.0 || self.freed_bytes > QUARANTINE.1)
            && let Some(oldest) = self.freed.pop_front()
        {
            self.freed_bytes -= oldest.len();
        }
        self.freed_bytes += region.len();
        self.freed.push_back(region);
    }

    /// The index of the region that holds all of a range, and the range's offset there.
    #[inline]
    pub(crate) fn search(&mut self, address: usize, bytes: usize) -> Option<(usize, usize)> {
        if let Some(offset) =
            self.regions.get(self.recent).and_then(|r| r.offset_of(address, bytes))
        {
            return Some((self.recent, offset));
        }
        self.recent = self.regions.partition_point(|r| r.start <= address).checked_sub(1)?;
        Some((self.recent, self.regions[self.recent].offset_of(address, bytes)?))
    }

    pub(crate) fn region(&mut self, index: usize) -> &mut Region {
        &mut self.regions[index]
    }

    /// The region that holds all of the range that `what` uses, and the range's offset there.
    pub(crate) fn find(
        &mut self,
        what: &str,
        address: usize,
        bytes: usize,
    ) -> Checked<(&mut Region, usize)> {
        match self.search(address, bytes) {
            Some((index, offset)) => Ok((&mut self.regions[index], offset)),
            None => Err(self.explain_miss(&what, address, bytes)),
        }
    }

    /// Explains why no region holds a range.
    #[cold]
    pub(crate) fn explain_miss(
        &self,
        what: &dyn Display,
        address: usize,
        bytes: usize,
    ) -> Box<RawFinding> {
        if let Some(region) = self.freed.iter().find(|region| region.is_near(address)) {
            let range = region.describe(address, bytes);
            return Kind::UseAfterFree.because(format!("{what} of {range}, which was freed"));
        }
        Kind::OutOfBounds.because(match self.regions.iter().find(|r| r.is_near(address)) {
            Some(region) => format!("{what} of {}", region.describe(address, bytes)),
            None => format!("{what} of {bytes} bytes at {address:#x}, far from any allocation"),
        })
    }

    /// The end of a launch orders all of its accesses before whatever follows.
    pub(crate) fn forget_accesses(&mut self) {
        self.regions.iter_mut().for_each(|region| region.history = Default::default());
    }
}
