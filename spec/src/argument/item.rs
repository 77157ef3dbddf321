//! The values that flow through sources and sinks.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Columns;
use super::sink::{ColumnWriter, Sink, Writer};
use crate::item::{Element, Layout, Type};
use crate::memory::{DeviceVec, Memory};
use crate::seal::Seal;

/// An [`Element`], or a tuple of up to six items. Tuples are stored as one vector per field.
///
/// The methods are for backends. They extend those of [`Element`] to tuples, field by field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an item",
    note = "items are numbers, bools, arrays, structs with `#[derive(Element)]`, and tuples of up to six",
    note = "a reference is none, and neither is a byte string: write `*b\"...\"` for its array"
)]
pub trait Item: Layout {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The structure of the type.
    const ITEM_TYPE: Type = Self::LAYOUT;

    /// What a primitive returns its items in: a [`DeviceVec`], or a tuple of them.
    type Vecs: Columns<Self>;

    /// The sink that fills [`Self::Vecs`].
    type VecsSink<'a>: Sink<Self, Writer = Self::VecsWriter>;

    #[doc(hidden)]
    type VecsWriter: Writer<Self>;

    /// Empty vectors in `memory`.
    fn new_vecs(memory: &Arc<dyn Memory>) -> Self::Vecs;

    /// The sink that fills `vecs`.
    fn vecs_sink(vecs: &mut Self::Vecs) -> Self::VecsSink<'_>;

    /// The item whose scalars are all zero.
    fn zeroed() -> Self;

    /// See [`Element::compare`].
    fn compare_item(&self, other: &Self) -> Ordering;

    /// See [`Element::equals`].
    fn equals_item(&self, other: &Self) -> bool;

    /// See [`Element::write_key`]. `key` has [`Type::key_bytes`] bytes.
    fn write_item_key(&self, key: &mut [u8]);

    /// Writes the item to the start of `bytes`, in the layout of its [`Type`].
    fn write_bytes(&self, bytes: &mut [u8]) {
        self.lay_out(bytes);
    }

    /// Reads an item from the start of `bytes`, in the layout of its [`Type`].
    ///
    /// # Safety
    ///
    /// Each `bool` among the bytes must be 0 or 1.
    unsafe fn read_bytes(bytes: &[u8]) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Element> Item for T {
    const SEAL: Seal = Seal;

    type Vecs = DeviceVec<T>;
    type VecsSink<'a> = &'a mut DeviceVec<T>;
    type VecsWriter = ColumnWriter<T>;

    fn new_vecs(memory: &Arc<dyn Memory>) -> Self::Vecs {
        DeviceVec::new_in(memory)
    }

    fn vecs_sink(vecs: &mut Self::Vecs) -> Self::VecsSink<'_> {
        vecs
    }

    #[inline]
    fn zeroed() -> Self {
        // SAFETY: zero is a value of every scalar, and any scalars make an element.
        unsafe { std::mem::zeroed() }
    }

    #[inline]
    fn compare_item(&self, other: &Self) -> Ordering {
        self.compare(other)
    }

    #[inline]
    fn equals_item(&self, other: &Self) -> bool {
        self.equals(other)
    }

    #[inline]
    fn write_item_key(&self, key: &mut [u8]) {
        self.write_key(key);
    }

    #[inline]
    unsafe fn read_bytes(bytes: &[u8]) -> Self {
        // SAFETY: the slice has an element's length, and the caller vouches for its bools.
        unsafe { bytes[..size_of::<T>()].as_ptr().cast::<T>().read_unaligned() }
    }
}

macro_rules! tuple_item {
    ($($T:ident $_other:ident $i:tt),*) => {

        #[allow(unused, clippy::unused_unit, reason = "the empty tuple has no fields")]
        impl<$($T: Item),*> Item for ($($T,)*) {
            const SEAL: Seal = Seal;

            type Vecs = ($($T::Vecs,)*);
            type VecsSink<'a> = ($($T::VecsSink<'a>,)*);
            type VecsWriter = ($($T::VecsWriter,)*);

            fn new_vecs(memory: &Arc<dyn Memory>) -> Self::Vecs {
                ($($T::new_vecs(memory),)*)
            }

            fn vecs_sink(vecs: &mut Self::Vecs) -> Self::VecsSink<'_> {
                ($($T::vecs_sink(&mut vecs.$i),)*)
            }

            #[inline]
            fn zeroed() -> Self {
                ($($T::zeroed(),)*)
            }

            #[inline]
            fn compare_item(&self, other: &Self) -> Ordering {
                Ordering::Equal$(.then_with(|| self.$i.compare_item(&other.$i)))*
            }

            #[inline]
            fn equals_item(&self, other: &Self) -> bool {
                true $(&& self.$i.equals_item(&other.$i))*
            }

            #[inline]
            fn write_item_key(&self, key: &mut [u8]) {
                $(
                    let (field, key) = key.split_at_mut(const { $T::ITEM_TYPE.key_bytes() });
                    self.$i.write_item_key(field);
                )*
            }

            unsafe fn read_bytes(bytes: &[u8]) -> Self {
                let fields: &[Type] = const { &[$($T::ITEM_TYPE),*] };
                // SAFETY: each field's bytes are among those that the caller vouches for.
                unsafe { ($($T::read_bytes(&bytes[Type::offset(fields, $i)..]),)*) }
            }
        }
    };
}
tuple_item!();
for_tuples!(tuple_item);
