//! The first item of each run, from a reduction by key.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{BitOr, Constant, Discard, Equality};
use crate::backend::Backend;
use crate::error::Result;

/// Reduces a constant by key, and discards the totals.
///
/// # Safety
///
/// As for [`Backend::run_unique`].
pub unsafe fn unique<R: Reader>(
    backend: &impl Backend,
    input: R,
    equality: impl Equality<R::Output>,
    output: impl Writer<R::Output>,
    capacity: usize,
) -> Result<usize> {
    let (nothing, output) = (Constant::new(0u32, input.length()), (output, Discard::new()));
    // SAFETY: the caller's promises cover the reduction.
    unsafe { backend.run_reduce_by_key(input, nothing, equality, BitOr, output, capacity) }
}
