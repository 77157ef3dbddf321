//! Shadow memory for race detection: the latest accesses to each byte of a region, which a new
//! access is checked against.
//!
//! A region is divided into pages, and a page into cells. For each cell, a page keeps seven stamps,
//! in seven arrays called planes: one for the last plain write, and two for each other kind of
//! access.

use std::fmt;

use super::order::Viewpoint;
use super::stamp::Stamp;

const PAGE: usize = 1024;
/// The base-2 logarithm of the widest cell. Only a copy accesses more than 16 bytes at once.
const WIDEST_CELL: u32 = 4;

/// The kinds of access. Each discriminant is the index of that kind's first plane in a [`Page`].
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

    /// A bit mask of the planes whose accesses must happen before an access of this kind.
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

/// An earlier access that nothing orders before the present one.
pub(crate) type Conflict = (Access, Stamp);

/// Pages and their planes are made when first touched, so a large buffer costs only what is used.
#[derive(Default)]
pub(crate) struct History {
    pages: Vec<Option<Box<Page>>>,
}

/// The shadow of [`PAGE`] bytes. Plain writes must be ordered among themselves, so the last one is
/// enough. Accesses of the other kinds may be concurrent, so two are kept, from threads as far
/// apart as possible.
struct Page {
    /// Cells are `1 << shift` bytes: as wide as the narrowest access so far.
    shift: u32,
    /// The value of [`Viewpoint::settled`] at the last access.
    settled: u32,
    /// A bit mask of the planes that have a stamp from that epoch on. The others need no check.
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

    /// Keeps whichever of the second stamp and the present access is farther from `first`, since
    /// that one is less likely to be ordered by the same barrier.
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
