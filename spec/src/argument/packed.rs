//! A packed vector as a source and as a sink.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::argument::sink::{Copier, Writer};
use crate::argument::source::Reader;
use crate::argument::target::{Overwrite, Slots};
use crate::argument::{Sink, Source};
use crate::error::Result;
use crate::function::plan::{SinkPlan, SourcePlan, Symbols};
use crate::function::{Fault, Faults};
use crate::memory::packed::{PackedVec, format, padded_bytes};
use crate::memory::{HostMemory, Memory, check_memory};
use crate::seal::Seal;

/// Reads the symbols of a [`PackedVec`].
#[derive(Clone, Copy)]
pub struct PackedReader<'a> {
    memory: &'a Arc<dyn Memory>,
    symbols: Symbols,
    len: usize,
}

impl PackedReader<'_> {
    /// The same symbols, as those of another handle to their memory.
    pub(crate) fn in_memory(self, memory: &Arc<dyn Memory>) -> PackedReader<'_> {
        PackedReader { memory, symbols: self.symbols, len: self.len }
    }

    /// At most its first `len` symbols, which unlike a window stay plainly packed for a backend.
    pub(crate) fn truncated(self, len: usize) -> Self {
        Self { len: len.min(self.len), ..self }
    }
}

impl fmt::Debug for PackedReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[u{}; {}] on {}", self.symbols.bits, self.len, self.memory.name())
    }
}

impl<'a> Source for &'a PackedVec {
    const SEAL: Seal = Seal;

    type Item = u32;
    type Reader = PackedReader<'a>;

    fn reader(self) -> PackedReader<'a> {
        PackedReader { memory: self.buffer.memory(), symbols: self.symbols(), len: self.len }
    }
}

impl Reader for PackedReader<'_> {
    const SEAL: Seal = Seal;
    const IS_PACKED: bool = true;

    type Output = u32;

    #[inline]
    fn length(&self) -> usize {
        self.len
    }

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        check_memory(memory, self.memory)
    }

    #[inline]
    unsafe fn read(&self, index: usize, _: &Faults) -> u32 {
        let first = index * self.symbols.bits as usize;
        let start = HostMemory::pointer::<u8>(self.symbols.address);
        // SAFETY: the memory is the host's, and padding follows the last symbol.
        let window = unsafe { &*start.add(first / 8).cast::<[u8; 8]>() };
        format::symbol_at(window, first % 8, self.symbols.bits)
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Packed(self.symbols)
    }
}

/// Overwrites single symbols of a [`PackedVec`], from any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct PackedWriter(pub Symbols);

impl Writer<u32> for PackedWriter {
    const SEAL: Seal = Seal;

    unsafe fn write(&self, index: usize, &symbol: &u32, faults: &Faults) {
        let Symbols { address, bits, alphabet } = self.0;
        if u64::from(symbol) >= alphabet {
            return faults.raise(Fault::Symbol { symbol: symbol.into(), alphabet });
        }
        // A symbol lies within two words, which it shares with its neighbours.
        let first = index * bits as usize;
        let shift = 64 - bits - (first % 32) as u32;
        let (mask, value) = (((1u64 << bits) - 1) << shift, u64::from(symbol) << shift);
        for (word, half) in [(first / 32, 32), (first / 32 + 1, 0)] {
            let (mask, value) = (((mask >> half) as u32).to_be(), ((value >> half) as u32).to_be());
            if mask != 0 {
                // SAFETY: the word is in the buffer, and during a call is only used atomically.
                let word = unsafe { &*HostMemory::pointer::<AtomicU32>(address).add(word) };
                word.update(Relaxed, Relaxed, |old| old & !mask | value);
            }
        }
    }

    fn plan(&self) -> SinkPlan {
        SinkPlan::Packed(self.0)
    }
}

impl Sink<u32> for &mut PackedVec {
    const SEAL: Seal = Seal;

    type Writer = PackedWriter;
    const GROWTH: usize = size_of::<u32>();

    fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize> {
        check_memory(memory, self.buffer.memory()).map(|()| usize::MAX)
    }

    fn open(&mut self, len: usize) -> Result<PackedWriter> {
        let bytes = self.make_room(len)?;
        if bytes > 0 {
            // SAFETY: the buffer has that many bytes.
            unsafe { self.buffer.memory().zero(self.buffer.address(), bytes)? };
        }
        Ok(PackedWriter(self.symbols()))
    }

    unsafe fn close(&mut self, len: usize) {
        self.len = len;
        self.buffer.trim(padded_bytes(len, self.bits()));
    }

    unsafe fn receive<B: Copier>(
        mut self,
        backend: &B,
        input: impl Reader<Output = u32>,
    ) -> Result<()> {
        self.room(backend.vector_memory())?;
        if self.make_room(input.length())? > 0 {
            // SAFETY: the input is checked, and the buffer has room for it with its padding.
            unsafe { backend.pack_items(input, self.symbols())? };
        }
        // SAFETY: packing wrote every symbol and the padding.
        unsafe { self.close(input.length()) };
        Ok(())
    }
}

impl<'a> Overwrite<u32> for &'a mut PackedVec {
    const SEAL: Seal = Seal;
    // A symbol may lie across two words, which no one atomic covers.
    const CAN_TEAR: bool = true;

    type Reader = PackedReader<'a>;
    type Writer = PackedWriter;

    fn places(self, memory: &Arc<dyn Memory>) -> Result<Slots<PackedReader<'a>, PackedWriter>> {
        self.room(memory)?;
        let packed: &'a PackedVec = self;
        Ok(Slots { reader: packed.reader(), writer: PackedWriter(packed.symbols()) })
    }
}
