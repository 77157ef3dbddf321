//! Packing, from a copy that overwrites one symbol at a time.

use crate::argument::packed::PackedWriter;
use crate::argument::source::Reader;
use crate::backend::Backend;
use crate::error::Result;
use crate::function::plan::Symbols;
use crate::memory::packed::padded_bytes;

/// Zeroes the output, and then writes each symbol.
///
/// # Safety
///
/// As for [`Backend::run_pack`].
pub unsafe fn pack(
    backend: &impl Backend,
    input: impl Reader<Output = u32>,
    output: Symbols,
) -> Result<()> {
    // SAFETY: the output has that many bytes, and zeroed it is a valid packed vector.
    unsafe {
        backend.memory().zero(output.address, padded_bytes(input.length(), output.bits))?;
        backend.run_copy(input, PackedWriter(output))
    }
}
