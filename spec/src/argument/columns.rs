//! The vectors that hold items of any type: one for an element, and a tuple of them for a tuple.

use super::sink::{ColumnWriter, Writer};
use super::source::{Reader, Zip};
use super::target::Slots;
use super::{BoundedVec, Constant, Discard, Item, ResultLength};
use crate::error::Result;
use crate::item::Element;
use crate::item::limits::check_same_len;
use crate::memory::{DeviceVec, Slice, host_vec};

/// The [`Item::Vecs`] of a `T`: a vector, or a tuple of these.
pub trait Columns<T: Item> {
    type Reader<'a>: Reader<Output = T>
    where
        Self: 'a;
    type Writer: Writer<T>;
    /// The same vectors as the result of a deferred call.
    type Bounded;

    /// Makes each vector a [`BoundedVec`] of this length.
    fn bounded(self, len: &ResultLength) -> Self::Bounded;

    /// The places of vectors that each have `len` items.
    fn slots(&self, len: usize) -> Slots<Self::Reader<'_>, Self::Writer>;

    /// Copies one item to the host.
    fn item(&self, index: usize) -> Result<T>;

    /// The length of the longest vector, or zero if there is none.
    fn rows(&self) -> usize;

    /// Copies all items to the host, unless some vector has other than `len`.
    fn download(&self, len: usize) -> Result<Vec<T>>;
}

impl<T: Element> Columns<T> for DeviceVec<T> {
    type Reader<'a> = Slice<'a, T>;
    type Writer = ColumnWriter<T>;
    type Bounded = BoundedVec<T>;

    fn bounded(self, len: &ResultLength) -> BoundedVec<T> {
        BoundedVec::new(self, len.clone())
    }

    fn slots(&self, _: usize) -> Slots<Slice<'_, T>, ColumnWriter<T>> {
        Slots { reader: self.slice(..), writer: ColumnWriter::at(self.address()) }
    }

    fn item(&self, index: usize) -> Result<T> {
        self.get(index)
    }

    fn rows(&self) -> usize {
        self.len()
    }

    fn download(&self, len: usize) -> Result<Vec<T>> {
        check_same_len(len, self.len())?;
        self.to_vec()
    }
}

impl Columns<()> for () {
    type Reader<'a> = Constant<()>;
    type Writer = Discard;
    type Bounded = ();

    fn bounded(self, _: &ResultLength) {}

    fn slots(&self, len: usize) -> Slots<Constant<()>, Discard> {
        Slots { reader: Constant::new((), len), writer: Discard::new() }
    }

    fn item(&self, _: usize) -> Result<()> {
        Ok(())
    }

    fn rows(&self) -> usize {
        0
    }

    fn download(&self, len: usize) -> Result<Vec<()>> {
        Ok(vec![(); len])
    }
}

macro_rules! tuple_columns {
    ($($T:ident $C:ident $i:tt),*) => {
        impl<$($T: Item, $C: Columns<$T>),*> Columns<($($T,)*)> for ($($C,)*) {
            type Reader<'a> = Zip<($($C::Reader<'a>,)*)> where Self: 'a;
            type Writer = ($($C::Writer,)*);
            type Bounded = ($($C::Bounded,)*);

            fn bounded(self, len: &ResultLength) -> Self::Bounded {
                ($(self.$i.bounded(len),)*)
            }

            fn slots(&self, len: usize) -> Slots<Self::Reader<'_>, Self::Writer> {
                let fields = ($(self.$i.slots(len),)*);
                Slots { reader: Zip(($(fields.$i.reader,)*)), writer: ($(fields.$i.writer,)*) }
            }

            fn item(&self, index: usize) -> Result<($($T,)*)> {
                Ok(($(self.$i.item(index)?,)*))
            }

            fn rows(&self) -> usize {
                0$(.max(self.$i.rows()))*
            }

            fn download(&self, len: usize) -> Result<Vec<($($T,)*)>> {
                let (fields, mut items) = (($(self.$i.download(len)?,)*), host_vec(len)?);
                items.extend((0..len).map(|index| ($(fields.$i[index],)*)));
                Ok(items)
            }
        }
    };
}
for_tuples!(tuple_columns);
