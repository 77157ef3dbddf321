//! Item `i` to place `i`.

use upsweep_spec::Result;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::chunks::Chunks;
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(input: R, output: impl Writer<R::Output>) -> Result<()> {
    watching(|faults| {
        Chunks::of::<R::Output>(input.length()).for_each(&|range| {
            for i in range {
                // SAFETY: the index is in range, and in this chunk alone.
                unsafe { output.write(i, &input.read(i, faults), faults) };
            }
        });
        Ok(())
    })
}
