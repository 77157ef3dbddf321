//! The checks of offsets: those of segments, and those of strings.

use super::{CopyOps, ReduceOps};
use crate::argument::source::{Reader, checked};
use crate::argument::{Add, Counting, Max, Min, Source};
use crate::backend::{Backend, SegmentLengths, Segments};
use crate::error::{Error, Result};
use crate::function::macros::func;
use crate::item::Index;
use crate::memory::Slice;

/// Refuses offsets that do not divide this many items.
pub(super) fn checked_segments<I: Index, O: Reader<Output = I>>(
    backend: &impl Backend,
    offsets: impl Source<Item = I, Reader = O>,
    items: usize,
) -> Result<Segments<O>> {
    let offsets = checked(offsets, backend.memory())?;
    if offsets.is_empty() && items > 0 {
        return Err(Error::NoOffsets { len: items });
    }
    let long = SegmentLengths::LONG;
    let fault_and_length = func!(|i: usize| {
        let offset = offsets[i] as usize;
        let before = if i == 0 { 0 } else { offsets[i - 1] as usize };
        let least = if i + 1 == offsets.len() { items } else { before };
        let most = if i == 0 { 0 } else { items };
        let fault = if least <= offset && offset <= most { usize::MAX } else { i };
        let len = offset - before;
        (fault, len, if len > long { len } else { 0 })
    });
    let each = Counting::new(0, offsets.length()).map(fault_and_length);
    match backend.reduce(each, (usize::MAX, 0, 0), (Min, Max, Add))? {
        (usize::MAX, longest, items_in_long) => {
            let lengths = SegmentLengths { items, longest, items_in_long };
            // SAFETY: no offset is wrong.
            Ok(unsafe { Segments::new(offsets, lengths) })
        }
        (index, ..) => {
            let offset = backend.collect(offsets.slice(index..=index))?.get(0)?.position();
            Err(Error::BadOffset { index, offset, len: items })
        }
    }
}

/// Refuses offsets that fall, or that pass the end of `len` bytes.
pub(super) fn check_string_offsets<I: Index>(
    backend: &impl Backend,
    offsets: Slice<'_, I>,
    len: usize,
) -> Result<()> {
    let offsets = checked(offsets, backend.memory())?;
    let fault = func!(|i: usize| {
        let offset = offsets[i] as usize;
        let least = if i == 0 { 0 } else { offsets[i - 1] as usize };
        if least <= offset && offset <= len { usize::MAX } else { i }
    });
    match backend.reduce(Counting::new(0, offsets.len()).map(fault), usize::MAX, Min)? {
        usize::MAX => Ok(()),
        index => {
            let least = if index == 0 { 0 } else { offsets.get(index - 1)?.position() };
            let offset = offsets.get(index)?.position();
            Err(Error::BadStringOffset { index, offset, least, len })
        }
    }
}
