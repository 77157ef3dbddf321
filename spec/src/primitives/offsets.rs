//! The check that offsets divide an input into segments.

use super::{CopyOps, ReduceOps};
use crate::argument::source::{Reader, checked};
use crate::argument::{Counting, Max, Min, Source};
use crate::backend::{Backend, Segments};
use crate::error::{Error, Result};
use crate::function::macros::func;
use crate::item::Index;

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
    let fault_and_length = func!(|i: usize| {
        let offset = offsets[i] as usize;
        let before = if i == 0 { 0 } else { offsets[i - 1] as usize };
        let least = if i + 1 == offsets.len() { items } else { before };
        let most = if i == 0 { 0 } else { items };
        (if least <= offset && offset <= most { usize::MAX } else { i }, offset - before)
    });
    let each = Counting::new(0, offsets.length()).map(fault_and_length);
    match backend.reduce(each, (usize::MAX, 0), (Min, Max))? {
        // SAFETY: no offset is wrong.
        (usize::MAX, longest) => Ok(unsafe { Segments::new(offsets, items, longest) }),
        (index, _) => {
            let offset = backend.collect(offsets.slice(index..=index))?.get(0)?.position();
            Err(Error::BadOffset { index, offset, len: items })
        }
    }
}
