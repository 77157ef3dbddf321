//! Packing symbols a whole word at a time.

use upsweep_spec::packed::padded_bytes;
use upsweep_spec::plan::Symbols;
use upsweep_spec::source::Reader;
use upsweep_spec::{Fault, HostMemory, Result};

use crate::chunks::Chunks;
use crate::watching;

// So every chunk starts on a word, at any width, and no word has two writers.
const _: () = assert!(Chunks::of::<u32>(0).size.is_multiple_of(32));

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run(input: impl Reader<Output = u32>, output: Symbols) -> Result<()> {
    let (Symbols { address, bits, alphabet }, len) = (output, input.length());
    // SAFETY: the callers below stay within the padded output, each in the words of its own chunk.
    let store = |word: usize, value: u64| unsafe {
        HostMemory::pointer::<u32>(address).add(word).write((value as u32).to_be());
    };
    watching(|faults| {
        for word in len * bits as usize / 32..padded_bytes(len, bits) / 4 {
            store(word, 0);
        }
        Chunks::of::<u32>(len).for_each(&|range| {
            let mut word = range.start * bits as usize / 32;
            // The low `held` bits of `pending` are not stored yet.
            let (mut pending, mut held) = (0u64, 0);
            for i in range {
                // SAFETY: the input is checked, and the index is in range.
                let mut symbol = u64::from(unsafe { input.read(i, faults) });
                if symbol >= alphabet {
                    faults.raise(Fault::Symbol { symbol, alphabet });
                    symbol = 0;
                }
                (pending, held) = (pending << bits | symbol, held + bits);
                if held >= 32 {
                    held -= 32;
                    store(word, pending >> held);
                    word += 1;
                }
            }
            if held > 0 {
                store(word, pending << (32 - held));
            }
        });
        Ok(())
    })
}
