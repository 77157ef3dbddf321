//! A merge sort of positions. The standard library's sorts may panic on an invalid comparator.

use crate::slice::host_vec;
use crate::source::Reader;
use crate::{Faults, Result};

/// A copy of the items of a target.
///
/// # Safety
///
/// The reader has passed its check for a host memory.
pub(super) unsafe fn items<R: Reader>(reader: R) -> Result<Vec<R::Output>> {
    let mut items = host_vec(reader.length())?;
    // SAFETY: the caller checked the reader, and each index is in range.
    items.extend((0..reader.length()).map(|i| unsafe { reader.read(i, &Faults::new()) }));
    Ok(items)
}

/// The positions `0..len`, stably sorted. Whatever `less` says, each appears once.
pub(super) fn stable_order(len: usize, less: &dyn Fn(usize, usize) -> bool) -> Result<Vec<usize>> {
    sorted(0, len, less)
}

fn sorted(start: usize, end: usize, less: &dyn Fn(usize, usize) -> bool) -> Result<Vec<usize>> {
    let mut merged = host_vec(end - start)?;
    if end - start < 2 {
        merged.extend(start..end);
        return Ok(merged);
    }
    let middle = start.midpoint(end);
    let mut later = sorted(middle, end, less)?.into_iter().peekable();
    for earlier in sorted(start, middle, less)? {
        // A later position overtakes an earlier one only if it is strictly less.
        merged.extend(std::iter::from_fn(|| later.next_if(|&next| less(next, earlier))));
        merged.push(earlier);
    }
    merged.extend(later);
    Ok(merged)
}
