//! The arithmetic of the packed format.

use crate::error::{Error, Result};

/// The bits that a symbol of this alphabet takes.
pub fn symbol_bits(alphabet: u64) -> Result<u32> {
    match alphabet {
        1..=0x1_0000_0000 => Ok(alphabet.next_power_of_two().ilog2().max(1)),
        _ => Err(Error::BadAlphabet { alphabet }),
    }
}

pub(super) fn payload_bytes(len: usize, bits: u32) -> usize {
    (len * bits as usize).div_ceil(8)
}

/// The bytes that `len` symbols take on a device: whole groups of 16, with at least 8 zeros after
/// the payload, so that any symbol can be read with wide, aligned loads.
#[must_use]
pub fn padded_bytes(len: usize, bits: u32) -> usize {
    if len == 0 { 0 } else { (payload_bytes(len, bits) + 8).next_multiple_of(16) }
}

/// The symbol whose first bit is bit `first` of `bytes`.
#[inline]
pub(crate) fn symbol_at(bytes: &[u8], first: usize, bits: u32) -> u32 {
    let rest = &bytes[first / 8..];
    let window = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 8];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    (u64::from_be_bytes(window) << (first % 8) >> (64 - bits)) as u32
}

pub(super) fn symbols(bytes: &[u8], len: usize, bits: u32) -> impl Iterator<Item = u32> {
    (0..len).map(move |index| symbol_at(bytes, index * bits as usize, bits))
}

/// Refuses bytes that are not `len` symbols of `alphabet`.
pub(super) fn validate(bytes: &[u8], len: usize, alphabet: u64) -> Result<()> {
    let bits = symbol_bits(alphabet)?;
    let expected = payload_bytes(len, bits);
    if bytes.len() != expected {
        return Err(Error::PackedLength { len, bits, expected, found: bytes.len() });
    }
    let unused = expected * 8 - len * bits as usize;
    if bytes.last().is_some_and(|last| (last.trailing_zeros() as usize) < unused) {
        return Err(Error::PackedPadding { len });
    }
    if alphabet < 1 << bits
        && let Some(symbol) = symbols(bytes, len, bits).map(u64::from).find(|&s| s >= alphabet)
    {
        return Err(Error::SymbolOutOfRange { symbol, alphabet });
    }
    Ok(())
}
