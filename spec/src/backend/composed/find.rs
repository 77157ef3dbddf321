//! The first flag that is set, from reductions.

use crate::argument::source::Reader;
use crate::argument::{Min, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;

/// The flags of the first reduction.
const FIRST_WINDOW: usize = 1 << 12;

/// Reduces one window of the flags after another. Each ends four times as far in as the last, so
/// the work is in proportion to the position.
///
/// # Safety
///
/// As for [`Backend::run_find`].
pub unsafe fn find(
    backend: &impl Backend,
    flags: impl Reader<Output = bool>,
) -> Result<Option<usize>> {
    // SAFETY: the caller's promises are the same.
    unsafe { find_from_window(backend, flags, FIRST_WINDOW) }
}

/// As [`find`], with a first window of this many flags. A device should read about as many as it
/// can in the time that a reduction takes to come back.
///
/// # Safety
///
/// As for [`Backend::run_find`].
pub unsafe fn find_from_window(
    backend: &impl Backend,
    flags: impl Reader<Output = bool>,
    first_window: usize,
) -> Result<Option<usize>> {
    let (positions, mut start) = (set_positions(flags), 0);
    while start < flags.length() {
        let end = (4 * start).max(first_window).max(1).min(flags.length());
        // SAFETY: the flags are checked, and the window lies within them and is not empty.
        match unsafe { backend.run_reduce(positions.slice(start..end), usize::MAX, Min)? } {
            usize::MAX => start = end,
            position => return Ok(Some(position)),
        }
    }
    Ok(None)
}

/// The position of each flag that is set, and `usize::MAX` for any other.
pub(crate) fn set_positions(flags: impl Reader<Output = bool>) -> impl Reader<Output = usize> {
    flags.enumerate().map(func!(|(at, is_set): (usize, bool)| if is_set { at } else { usize::MAX }))
}
