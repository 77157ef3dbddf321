//! Builds one launch: the preamble that defines a kernel's types and constants, and its arguments.

use std::cell::Cell;
use std::sync::Arc;

use upsweep_spec::port::driver::{Kernel, MAX_ARGUMENT_BYTES};
use upsweep_spec::port::{Address, Error, Result, Type};

use crate::call::Call;
use crate::compile::kernels::IfNew;
use crate::print::{Kind, Preamble, Token};
use crate::scope::ScopeState;

const WORD: usize = size_of::<u64>();

/// A kernel that is being bound.
///
/// Types and constants go in the preamble, and each new preamble is a kernel to compile. Addresses,
/// lengths and captured values are arguments, and never cause a compile.
///
/// # Arguments
///
/// The kernel's `struct Args` is the only statement of their layout. The host binds each field by
/// name, in any order, and reads its offset from the compiled kernel. A name may be a path, such as
/// `"status.tiles"` or `"lists[1].rows"`. The kernel fails to compile if a field is missing, has
/// another type, or is bound twice or not at all. `Args` may have no padding, so keep `u32`s in
/// pairs. It always has a `Faults faults`, which is bound here.
///
/// The methods for sources, sinks, operators and functions are in bind.rs. Each also defines the
/// field's type, under the field's name in camel case.
///
/// ```text
/// struct Args {                 call.kernel("example")
///     Faults faults;
///     KeySink key_sink;             .sink("key_sink", plan)    // Also defines `KeySink`.
///     const u32* counts;            .pointer("counts", address)
///     u64 len;                      .number("len", len)
/// };
/// ```
///
/// # Sizes
///
/// Rust never works out the size of a C++ type. It has three ways to do without:
///
/// - Ask the compiled kernel with [`query`](Self::query), as in `query(["sizeof(Segment)"])`. An
///   argument that depends on the answer is bound with [`later`](Self::later).
/// - Give the kernel a budget as a constant. The kernel fits itself to that, as block/fit.cuh does,
///   or holds itself to it with a `static_assert`.
/// - A plain number that both sides need before any compile goes in kernels/constants.cuh, and
///   appears in [`crate::constants`].
pub(crate) struct Launch<'c, 'a> {
    pub(crate) call: &'c mut Call<'a>,
    bound: Recycled,
    /// The kernel, once it has been compiled or found. The preamble is final from then on.
    kernel: Option<Arc<Kernel>>,
    pub(crate) can_fault: bool,
    if_new: IfNew,
    /// The first thing to go wrong while binding, which `run` returns.
    pub(crate) outcome: Result<()>,
}

/// What has been bound so far.
#[derive(Default)]
struct Bound {
    preamble: Preamble,
    /// The fields of `Args` in the order that they were bound, and their bytes in that order.
    fields: Vec<Field>,
    values: Vec<u8>,
    /// The same bytes in the kernel's order.
    arguments: Vec<u8>,
}

/// Hands its vectors on to the thread's next launch, so that a warm launch allocates nothing.
struct Recycled(Bound);

thread_local! {
    static SPARE: Cell<Bound> = Cell::default();
}

impl Recycled {
    fn new(name: &'static str) -> Self {
        let mut bound = SPARE.try_with(Cell::take).unwrap_or_default();
        bound.preamble.restart(name);
        bound.fields.clear();
        bound.values.clear();
        Self(bound)
    }
}

impl Drop for Recycled {
    fn drop(&mut self) {
        // This fails only while the thread is ending.
        let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.0)));
    }
}

struct Field {
    name: &'static str,
    kind: Kind,
    /// Where its bytes start in `values`.
    start: usize,
    has_value: bool,
}

/// An integer that can be an argument. A `usize` is a `u64` in the kernel.
pub(crate) trait Number: bytemuck::NoUninit {
    const KIND: Kind = if size_of::<Self>() == size_of::<u32>() { Kind::U32 } else { Kind::U64 };
}
impl Number for u32 {}
impl Number for u64 {}
impl Number for usize {}

