//! The positions of some items, from a selection.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Counting, Discard, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};

/// Selects items with their positions, and discards the items.
///
/// # Safety
///
/// As for [`Backend::run_positions`].
pub unsafe fn positions<R: Reader>(
    backend: &impl Backend,
    input: R,
    keep: Func<(R::Output, usize), bool, impl Body<(R::Output, usize), bool>>,
    output: impl Writer<usize>,
    capacity: usize,
) -> Result<usize> {
    let numbered = input.zip(Counting::new(0usize, input.length()));
    let keep = func!(|pair: (R::Output, usize)| keep(pair.0, pair.1));
    // SAFETY: the caller's promises cover the selection.
    unsafe { backend.run_select(numbered, keep, (Discard::new(), output), capacity) }
}
