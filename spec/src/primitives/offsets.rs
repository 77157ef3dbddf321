//! The checks of offsets: those of segments, and those of strings.

use std::sync::Arc;

use super::{CopyOps, ReduceOps};
use crate::argument::source::{Reader, checked};
use crate::argument::{Add, Counting, Max, Min, Operator, Source};
use crate::backend::{Backend, SegmentLengths, Segments};
use crate::error::{Error, Result};
use crate::function::Faults;
use crate::function::macros::func;
use crate::item::Index;
use crate::memory::{Memory, Slice};

/// Refuses offsets that do not divide this many items.
pub(crate) fn checked_segments<I: Index, O: Reader<Output = I>>(
    backend: &impl Backend,
    offsets: impl Source<Item = I, Reader = O>,
    items: usize,
) -> Result<Segments<O>> {
    let offsets = checked_offsets(offsets, items, backend.memory())?;
    let (lengths, is_suspect) = survey::<I, I::Widened>(backend, offsets, items)?;
    if is_suspect {
        let index = backend.reduce(bad_offsets(offsets, items), usize::MAX, Min)?;
        if index != usize::MAX {
            let offset = backend.collect(offsets.slice(index..=index))?.get(0)?.position();
            return Err(bad_offset::<I>(index, offset, items));
        }
    }
    // SAFETY: no offset is wrong.
    Ok(unsafe { Segments::new(offsets, lengths) })
}

/// Whether the offsets are few and computed, as those of rows of one width are. The host then
/// checks them in less time than a launch would take. Kernels trust what has passed the check, so
/// the device must be sure to compute the same offsets.
pub(crate) fn are_checked_on_host(offsets: impl Reader) -> bool {
    const MOST: usize = 257;
    offsets.length() <= MOST && offsets.plan().is_same_on_host()
}

/// What the lengths of the segments are if the offsets are right, and whether they may be wrong.
///
/// It works in the width of the offsets, and so is much quicker than a search for a wrong one.
/// Segments that stay within the items and add up to them all must start at zero.
fn survey<I: Index, W: Index>(
    backend: &impl Backend,
    offsets: impl Reader<Output = I>,
    items: usize,
) -> Result<(SegmentLengths, bool)> {
    let Some(segments) = offsets.length().checked_sub(1).filter(|&segments| segments > 0) else {
        return Ok((SegmentLengths::unknown(items), true));
    };
    let (long, zero, wrong) = (SegmentLengths::LONG, W::from_u64(0), W::from_u64(u64::MAX));
    let measure = func!(|(start, end): (I, I)| {
        let is_right = start as u64 <= end as u64 && end as u64 <= items as u64;
        let len = end as W - start as W;
        (if is_right { len } else { wrong }, if len as usize > long { len } else { zero }, len)
    });
    let measures = offsets.slice(..segments).zip(offsets.slice(1..)).map(measure);
    let (mut sums, operator) = ((zero, zero, zero), (Max, Add, Add));
    if are_checked_on_host(offsets) {
        let faults = Faults::new();
        for segment in 0..segments {
            // SAFETY: such offsets read no memory, and the operator has nothing to check.
            sums = unsafe { operator.apply(&sums, &measures.read(segment, &faults), &faults) };
        }
        faults.check()?;
    } else {
        sums = backend.reduce(measures, sums, operator)?;
    }
    let [longest, items_in_long, total] = <[W; 3]>::from(sums).map(|sum| sum.position() as usize);
    let is_suspect = longest == wrong.position() as usize || total != items;
    Ok((SegmentLengths { items, longest, items_in_long }, is_suspect))
}

/// Makes the checks of offsets that need none of their values.
pub(crate) fn checked_offsets<S: Source>(
    offsets: S,
    items: usize,
    memory: &Arc<dyn Memory>,
) -> Result<S::Reader> {
    let offsets = checked(offsets, memory)?;
    if offsets.is_empty() && items > 0 {
        return Err(Error::NoOffsets { len: items });
    }
    Ok(offsets)
}

/// For each offset of some segments, its position if it is wrong, and otherwise `usize::MAX`.
pub(crate) fn bad_offsets<I: Index>(
    offsets: impl Reader<Output = I>,
    items: usize,
) -> impl Reader<Output = usize> {
    let fault = func!(|i: usize| {
        let offset = offsets[i] as usize;
        let before = if i == 0 { 0 } else { offsets[i - 1] as usize };
        let least = if i + 1 == offsets.len() { items } else { before };
        let most = if i == 0 { 0 } else { items };
        if least <= offset && offset <= most { usize::MAX } else { i }
    });
    Counting::new(0, offsets.length()).map(fault)
}

/// A way to check the offsets of each column of strings among some keys.
pub trait StringCheck {
    /// Refuses offsets that fall, or that pass the end of `len` bytes.
    fn check_strings<I: Index>(&self, offsets: Slice<'_, I>, len: usize) -> Result<()>;
}

impl<B: Backend> StringCheck for B {
    fn check_strings<I: Index>(&self, offsets: Slice<'_, I>, len: usize) -> Result<()> {
        let offsets = checked(offsets, self.memory())?;
        match self.reduce(bad_string_offsets(offsets, len), usize::MAX, Min)? {
            usize::MAX => Ok(()),
            index => {
                let least = if index == 0 { 0 } else { offsets.get(index - 1)?.position() };
                let offset = offsets.get(index)?.position();
                Err(bad_string_offset::<I>(index, offset, least, len))
            }
        }
    }
}

/// For each offset of some strings, its position if it is wrong, and otherwise `usize::MAX`.
pub(crate) fn bad_string_offsets<I: Index>(
    offsets: Slice<'_, I>,
    len: usize,
) -> impl Reader<Output = usize> {
    let fault = func!(|i: usize| {
        let offset = offsets[i] as usize;
        let least = if i == 0 { 0 } else { offsets[i - 1] as usize };
        if least <= offset && offset <= len { usize::MAX } else { i }
    });
    Counting::new(0, offsets.len()).map(fault)
}

/// The error of the offset of some segments that is at `index`, and has this position.
pub(crate) fn bad_offset<I: Index>(index: usize, offset: u64, len: usize) -> Error {
    negative_offset::<I>(index, offset).unwrap_or(Error::BadOffset { index, offset, len })
}

/// The same for some strings, where the offset before it is `least`.
pub(crate) fn bad_string_offset<I: Index>(
    index: usize,
    offset: u64,
    least: u64,
    len: usize,
) -> Error {
    negative_offset::<I>(index, offset).unwrap_or(Error::BadStringOffset {
        index,
        offset,
        least,
        len,
    })
}

fn negative_offset<I: Index>(index: usize, position: u64) -> Option<Error> {
    I::negative(position).map(|offset| Error::NegativeOffset { index, offset })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_checks_no_offsets_that_a_device_could_round_differently() {
        let (rows, width) = (Counting::new(0usize, 4), 3usize);
        assert!(are_checked_on_host(rows.map(func!(|row: usize| row * width))));

        let power = func!(|row: usize| (row as f32).exp2() as usize - 1);
        let nested = func!(|row: usize| {
            let mut offset = 0;
            for _ in 0..row {
                if row > 1 {
                    offset += power(row);
                }
            }
            offset
        });
        assert!(!are_checked_on_host(rows.map(power)));
        assert!(!are_checked_on_host(rows.map(nested)));
        assert!(!are_checked_on_host(rows.map(power).map(func!(|row: usize| row * width))));
    }
}
