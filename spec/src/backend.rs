//! The upper seam: the few primitives from which all others are written.

use std::sync::Arc;

use crate::func::Body;
use crate::packed::{PackedWriter, padded_bytes};
use crate::plan::Symbols;
use crate::sink::Writer;
use crate::source::Reader;
use crate::target::Slots;
use crate::{Equality, Func, Index, Item, Memory, Operator, Order, Result};

/// A memory and the core primitives on it. Programs call the traits in
/// [`primitives`](crate::primitives), which every backend has, and which state the laws.
///
/// Those traits check the arguments and then call the `run_` methods, which may therefore assume:
///
/// - every reader, writer and function has passed its check for [`memory`](Self::memory);
/// - no input is empty, and inputs that are read side by side have one length;
/// - a writer has a place for each item of the result, unless a `capacity` says how many it has;
/// - no output overlaps an input, except where a method says so.
///
/// A backend on the host calls `read`, `write` and `apply`. Any other asks for their `plan`. A
/// method may answer [`Error::Unsupported`](crate::Error::Unsupported).
///
/// # Safety
///
/// A method that succeeds has written, or queued the writing of, every item of its result. No
/// method writes outside its outputs, or writes there anything but valid items. Callers keep the
/// promises above.
#[allow(clippy::missing_safety_doc, reason = "the trait states what all its methods assume")]
pub unsafe trait Backend: Send + Sync {
    /// Where its vectors live. It is the same memory on every call.
    fn memory(&self) -> &Arc<dyn Memory>;

    /// Writes item `i` of `input` to place `i` of `output`, which `input` may read at index `i`.
    unsafe fn run_copy<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()>;

    /// Writes item `i` of `input` to place `indices[i]` of `output`, which has `len` places.
    unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()>;

    /// Combines `init` and then all of `input`.
    unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output>;

    /// Scans `input`: exclusively from `init` if there is one, and otherwise inclusively. Item `i`
    /// of `input` may be read from place `i` of `output`.
    unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()>;

    /// Writes the first key and the combined values of each of the first `capacity` runs, and
    /// returns how many runs there are in all.
    unsafe fn run_reduce_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        operator: impl Operator<V::Output>,
        output: (impl Writer<K::Output>, impl Writer<V::Output>),
        capacity: usize,
    ) -> Result<usize>;

    /// Writes the first `capacity` items that `keep` accepts, and returns how many it accepts.
    unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize>;

    /// Sorts `keys` stably and moves `values` with them. With keys alone, the values are `()`.
    unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()>;

    /// Packs `input` into the uninitialised bytes of `output`, and zeroes its padding. Override it
    /// only for speed.
    unsafe fn run_pack(&self, input: impl Reader<Output = u32>, output: Symbols) -> Result<()> {
        // SAFETY: the output has that many bytes, and zeroed it is a valid packed vector.
        unsafe {
            self.memory().zero(output.address, padded_bytes(input.length(), output.bits))?;
            self.run_copy(input, PackedWriter(output))
        }
    }
}
