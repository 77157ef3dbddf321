//! The range that a slice covers.

use std::ops::{Bound, RangeBounds};

use crate::error::{Error, Result};

/// A range taken from something of known length. One that does not fit is empty, and keeps its
/// error for the call that uses it, so that slicing need neither panic nor return a `Result`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) start: usize,
    pub(crate) len: usize,
    misfit: Option<(Bound<usize>, Bound<usize>, usize)>,
}

impl Extent {
    #[inline]
    pub(crate) fn whole(len: usize) -> Self {
        Self { start: 0, len, misfit: None }
    }

    #[inline]
    pub(crate) fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let (from, to) = (range.start_bound().cloned(), range.end_bound().cloned());
        let (start, end) = ends(from, to, self.len);
        if self.misfit.is_some() || start > end || end > self.len as u128 {
            return Self { len: 0, misfit: self.misfit.or(Some((from, to, self.len))), ..self };
        }
        Self { start: self.start + start as usize, len: (end - start) as usize, misfit: None }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        let Some((from, to, len)) = self.misfit else { return Ok(()) };
        let (start, end) = ends(from, to, len);
        Err(Error::BadRange { start, end, len })
    }
}

#[inline]
fn ends(from: Bound<usize>, to: Bound<usize>, len: usize) -> (u128, u128) {
    let start = match from {
        Bound::Included(start) => start as u128,
        Bound::Excluded(before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match to {
        Bound::Included(last) => last as u128 + 1,
        Bound::Excluded(end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    (start, end)
}
