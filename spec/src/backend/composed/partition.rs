//! A partition, from two selections.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};

/// Selects twice.
///
/// # Safety
///
/// As for [`Backend::run_partition`].
pub unsafe fn partition<R: Reader>(
    backend: &impl Backend,
    input: R,
    keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
    output: (impl Writer<R::Output>, impl Writer<R::Output>),
    capacities: [usize; 2],
) -> Result<usize> {
    // One function serves both sides, so that they share their code.
    let side = |wanted: bool| func!(|item: R::Output| keep(item) == wanted);
    // SAFETY: the caller's promises cover each selection.
    unsafe {
        let rest = backend.run_select(input, side(false), output.1, capacities[1])?;
        let kept = backend.run_select(input, side(true), output.0, capacities[0])?;
        if kept + rest == input.length() {
            Ok(kept)
        } else {
            Err(crate::error::Error::Inconsistent)
        }
    }
}
