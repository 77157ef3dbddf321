//! Bulk packing and unpacking, through a batch of unpacked symbols that stays in the L1 cache.

use std::ops::Range;

use upsweep_spec::port::plan::SourcePlan;
use upsweep_spec::port::{Fault, Faults, HostMemory, Reader, Symbols, padded_bytes};

use self::batch::{BATCH, Batch};
use crate::checked::Input;
use crate::chunks::Chunks;
use crate::scratch::prefetch;

#[cfg(target_arch = "x86_64")]
mod avx2;
mod batch;

// This makes every chunk start on a byte boundary at any width, so no two threads write one byte.
const _: () = assert!(Chunks::of::<u32>(0).size.is_multiple_of(BATCH));

/// How many symbols ahead memory is prefetched. The processor's own prefetcher pauses while a batch
/// is worked on, since that makes no loads from memory.
const PREFETCH_DISTANCE: usize = 4 * BATCH;

/// # Safety
///
/// `output` is host memory with room for the symbols and their padding.
pub(crate) unsafe fn run(
    input: Input<impl Reader<Output = u32>>,
    output: Symbols,
    faults: &Faults,
) {
    let vector = match (input.len() > PREFETCH_DISTANCE).then(|| input.reader().plan()) {
        Some(SourcePlan::Column(column)) => Some(column.address),
        _ => None,
    };
    let read = move |start: usize, symbols: &mut [u32]| {
        if let Some(address) = vector {
            prefetch(
                HostMemory::pointer::<u32>(address).wrapping_add(start + PREFETCH_DISTANCE),
                BATCH,
            );
        }
        let (input, mut all) = (input.up_to(start + symbols.len()), 0);
        for offset in 0..symbols.len() {
            // SAFETY: the index is in range.
            symbols[offset] = unsafe { input.get_unchecked(start + offset) };
            all |= symbols[offset];
        }
        all
    };
    // SAFETY: the caller's promise is the same.
    unsafe { pack(input.len(), output, faults, &read) }
}

/// Fills a slice with the symbols from an index on, and returns their bitwise or.
type Read<'a> = &'a (dyn Fn(usize, &mut [u32]) -> u32 + Sync);

/// # Safety
///
/// `output` is host memory with room for `len` symbols and their padding.
unsafe fn pack(len: usize, output: Symbols, faults: &Faults, read: Read) {
    let Symbols { address, bits, alphabet } = output;
    let bytes = |symbols: usize| (symbols * bits as usize).div_ceil(8);
    let after = |symbols| HostMemory::pointer::<u8>(address).wrapping_add(bytes(symbols));
    // SAFETY: these bytes are the padding, which the caller promises room for.
    unsafe { after(len).write_bytes(0, padded_bytes(len, bits) - bytes(len)) };
    Chunks::of::<u32>(len).for_each(&|range: Range<usize>| {
        let mut batch = [0; BATCH];
        for start in range.clone().step_by(BATCH) {
            let count = BATCH.min(range.end - start);
            let (symbols, unused) = batch.split_at_mut(count);
            if u64::from(read(start, symbols)) >= alphabet {
                reject_out_of_range(symbols, alphabet, faults);
            }
            unused.fill(0);
            prefetch(after(start + PREFETCH_DISTANCE), bytes(BATCH));
            pack_batch(&mut batch, bits);
            // SAFETY: those bytes hold the symbols of this batch and no others.
            unsafe { after(start).copy_from_nonoverlapping(batch.as_ptr().cast(), bytes(count)) };
        }
    });
}

/// Raises a fault for each symbol outside the alphabet, and zeroes it.
fn reject_out_of_range(symbols: &mut [u32], alphabet: u64, faults: &Faults) {
    let last = (alphabet - 1) as u32;
    if symbols.iter().fold(false, |any, &symbol| any | (symbol > last)) {
        for symbol in symbols.iter_mut().filter(|symbol| **symbol > last) {
            faults.raise(Fault::Symbol { symbol: std::mem::take(symbol).into(), alphabet });
        }
    }
}

/// Packs a batch into its own first bytes.
fn pack_batch(batch: &mut Batch, bits: u32) {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_present() {
        // SAFETY: the processor has the instructions.
        return unsafe { avx2::pack(batch, bits) };
    }
    pack_portably(batch, bits);
}

fn pack_portably(batch: &mut Batch, bits: u32) {
    // The low `held` bits of `pending` are not stored yet.
    let (mut pending, mut held, mut word) = (0u64, 0, 0);
    for i in 0..BATCH {
        (pending, held) = (pending << bits | u64::from(batch[i]), held + bits);
        if held >= 32 {
            held -= 32;
            batch[word] = ((pending >> held) as u32).to_be();
            word += 1;
        }
    }
}

/// Unpacks as many of the first symbols of `range` as the bulk path can, and passes them to `write`
/// a batch at a time. Returns the index of the first symbol that the caller must still read.
///
/// # Safety
///
/// `input` is host memory that holds `len` symbols, and `range` consists of whole chunks of it.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused))]
pub(crate) unsafe fn unpack(
    input: Symbols,
    len: usize,
    range: Range<usize>,
    write: &mut dyn FnMut(&[u32]),
) -> usize {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_present() {
        let bits = input.bits as usize;
        let readable = (padded_bytes(len, input.bits) - avx2::OVERREAD) * 8 / bits;
        let end = range.start.max(range.end.min(readable) / 8 * 8);
        let mut batch = [0; BATCH];
        for start in (range.start..end).step_by(BATCH) {
            let symbols = &mut batch[..BATCH.min(end - start)];
            let bytes = HostMemory::pointer::<u8>(input.address).wrapping_add(start / 8 * bits);
            // SAFETY: the processor has the instructions, and `readable` leaves it room to
            // overread.
            unsafe { avx2::unpack(bytes, input.bits, symbols) };
            write(symbols);
        }
        return end;
    }
    range.start
}

#[cfg(test)]
mod tests {
    use upsweep_spec::port::bytes_of;
    use upsweep_spec::prelude::*;
    use upsweep_spec::{Reference, Result};

    use super::*;

    /// On a processor with AVX2, no other test runs the portable path.
    #[test]
    fn portable_packing_gives_the_bytes_of_the_reference() -> Result<()> {
        let dev = Reference::new();
        for bits in 1..=32 {
            let mut batch: Batch =
                std::array::from_fn(|i| (i as u32).wrapping_mul(0x9e37_79b9) >> (32 - bits));
            let expected = dev.pack(&dev.upload(&batch)?, 1 << bits)?.to_bytes()?;
            pack_portably(&mut batch, bits);
            assert_eq!(bytes_of(&batch)[..expected.len()], expected);
        }
        Ok(())
    }
}
