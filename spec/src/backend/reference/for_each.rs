//! `for_each` as a plain loop, which is also the default for every backend on the host.

use std::sync::Arc;

use crate::argument::Item;
use crate::argument::source::Reader;
use crate::error::{Error, Result};
use crate::function::{Body, Faults, Func};
use crate::memory::Memory;

/// # Safety
///
/// The input and the effect are checked for `memory`.
pub(in crate::backend) unsafe fn for_each<R: Reader, U: Item>(
    memory: &Arc<dyn Memory>,
    input: R,
    effect: Func<(R::Output,), U, impl Body<(R::Output,), U>>,
) -> Result<()> {
    if !memory.is_host() {
        return Err(Error::Unsupported { what: "for_each".into() });
    }
    let faults = &Faults::new();
    for index in 0..input.length() {
        // SAFETY: both are checked for a host memory, and the index is in range.
        unsafe { effect.body().call((&input.read(index, faults),), faults) };
    }
    faults.check()
}
