//! A column of byte strings, and the source and the order that a backend gets for it.

use std::slice;
use std::sync::Arc;

use crate::argument::source::Reader;
use crate::argument::{KeyFields, Order, Source};
use crate::error::Result;
use crate::function::Faults;
use crate::function::macros::func;
use crate::function::plan::{Column, OrderPlan};
use crate::item::{Element, Index};
use crate::memory::{DeviceVec, HostMemory, Memory, Slice, SliceMut};
use crate::seal::Seal;

/// A column of byte strings of any lengths, in Apache Arrow's layout: string `i` is
/// `bytes[offsets[i]..offsets[i + 1]]`.
///
/// `&strings` is a key for [`argsort`](crate::primitives::ArgsortOps::argsort), which states the
/// laws. It is not a [`Source`], since its items have no fixed size.
///
/// [`upload_strings`](crate::primitives::VectorOps::upload_strings) makes one from host strings.
/// [`new`](Self::new) makes one from what is on the device already, with no copy.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let (offsets, bytes) = (dev.upload(&[0u64, 4, 7, 11])?, dev.upload(b"pearfigdate")?);
/// let fruit = Strings::new(&offsets, &bytes);
/// assert_eq!(dev.argsort(&fruit, Ascending)?.to_vec()?, [2, 1, 0]);
///
/// // A range of the rows has a range of the offsets, and the same bytes.
/// let last_two = Strings::new(offsets.slice(1..), &bytes);
/// assert_eq!(dev.argsort(&last_two, Ascending)?.to_vec()?, [1, 0]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[doc(alias = "StringArray", alias = "BinaryArray", alias = "strings_column_view")]
#[derive(Clone, Copy, Debug)]
pub struct Strings<O = DeviceVec<u32>, B = DeviceVec<u8>> {
    offsets: O,
    bytes: B,
}

impl<O: AsSlice<Element: Index>, B: AsSlice<Element = u8>> Strings<O, B> {
    /// The strings that `offsets` mark in `bytes`. Each of the two may be a vector, a borrowed
    /// vector or a slice. What is wrong with them is an error from the call that sorts them.
    pub fn new(offsets: O, bytes: B) -> Self {
        Self { offsets, bytes }
    }

    /// How many strings there are.
    pub fn len(&self) -> usize {
        self.offsets().len().saturating_sub(1)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where each string starts, and then where the last ends.
    pub fn offsets(&self) -> Slice<'_, O::Element> {
        self.offsets.as_slice()
    }

    /// The bytes that the offsets refer to.
    pub fn bytes(&self) -> Slice<'_, u8> {
        self.bytes.as_slice()
    }

    /// The start and the end of each string.
    pub(crate) fn spans(&self) -> impl Reader<Output = Span<O::Element>> {
        spans(self.offsets(), self.len(), self.bytes().len())
    }

    /// The ascending order of [`spans`](Self::spans).
    ///
    /// # Safety
    ///
    /// It is given only spans that lie within the bytes, and that do not end before they start.
    pub(crate) unsafe fn span_order(&self) -> impl Order<Span<O::Element>> {
        ByBytes(self.bytes())
    }
}

/// The start and the end of a string that has offsets of type `I`.
pub(crate) type Span<I> = (<I as Index>::Widened, <I as Index>::Widened);

/// Offsets that fall, or that pass the end of the bytes, are a fault and give an empty span.
fn spans<I: Index, W: Index>(
    offsets: Slice<'_, I>,
    len: usize,
    bytes: usize,
) -> impl Reader<Output = (W, W)> {
    let (starts, ends) = (offsets.slice(..len), offsets.slice(offsets.len() - len..));
    starts.zip(ends).map(func!(|(start, end): (I, I)| {
        if start as u64 <= end as u64 && end as u64 <= bytes as u64 {
            (start as W, end as W)
        } else {
            // A read past the end raises a fault, and gives zero.
            let zero = offsets[offsets.len()] as W;
            (zero, zero)
        }
    }))
}

/// Elements that lie side by side on a device: a [`DeviceVec`], a [`Slice`], or a reference to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a vector or a slice on a device",
    note = "put host data on the device with `upload` or `upload_strings`, and `collect` a source"
)]
pub trait AsSlice {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The type of the elements.
    type Element: Element;

    /// Borrows them all.
    fn as_slice(&self) -> Slice<'_, Self::Element>;
}

impl<T: Element> AsSlice for DeviceVec<T> {
    const SEAL: Seal = Seal;

    type Element = T;

    fn as_slice(&self) -> Slice<'_, T> {
        self.slice(..)
    }
}

impl<T: Element> AsSlice for Slice<'_, T> {
    const SEAL: Seal = Seal;

    type Element = T;

    fn as_slice(&self) -> Slice<'_, T> {
        *self
    }
}

impl<T: Element> AsSlice for SliceMut<'_, T> {
    const SEAL: Seal = Seal;

    type Element = T;

    fn as_slice(&self) -> Slice<'_, T> {
        self.0
    }
}

#[diagnostic::do_not_recommend]
impl<V: AsSlice> AsSlice for &V {
    const SEAL: Seal = Seal;

    type Element = V::Element;

    fn as_slice(&self) -> Slice<'_, V::Element> {
        V::as_slice(self)
    }
}

/// Orders spans by the bytes in them. Whoever makes one promises that its spans are in bounds.
#[derive(Clone, Copy)]
struct ByBytes<'a>(Slice<'a, u8>);

impl ByBytes<'_> {
    /// # Safety
    ///
    /// The bytes are in a host memory.
    #[inline]
    unsafe fn string<I: Index>(&self, &(start, end): &(I, I)) -> &[u8] {
        let (start, end) = (start.position() as usize, end.position() as usize);
        if start == end {
            // An empty vector may have no address.
            return &[];
        }
        let bytes = HostMemory::pointer::<u8>(self.0.address());
        // SAFETY: the span is in bounds, and the slice borrows the bytes.
        unsafe { slice::from_raw_parts(bytes.add(start), end - start) }
    }
}

impl<I: Index> Order<(I, I)> for ByBytes<'_> {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = None;

    const HAS_COMPARATOR: bool = false;

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.check_for(memory)
    }

    #[inline]
    unsafe fn less(&self, a: &(I, I), b: &(I, I), _: &Faults) -> bool {
        // SAFETY: the caller has run the check, for a host memory.
        unsafe { self.string(a) < self.string(b) }
    }

    unsafe fn write_key(&self, _: &(I, I), _: &mut [u8], _: &Faults) {
        unreachable!("strings have no radix key of a fixed length");
    }

    #[inline]
    unsafe fn visit_key(
        &self,
        key: &(I, I),
        is_reversed: bool,
        fields: &mut impl KeyFields,
        _: &Faults,
    ) {
        // SAFETY: the caller has run the check, for a host memory.
        fields.string(unsafe { self.string(key) }, is_reversed);
    }

    fn plan(&self) -> OrderPlan {
        let bytes = Column { ty: u8::TYPE, address: self.0.address() };
        OrderPlan::Strings { bytes, len: self.0.len() as u64 }
    }
}
