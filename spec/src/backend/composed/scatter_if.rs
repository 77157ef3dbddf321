//! Scatters that skip some items, from a selection.

use crate::argument::sink::Writer;
use crate::argument::source::{Reader, Zip};
use crate::argument::target::Slots;
use crate::argument::{Discard, Item, Operator, Source};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;

/// Selects the items that are kept, with their indices, and scatters those.
///
/// # Safety
///
/// As for [`Backend::run_scatter_if`].
pub unsafe fn scatter_if<R: Reader>(
    backend: &impl Backend,
    input: R,
    indices: impl Reader<Output: Index>,
    keep: impl Reader<Output = bool>,
    output: impl Writer<R::Output>,
    len: usize,
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and the scratch is the backend's.
    unsafe {
        let kept = kept_entries(backend, input, indices, keep)?;
        let Zip((items, indices)) = kept.reader();
        if kept.len() == 0 { Ok(()) } else { backend.run_scatter(items, indices, output, len) }
    }
}

/// Selects the items that are kept, with their indices, and combines those into the target.
///
/// # Safety
///
/// As for [`Backend::run_scatter_reduce_if`].
pub unsafe fn scatter_reduce_if<T: Item>(
    backend: &impl Backend,
    input: impl Reader<Output = T>,
    indices: impl Reader<Output: Index>,
    keep: impl Reader<Output = bool>,
    operator: impl Operator<T>,
    target: Slots<impl Reader<Output = T>, impl Writer<T>>,
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and the scratch is the backend's.
    unsafe {
        let kept = kept_entries(backend, input, indices, keep)?;
        let Zip((items, indices)) = kept.reader();
        if kept.len() == 0 {
            return Ok(());
        }
        backend.run_scatter_reduce(items, indices, operator, target)
    }
}

/// Each item whose flag is set, and its index.
///
/// # Safety
///
/// The three are checked, and have one length, which is not zero.
pub(crate) unsafe fn kept_entries<T: Item, I: Index>(
    backend: &impl Backend,
    input: impl Reader<Output = T>,
    indices: impl Reader<Output = I>,
    keep: impl Reader<Output = bool>,
) -> Result<Scratch<(T, I)>> {
    let flagged = input.zip(indices).zip(keep);
    let is_kept = func!(|entry: ((T, I), bool)| entry.1);
    // SAFETY: the caller's promises cover the selection, which writes as many as it counts.
    unsafe {
        Scratch::counted(backend, input.length(), |output, capacity| {
            backend.run_select(flagged, is_kept, (output, Discard::new()), capacity)
        })
    }
}
