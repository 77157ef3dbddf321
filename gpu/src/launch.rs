//! Builds one launch: the preamble that names a kernel's types, and the bytes of its arguments.

use upsweep_spec::driver::{Kernel, MAX_ARGUMENT_BYTES};
use upsweep_spec::{Error, Result, Type};

use crate::call::Call;
use crate::print::{Preamble, Token};
use crate::templates;

/// A kernel being bound.
///
/// Every `Args` struct starts with a `Faults`. Its other fields are given here in their order, and
/// each takes a multiple of 8 bytes, so the two sides need agree on no padding. Only types and
/// constants reach the preamble: addresses, lengths and captured values are arguments.
pub(crate) struct Launch<'c, 'a> {
    pub(crate) call: &'c mut Call<'a>,
    preamble: Preamble,
    arguments: Vec<u8>,
    pub(crate) can_fault: bool,
    /// The first thing to go wrong while binding, which `run` returns.
    pub(crate) outcome: Result<()>,
}

const FAULTS_BYTES: usize = 16;

impl<'c, 'a> Launch<'c, 'a> {
    pub(crate) fn new(call: &'c mut Call<'a>, name: &'static str) -> Self {
        let mut arguments = Vec::with_capacity(256);
        arguments.resize(FAULTS_BYTES, 0);
        Self { call, preamble: Preamble::new(name), arguments, can_fault: false, outcome: Ok(()) }
    }

    /// Defines `constexpr u32 name`.
    pub(crate) fn constant(&mut self, name: &'static str, value: impl Into<u32>) -> &mut Self {
        self.push(Token::Constant(name.into(), value.into()))
    }

    /// Defines a [`constant`](Self::constant) for each of some sizes within a block.
    pub(crate) fn sizes<const N: usize>(&mut self, sizes: [(&'static str, usize); N]) -> &mut Self {
        sizes.into_iter().fold(self, |launch, (name, size)| launch.constant(name, size as u32))
    }

    /// Includes a kernel file that later definitions need.
    pub(crate) fn include(&mut self, file: &'static str) -> &mut Self {
        self.text("#include \"").text(file).text("\"\n")
    }

    /// Defines `name` as the C++ form of `ty`.
    pub(crate) fn ty(&mut self, name: &'static str, ty: Type) -> &mut Self {
        self.alias(name, |launch| launch.push(Token::Type(ty)))
    }

    /// Defines `name` as the type that `spell` writes.
    pub(crate) fn alias(
        &mut self,
        name: &'static str,
        spell: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        spell(self.push(Token::Alias(name.into()))).text(";\n")
    }

    /// Adds an argument that is a `u64` or a pointer.
    pub(crate) fn word(&mut self, word: u64) -> &mut Self {
        self.bytes(&word.to_ne_bytes())
    }

    /// Adds an argument, padded to a multiple of 8 bytes.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.arguments.extend_from_slice(bytes);
        self.arguments.resize(self.arguments.len().next_multiple_of(8), 0);
        self
    }

    /// Adds the `Answer` through which the kernel gives the call a value of this size, once.
    pub(crate) fn answer(&mut self, bytes: usize) -> Result<&mut Self> {
        let address = self.call.answer(bytes)?;
        Ok(self.sizes([("RESULT_BYTES", bytes)]).word(address))
    }

    /// Says that the kernel itself can raise a fault, whatever is bound to it.
    pub(crate) fn may_fault(&mut self) -> &mut Self {
        self.can_fault = true;
        self
    }

    pub(crate) fn text(&mut self, text: &'static str) -> &mut Self {
        self.push(Token::Text(text.into()))
    }

    pub(crate) fn push(&mut self, token: Token) -> &mut Self {
        self.preamble.tokens.push(token);
        self
    }

    pub(crate) fn argument_bytes(&self) -> usize {
        self.arguments.len()
    }

    /// The kernel for the preamble, which is compiled if this device has not seen it.
    pub(crate) fn compiled(&self) -> Result<Kernel> {
        self.outcome.clone()?;
        if self.arguments.len() > MAX_ARGUMENT_BYTES {
            let (bytes, limit) = (self.arguments.len(), MAX_ARGUMENT_BYTES);
            let what =
                format!("{bytes} bytes of sources, sinks and captures: the limit is {limit}");
            return Err(Error::Unsupported { what });
        }
        let gpu = self.call.gpu;
        gpu.0.kernels.get_or_build(&self.preamble, || {
            let program = templates::program(self.preamble.name(), self.preamble.print());
            gpu.0.pooled.with_room(|driver| driver.compile(&program))
        })
    }

    /// Queues `blocks` blocks.
    ///
    /// # Safety
    ///
    /// With these arguments and this many blocks, the kernel stays within live allocations.
    pub(crate) unsafe fn run(&mut self, blocks: usize) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.run_with(|_| blocks) }
    }

    /// Queues as many blocks as `blocks` makes of the number that can be resident at once.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`].
    pub(crate) unsafe fn run_with(&mut self, blocks: impl FnOnce(usize) -> usize) -> Result<()> {
        let kernel = self.compiled()?;
        let blocks = blocks(kernel.resident_blocks as usize);
        let Ok(blocks) = i32::try_from(blocks) else {
            return Err(Error::Unsupported { what: format!("a launch of {blocks} blocks") });
        };
        if self.can_fault {
            let addresses = self.call.fault_addresses()?;
            self.arguments[..FAULTS_BYTES].copy_from_slice(bytemuck::bytes_of(&addresses));
        }
        self.call.gpu.0.pooled.with_room(|driver| {
            // SAFETY: the kernel is this driver's, and the caller vouches for the arguments.
            unsafe { driver.launch(&kernel, blocks.cast_unsigned(), &self.arguments) }
        })
    }
}