impl<'a> Call<'a> {
    /// Starts to bind the kernel in `kernels/device/{name}.cuh`.
    pub(crate) fn kernel<'c>(&'c mut self, name: &'static str) -> Launch<'c, 'a> {
        let step = self.gpu.current_scope().map_or(0, ScopeState::step);
        let mut launch = Launch {
            call: self,
            bound: Recycled::new(name),
            kernel: None,
            can_fault: false,
            if_new: IfNew::Draft,
            outcome: Ok(()),
        };
        launch.number("faults.step", step);
        // They stay null unless the kernel can fault, since the host must then wait for it.
        launch.pointer("faults.raised", 0).pointer("faults.report", 0);
        launch
    }
}

/// Definitions.
impl Launch<'_, '_> {
    /// Defines `constexpr u32 name`.
    pub(crate) fn constant(&mut self, name: &'static str, value: impl Into<u32>) -> &mut Self {
        self.push(Token::Constant(name.into(), value.into()))
    }

    /// Defines a [`constant`](Self::constant) for each of some sizes within a block.
    pub(crate) fn sizes<const N: usize>(&mut self, sizes: [(&'static str, usize); N]) -> &mut Self {
        sizes.into_iter().fold(self, |launch, (name, size)| launch.constant(name, size as u32))
    }

    /// Defines a struct that has these sizes as static constants, to serve as a template argument.
    pub(crate) fn struct_of_sizes<const N: usize>(
        &mut self,
        name: &'static str,
        sizes: [(&'static str, usize); N],
    ) -> &mut Self {
        self.text("struct ").text(name).text(" {\n");
        for (name, size) in sizes {
            self.push(Token::Member(name.into(), size as u32));
        }
        self.text("};\n")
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

    pub(crate) fn text(&mut self, text: &'static str) -> &mut Self {
        self.push(Token::Text(text.into()))
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, token: Token) -> &mut Self {
        assert!(self.kernel.is_none(), "after a query, an argument can only be `set`");
        self.bound.0.preamble.push(token);
        self
    }
}

/// Arguments.
impl Launch<'_, '_> {
    /// Binds a field that is a `u32` or a `u64`.
    pub(crate) fn number<N: Number>(&mut self, name: &'static str, value: N) -> &mut Self {
        self.field(name, N::KIND, bytemuck::bytes_of(&value))
    }

    /// Binds a field that is a pointer of any type.
    pub(crate) fn pointer(&mut self, name: &'static str, address: Address) -> &mut Self {
        self.field(name, Kind::Pointer, &address.to_ne_bytes())
    }

    /// Binds a field that is an array of `u8`s.
    pub(crate) fn byte_array(&mut self, name: &'static str, bytes: &[u8]) -> &mut Self {
        self.field(name, Kind::Bytes(bytes.len() as u32), bytes)
    }

    /// Binds a field whose type the host chooses. That type is defined under the field's name in
    /// camel case, so `key_sink` is a `KeySink`. `spell` writes the type, and appends the bytes of
    /// the value with [`word`](Self::word) and [`bytes`](Self::bytes).
    pub(crate) fn argument(
        &mut self,
        name: &'static str,
        spell: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        let start = self.bound.0.values.len();
        self.alias(name, spell);
        let kind = Kind::Alias((self.bound.0.values.len() - start) as u32);
        self.bound.0.fields.push(Field { name, kind, start, has_value: true });
        self.push(Token::Argument(name.into(), kind))
    }

    /// Binds a number or a pointer whose value will be [`set`](Self::set) after a
    /// [`query`](Self::query).
    #[inline]
    pub(crate) fn later(&mut self, name: &'static str, kind: Kind) -> &mut Self {
        let Bound { fields, values, .. } = &mut self.bound.0;
        fields.push(Field { name, kind, start: values.len(), has_value: false });
        values.extend_from_slice(&[0; WORD][..kind.bytes()]);
        self.push(Token::Argument(name.into(), kind))
    }

    /// Gives a value to a number or a pointer that is bound already.
    pub(crate) fn set(&mut self, name: &'static str, value: impl Number) -> &mut Self {
        // Those that are set later are usually bound last.
        let field = self.bound.0.fields.iter_mut().rfind(|field| field.name == name);
        let field = field.unwrap_or_else(|| panic!("`{name}` is not bound"));
        let bytes = bytemuck::bytes_of(&value);
        assert_eq!(bytes.len(), field.kind.bytes(), "`{name}` is set to a number of another size");
        field.has_value = true;
        self.bound.0.values[field.start..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    /// Says that the kernel itself can raise a fault, whatever is bound to it.
    pub(crate) fn may_fault(&mut self) -> &mut Self {
        self.can_fault = true;
        self
    }

    /// Appends a `u64` or a pointer to the [`argument`](Self::argument) that is being spelled.
    #[inline]
    pub(crate) fn word(&mut self, word: u64) -> &mut Self {
        self.bound.0.values.extend_from_slice(&word.to_ne_bytes());
        self
    }

    /// Appends bytes to the [`argument`](Self::argument) that is being spelled, padded to whole
    /// words. Every part of an argument is aligned to a word, so it has no other padding.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        let end = self.bound.0.values.len() + bytes.len().next_multiple_of(WORD);
        self.bound.0.values.extend_from_slice(bytes);
        self.bound.0.values.resize(end, 0);
        self
    }

    /// The bytes of the arguments so far.
    pub(crate) fn argument_bytes(&self) -> usize {
        self.bound.0.values.len()
    }

    #[inline(always)]
    fn field(&mut self, name: &'static str, kind: Kind, bytes: &[u8]) -> &mut Self {
        self.bound.0.fields.push(Field {
            name,
            kind,
            start: self.bound.0.values.len(),
            has_value: true,
        });
        self.bound.0.values.extend_from_slice(bytes);
        self.push(Token::Argument(name.into(), kind))
    }
}

/// Compiling and running.
impl Launch<'_, '_> {
    /// The values of constant C++ expressions, as they stand after the kernel's file. They come
    /// from the kernel that will run, so asking costs no extra compile. Bind everything first.
    ///
    /// An answer may size a grid or some scratch, but must not decide which kernel comes next,
    /// because a dry run makes it up.
    pub(crate) fn query<const N: usize>(
        &mut self,
        expressions: [&'static str; N],
    ) -> Result<[usize; N]> {
        self.ask(expressions);
        self.answers()
    }

    /// The first half of a [`query`](Self::query), which compiles nothing.
    pub(crate) fn ask<const N: usize>(&mut self, expressions: [&'static str; N]) {
        for expression in expressions {
            self.push(Token::Query(expression.into()));
        }
    }

    /// The second half.
    pub(crate) fn answers<const N: usize>(&mut self) -> Result<[usize; N]> {
        // The offsets of the fields come first.
        let first = self.bound.0.fields.len();
        let constants = &self.compiled()?.constants;
        Ok(std::array::from_fn(|i| constants[first + i] as usize))
    }

    /// Says that the kernel will run several times, which a draft may not.
    pub(crate) fn will_repeat(&mut self) -> &mut Self {
        self.if_new = IfNew::Wait;
        self
    }

    /// For a caller that has another way to the same result. It is false if the kernel has yet to
    /// be compiled, which then goes on in the background. Bind and ask everything first.
    pub(crate) fn is_worth_waiting_for(&mut self) -> Result<bool> {
        self.kernel = self.find_or_compile(IfNew::GoWithout)?;
        Ok(self.kernel.is_some())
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

    /// Queues `blocks(resident)` blocks, where `resident` is how many the device can run at once.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`].
    pub(crate) unsafe fn run_with(&mut self, blocks: impl FnOnce(usize) -> usize) -> Result<()> {
        let blocks = blocks(self.compiled()?.resident_blocks as usize);
        let Ok(blocks) = i32::try_from(blocks) else {
            return Err(Error::Unsupported { what: format!("a launch of {blocks} blocks") });
        };
        if self.can_fault {
            let [raised, report] = self.call.fault_addresses()?;
            self.set("faults.raised", raised).set("faults.report", report);
        }
        let kernel = self.kernel.as_deref().expect("it is compiled");
        let arguments = self.bound.0.lay_out(kernel);
        self.call.gpu.0.pooled.with_room(|driver| {
            // SAFETY: the kernel is this driver's, and the caller vouches for the arguments.
            unsafe { driver.launch(kernel, blocks.cast_unsigned(), arguments) }
        })?;
        self.call.note_launch();
        Ok(())
    }

    /// The kernel for the preamble, which is compiled if this device has not seen it.
    fn compiled(&mut self) -> Result<&Kernel> {
        if self.kernel.is_none() {
            self.kernel = self.find_or_compile(self.if_new)?;
        }
        Ok(self.kernel.as_deref().expect("only `GoWithout` gives no kernel"))
    }

    fn find_or_compile(&self, if_new: IfNew) -> Result<Option<Arc<Kernel>>> {
        self.outcome.clone()?;
        if self.bound.0.values.len() > MAX_ARGUMENT_BYTES {
            let (bytes, limit) = (self.bound.0.values.len(), MAX_ARGUMENT_BYTES);
            let what =
                format!("{bytes} bytes of sources, sinks and captures: the limit is {limit}");
            return Err(Error::Unsupported { what });
        }
        let (gpu, preamble) = (self.call.gpu, &self.bound.0.preamble);
        match gpu.dry_run() {
            None => gpu.0.kernels.get(preamble, &gpu.0.pooled, if_new),
            Some(dry_run) => Ok(Some(dry_run.note(preamble))),
        }
    }
}

impl Bound {
    /// The bytes of the kernel's `Args`.
    fn lay_out(&mut self, kernel: &Kernel) -> &[u8] {
        // The fields cover `Args`, so nothing of an earlier launch is left.
        self.arguments.resize(self.values.len(), 0);
        for (field, &offset) in self.fields.iter().zip(&kernel.constants) {
            assert!(field.has_value, "`{}` was never set", field.name);
            let (to, from) = (&mut self.arguments[offset as usize..], &self.values[field.start..]);
            // Most fields are one word, and a copy of a known size needs no call.
            match field.kind.bytes() {
                WORD => to[..WORD].copy_from_slice(&from[..WORD]),
                bytes => to[..bytes].copy_from_slice(&from[..bytes]),
            }
        }
        &self.arguments
    }
}

#[cfg(test)]
mod tests {
    use upsweep_sim::{Config, Sim};
    use upsweep_spec::port::Buffer;

    use super::*;
    use crate::gpu::Gpu;

    /// Starts to bind device/stage.cuh, whose other fields are `u8* to` and `u64 len`.
    fn stage<'c, 'a>(call: &'c mut Call<'a>) -> Launch<'c, 'a> {
        let mut launch = call.kernel("stage");
        launch.byte_array("bytes", b"abcdefgh").sizes([("PIECE", 8)]);
        launch
    }

    #[test]
    fn arguments_arrive_in_any_order_and_after_a_query() {
        let gpu = Gpu::new(Sim::new(Config::default()).unwrap());
        let buffer = Buffer::zeroed(&gpu.0.memory, 8).unwrap();
        let mut call = Call::new(&gpu);
        let mut launch = stage(&mut call);
        launch.later("len", Kind::U64).pointer("to", buffer.address());
        let [half, args] = launch.query(["PIECE / 2", "sizeof(Args)"]).unwrap();
        assert_eq!([half, args], [4, 48]);

        let mut bytes = [0; 8];
        // SAFETY: the kernel writes half of the buffer, and the download reads all of it.
        unsafe {
            launch.set("len", half).run(1).unwrap();
            gpu.0.memory.download(bytes.as_mut_ptr(), buffer.address(), 8).unwrap();
            gpu.0.memory.wait().unwrap();
        }
        assert_eq!(&bytes, b"abcd\0\0\0\0");
    }

    #[test]
    fn a_mismatch_fails_to_compile() {
        let gpu = Gpu::new(Sim::new(Config::default()).unwrap());
        let refused = |bind: fn(&mut Launch<'_, '_>), expected: &str| {
            let mut call = Call::new(&gpu);
            let mut launch = stage(&mut call);
            bind(launch.pointer("to", 0));
            match launch.compiled() {
                Err(Error::Compile { log, .. }) => assert!(log.contains(expected), "{log}"),
                other => panic!("expected `{expected}`, but got {other:?}"),
            }
        };
        refused(|_| {}, "an unbound field");
        refused(|launch| _ = launch.number("length", 0u64), "length");
        refused(|launch| _ = launch.number("len", 0u32), "binds `len` as a u32");
        refused(|launch| _ = launch.pointer("len", 0), "binds `len` as a pointer");
        refused(|launch| _ = launch.equality("len", None), "binds `len` as a Len of 8 bytes");
        refused(|launch| _ = launch.pointer("to", 0), "`to` is bound twice");
    }
}
