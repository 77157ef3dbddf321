//! Symbols stored in as few bits as their alphabet needs.

use std::fmt;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::item::limits::check_items;
use crate::memory::{Address, Buffer, Memory, Slice, SliceMut};

pub(crate) mod format;

pub use format::{padded_bytes, symbol_bits};

/// Packed symbols, in the format of [`PackedVec`](crate::PackedVec).
///
/// The bytes start an allocation, and zeros pad them to
/// [`padded_bytes`](crate::packed::padded_bytes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbols {
    /// Where the first byte is.
    pub address: Address,
    /// The bits of one symbol, 1 to 32.
    pub bits: u32,
    /// Every symbol is below this.
    pub alphabet: u64,
}

/// Symbols below `alphabet`, packed on a device.
///
/// `&packed` is a [`Source`](crate::Source) of `u32`. `&mut packed` is a [`Sink`](crate::Sink),
/// which is resized to fit, and can be filled and scattered into.
///
/// # Format
///
/// An alphabet of `a` symbols, 1 to 2^32, takes `max(1, ceil(log2 a))` bits a symbol. Symbols
/// follow one another with no gaps, most significant bit first, and the unused bits of the last
/// byte are zero. The bytes hold neither the length nor the alphabet. This is the payload of
/// XGBoost's compressed buffers, which put zero bytes in front of it (8 since version 3.2, and 4
/// before). Every later release reads these bytes.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let bins = dev.pack(&dev.upload(&[20u32, 3, 20])?, 21)?;
/// assert_eq!((bins.bits(), bins.get(1)?), (5, 3));
/// assert_eq!(bins.to_bytes()?, [0b10100_000, 0b11_10100_0]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub struct PackedVec {
    pub(crate) buffer: Buffer,
    pub(crate) len: usize,
    bits: u32,
    alphabet: u64,
}

impl PackedVec {
    pub(crate) fn zeros_in(memory: &Arc<dyn Memory>, len: usize, alphabet: u64) -> Result<Self> {
        let bits = symbol_bits(alphabet)?;
        check_items::<u32>(len)?;
        Ok(Self { buffer: Buffer::zeroed(memory, padded_bytes(len, bits))?, len, bits, alphabet })
    }

    pub(crate) fn upload_to(
        memory: &Arc<dyn Memory>,
        bytes: &[u8],
        len: usize,
        alphabet: u64,
    ) -> Result<Self> {
        check_items::<u32>(len)?;
        format::validate(bytes, len, alphabet)?;
        let packed = Self::zeros_in(memory, len, alphabet)?;
        // SAFETY: the payload is the start of the zeroed buffer, which nothing else has yet.
        unsafe { SliceMut::from_raw_parts(memory, packed.buffer.address(), bytes.len()) }
            .copy_from_slice(bytes)?;
        Ok(packed)
    }

    /// How many symbols it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number that every symbol is below.
    #[must_use]
    pub fn alphabet(&self) -> u64 {
        self.alphabet
    }

    /// The bits of one symbol.
    #[must_use]
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// Its bytes where they lie, on the device.
    #[must_use]
    pub fn as_bytes(&self) -> Slice<'_, u8> {
        let bytes = format::payload_bytes(self.len, self.bits);
        // SAFETY: the payload is initialised, and borrowed with `self`.
        unsafe { Slice::from_raw_parts(self.buffer.memory(), self.buffer.address(), bytes) }
    }

    /// Copies its bytes to the host. [`upload_packed`](crate::primitives::PackOps::upload_packed)
    /// is the way back.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.as_bytes().to_vec()
    }

    /// Copies its symbols to the host.
    pub fn to_vec(&self) -> Result<Vec<u32>> {
        let bytes = self.to_bytes()?;
        let mut symbols = crate::memory::host_vec(self.len)?;
        symbols.extend(format::symbols(&bytes, self.len, self.bits));
        Ok(symbols)
    }

    /// Copies one symbol to the host.
    pub fn get(&self, index: usize) -> Result<u32> {
        if index >= self.len {
            return Err(Error::IndexOutOfRange { index: index as u64, len: self.len as u64 });
        }
        let first = index * self.bits as usize;
        let span = first / 8..format::payload_bytes(index + 1, self.bits);
        Ok(format::symbol_at(&self.as_bytes().slice(span).to_vec()?, first % 8, self.bits))
    }

    /// Empties the vector, and leaves it with uninitialised room for `len` symbols.
    pub(crate) fn make_room(&mut self, len: usize) -> Result<usize> {
        let bytes = padded_bytes(len, self.bits);
        if self.buffer.bytes() < bytes {
            self.buffer = Buffer::new(self.buffer.memory(), bytes)?;
        }
        self.len = 0;
        Ok(bytes)
    }

    pub(crate) fn symbols(&self) -> Symbols {
        Symbols { address: self.buffer.address(), bits: self.bits, alphabet: self.alphabet }
    }
}

impl fmt::Debug for PackedVec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[u{}; {}] on {}", self.bits, self.len, self.buffer.memory().name())
    }
}
