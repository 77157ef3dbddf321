//! The latest accesses to each byte of a region, which a new access may race with.

use std::fmt;

use super::order::Viewpoint;

const PAGE: usize = 1024;
/// No access is wider than 16 bytes, unless it is a copy.
const WIDEST_CELL: u32 = 4;

/// The sorts of access. Each number is that of the sort's first plane in a [`Page`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Write = 0,
    Read = 1,
    AtomicWrite = 3,
    AtomicRead = 5,
}

impl Access {
    const OF_PLANE: [Self; 7] = {
        use Access::{AtomicRead, AtomicWrite, Read, Write};
        [Write, Read, Read, AtomicWrite, AtomicWrite, AtomicRead, AtomicRead]
    };

    /// The planes whose accesses must be ordered before this one, as bits.
    fn conflicts(self) -> u8 {
        match self {
            Self::Write => 0b111_1111,
            Self::Read => 0b001_1001,
            Self::AtomicWrite => 0b000_0111,
            Self::AtomicRead => 0b000_0001,
        }
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Write => "a write",
            Self::Read => "a read",
            Self::AtomicWrite => "an atomic write",
            Self::AtomicRead => "an atomic read",
        })
    }
}

/// When, by which thread and from where an access was made. Epoch 0 is before the launch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp {
    pub epoch: u32,
    thread_and_call: u32,
}

impl Stamp {
    const THREAD_BITS: u32 = 10;

    /// A call beyond the first 4 MiB of a kernel's code is kept as 0, which has no line.
    #[inline]
    pub(crate) fn new(epoch: u32, thread: u32, call: usize) -> Self {
        let call = if call >> (32 - Self::THREAD_BITS) == 0 { call as u32 } else { 0 };
        Self { epoch, thread_and_call: call << Self::THREAD_BITS | thread }
    }

    pub(crate) fn thread(self) -> u32 {
        self.thread_and_call & ((1 << Self::THREAD_BITS) - 1)
    }

    pub(crate) fn call(self) -> usize {
        (self.thread_and_call >> Self::THREAD_BITS) as usize
    }
}

/// An earlier access that nothing orders before the present one.
pub(crate) type Conflict = (Access, Stamp);

/// Pages and their planes are made when first touched, so a large buffer costs only what is used.
#[derive(Default)]
pub(crate) struct History {
    pages: Vec<Option<Box<Page>>>,
}

/// A plane has a stamp for each cell. Plain writes are ordered among themselves and need one
/// plane. The other sorts may overlap in time, and keep two accesses that are far apart.
struct Page {
    /// Cells are `1 << shift` bytes: as wide as the narrowest access so far.
    shift: u32,
    /// The epoch before which nothing mattered at the last access.
    settled: u32,
    /// The planes that have a stamp from that epoch on, as bits.
    recent: u8,
    planes: [Box<[Stamp]>; 7],
}

impl History {
    #[inline(always)]
    pub(crate) fn record(
        &mut self,
        offset: usize,
        bytes: usize,
        access: Access,
        view: &Viewpoint,
    ) -> Result<(), Conflict> {
        if offset % PAGE + bytes > PAGE {
            return self.record_pages(offset, bytes, access, view);
        }
        self.page(offset / PAGE).record(offset % PAGE, bytes, access, view)
    }

    #[inline(never)]
    fn record_pages(
        &mut self,
        mut offset: usize,
        bytes: usize,
        access: Access,
        view: &Viewpoint,
    ) -> Result<(), Conflict> {
        let end = offset + bytes;
        while offset < end {
            let (page, start) = (offset / PAGE, offset % PAGE);
            let bytes = (end - offset).min(PAGE - start);
            self.page(page).record(start, bytes, access, view)?;
            offset += bytes;
        }
        Ok(())
    }

    #[inline(always)]
    fn page(&mut self, page: usize) -> &mut Page {
        if self.pages.len() <= page {
            self.pages.resize_with(page + 1, || None);
        }
        self.pages[page].get_or_insert_with(Page::new)
    }
}

impl Page {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { shift: WIDEST_CELL, settled: 0, recent: 0, planes: Default::default() })
    }

    #[inline(always)]
    fn record(
        &mut self,
        start: usize,
        bytes: usize,
        access: Access,
        view: &Viewpoint,
    ) -> Result<(), Conflict> {
        let shift = (start | bytes).trailing_zeros();
        if shift < self.shift {
            self.split(shift);
        }
        if self.settled != view.settled {
            (self.settled, self.recent) = (view.settled, 0);
        }
        let cells = start >> self.shift..(start + bytes) >> self.shift;
        let mut planes = access.conflicts() & self.recent;
        while planes != 0 {
            let plane = planes.trailing_zeros() as usize;
            if let Some(&earlier) =
                self.planes[plane][cells.clone()].iter().find(|&&it| !view.follows(it))
            {
                return Err((Access::OF_PLANE[plane], earlier));
            }
            planes &= planes - 1;
        }

        let own = access as usize;
        self.open(own);
        for cell in cells {
            let first = &mut self.planes[own][cell];
            if access == Access::Write || view.follows(*first) {
                *first = view.stamp;
            } else {
                let first = *first;
                self.keep_second(own + 1, cell, first, view);
            }
        }
        Ok(())
    }

    /// Of two accesses, the one farther from the first is the less likely to be ordered with it.
    fn keep_second(&mut self, plane: usize, cell: usize, first: Stamp, view: &Viewpoint) {
        self.open(plane);
        let second = &mut self.planes[plane][cell];
        if view.follows(*second) || view.distance(first, view.stamp) > view.distance(first, *second)
        {
            *second = view.stamp;
        }
    }

    #[inline]
    fn open(&mut self, plane: usize) {
        if self.planes[plane].is_empty() {
            self.add_plane(plane);
        }
        self.recent |= 1 << plane;
    }

    #[cold]
    fn add_plane(&mut self, plane: usize) {
        self.planes[plane] = vec![Stamp::default(); PAGE >> self.shift].into();
    }

    #[cold]
    fn split(&mut self, shift: u32) {
        let steps = self.shift - shift;
        for plane in &mut self.planes {
            *plane = (0..plane.len() << steps).map(|cell| plane[cell >> steps]).collect();
        }
        self.shift = shift;
    }
}
