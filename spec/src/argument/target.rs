//! Storage that a call changes in place.

use std::sync::Arc;

use crate::argument::Item;
use crate::argument::sink::{ColumnWriter, Writer};
use crate::argument::source::{Reader, Zip, checked};
use crate::error::Result;
use crate::function::plan::Column;
use crate::item::Element;
use crate::memory::{DeviceVec, Memory, Slice, SliceMut};
use crate::seal::Seal;

/// What a sort or an in-place scan works on: `&mut DeviceVec`, a [`SliceMut`], or a tuple of
/// targets of one length.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a target, or a tuple of up to six",
    note = "borrow a device vector, as in `&mut vector` or `vector.slice_mut(..)`",
    note = "a tuple has at most six columns: nest any more, as in `((a, b, c, d), (e, f, g))`"
)]
pub trait Target: Sized {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The type of its items.
    type Item: Item;
    /// The form in which backends read it.
    type Reader: Reader<Output = Self::Item>;
    /// The form in which backends write it.
    type Writer: Writer<Self::Item>;

    /// Turns it into the form in which backends use it.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn slots(self) -> Slots<Self::Reader, Self::Writer>;
}

/// A target as backends see it: a reader and a writer of the same places.
#[cfg_attr(not(feature = "port"), doc(hidden))]
#[derive(Clone, Copy, Debug)]
pub struct Slots<R, W> {
    /// Reads the items.
    pub reader: R,
    /// Overwrites the items.
    pub writer: W,
}

impl<R: Reader, W> Slots<R, W> {
    /// The vectors that hold the items, one for each element among their fields, in order.
    pub fn columns(&self) -> Vec<Column> {
        self.reader.plan().columns()
    }
}

/// The slots of `target`, once they are known to be fit for a call on `memory`.
pub(crate) fn checked_slots<T: Target>(
    target: T,
    memory: &Arc<dyn Memory>,
) -> Result<Slots<T::Reader, T::Writer>> {
    let slots = target.slots();
    checked(slots.reader, memory).map(|_| slots)
}

impl<'a, T: Element> Target for SliceMut<'a, T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Slice<'a, T>;
    type Writer = ColumnWriter<T>;

    fn slots(self) -> Slots<Self::Reader, Self::Writer> {
        Slots { reader: self.0, writer: ColumnWriter::at(self.address()) }
    }
}

impl<'a, T: Element> Target for &'a mut DeviceVec<T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Slice<'a, T>;
    type Writer = ColumnWriter<T>;

    fn slots(self) -> Slots<Self::Reader, Self::Writer> {
        self.slice_mut(..).slots()
    }
}

impl<'a, T: Element> Target for &'a mut SliceMut<'_, T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Slice<'a, T>;
    type Writer = ColumnWriter<T>;

    fn slots(self) -> Slots<Self::Reader, Self::Writer> {
        self.slice_mut(..).slots()
    }
}

/// What [`Scope::take_mut`](crate::Scope::take_mut) makes: the start of a target.
#[derive(Debug)]
#[must_use = "a target does nothing until a primitive changes it"]
pub struct TakeMut<R, W>(pub(crate) Slots<R, W>);

impl<R: Reader, W: Writer<R::Output>> Target for TakeMut<R, W> {
    const SEAL: Seal = Seal;

    type Item = R::Output;
    type Reader = R;
    type Writer = W;

    fn slots(self) -> Slots<R, W> {
        self.0
    }
}

macro_rules! tuple_target {
    ($($T:ident $_other:ident $i:tt),*) => {
        impl<$($T: Target),*> Target for ($($T,)*) {
            const SEAL: Seal = Seal;

            type Item = ($($T::Item,)*);
            type Reader = Zip<($($T::Reader,)*)>;
            type Writer = ($($T::Writer,)*);

            fn slots(self) -> Slots<Self::Reader, Self::Writer> {
                let fields = ($(self.$i.slots(),)*);
                Slots { reader: Zip(($(fields.$i.reader,)*)), writer: ($(fields.$i.writer,)*) }
            }
        }
    };
}
for_tuples!(tuple_target);

/// What a fill or a scatter overwrites: any [`Target`], or `&mut PackedVec`. It keeps its length.
pub trait Overwrite<T: Item> {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The form in which backends read it.
    type Reader: Reader<Output = T>;
    /// The form in which backends write it.
    type Writer: Writer<T>;

    /// Whether two writes to one place at once can leave a mixture of the two items.
    #[doc(hidden)]
    const CAN_TEAR: bool;

    /// Its slots, once it is known to be fit for a call on `memory`.
    #[doc(hidden)]
    fn places(self, memory: &Arc<dyn Memory>) -> Result<Slots<Self::Reader, Self::Writer>>;
}

impl<T: Target> Overwrite<T::Item> for T {
    const SEAL: Seal = Seal;
    const CAN_TEAR: bool = false;

    type Reader = T::Reader;
    type Writer = T::Writer;

    fn places(self, memory: &Arc<dyn Memory>) -> Result<Slots<T::Reader, T::Writer>> {
        checked_slots(self, memory)
    }
}
