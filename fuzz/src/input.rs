//! Reading structured inputs from a fuzzer's bytes.

use arbitrary::{Result, Unstructured};
use upsweep_conformance::{Input, Stretch};

/// Calls `target` with a reader of `data`. Once the bytes run out, it reads zeros.
pub(crate) fn reading(data: &[u8], target: impl FnOnce(&mut Unstructured) -> Result<()>) {
    target(&mut Unstructured::new(data)).expect("every choice has something to choose from");
}

/// Reads a schedule, and then stretches of data until the bytes run out.
pub(crate) fn read_input(bytes: &mut Unstructured) -> Result<Input> {
    let mut input = Input { seed: bytes.arbitrary()?, stretches: Vec::new() };
    while !bytes.is_empty() {
        let (len, start, step, noise) = bytes.arbitrary::<(u16, u64, i8, u64)>()?;
        // The top bits scale the rest, so that short stretches are as likely as long ones.
        let len = usize::from(len & 0x1fff) >> ((len >> 13) * 3 / 2);
        input.stretches.push(Stretch { len, start, step: step.into(), noise });
    }
    Ok(input)
}
