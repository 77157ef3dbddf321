//! Vectors that hold items of any type for the length of one call.

use crate::sink::{ColumnWriter, Writer};
use crate::source::{Reader, Zip};
use crate::target::Slots;
use crate::{Backend, Constant, DeviceVec, Discard, Element, Item, Result, Sink, Slice};

/// The [`Item::Vecs`] of a `T`: a vector, or a tuple of these.
pub trait Columns<T: Item> {
    type Reader<'a>: Reader<Output = T>
    where
        Self: 'a;
    type Writer: Writer<T>;

    /// The places of vectors that each have `len` items.
    fn slots(&self, len: usize) -> Slots<Self::Reader<'_>, Self::Writer>;

    /// Copies one item to the host.
    fn item(&self, index: usize) -> Result<T>;
}

impl<T: Element> Columns<T> for DeviceVec<T> {
    type Reader<'a> = Slice<'a, T>;
    type Writer = ColumnWriter<T>;

    fn slots(&self, _: usize) -> Slots<Slice<'_, T>, ColumnWriter<T>> {
        Slots { reader: self.slice(..), writer: ColumnWriter::at(self.address()) }
    }

    fn item(&self, index: usize) -> Result<T> {
        self.get(index)
    }
}

impl Columns<()> for () {
    type Reader<'a> = Constant<()>;
    type Writer = Discard;

    fn slots(&self, len: usize) -> Slots<Constant<()>, Discard> {
        Slots { reader: Constant::new((), len), writer: Discard::new() }
    }

    fn item(&self, _: usize) -> Result<()> {
        Ok(())
    }
}

macro_rules! tuple_columns {
    ($($T:ident $C:ident $i:tt),*) => {
        impl<$($T: Item, $C: Columns<$T>),*> Columns<($($T,)*)> for ($($C,)*) {
            type Reader<'a> = Zip<($($C::Reader<'a>,)*)> where Self: 'a;
            type Writer = ($($C::Writer,)*);

            fn slots(&self, len: usize) -> Slots<Self::Reader<'_>, Self::Writer> {
                let fields = ($(self.$i.slots(len),)*);
                Slots { reader: Zip(($(fields.$i.reader,)*)), writer: ($(fields.$i.writer,)*) }
            }

            fn item(&self, index: usize) -> Result<($($T,)*)> {
                Ok(($(self.$i.item(index)?,)*))
            }
        }
    };
}
for_tuples!(tuple_columns);

type ReaderOf<'a, T> = <<T as Item>::Vecs as Columns<T>>::Reader<'a>;
type WriterOf<T> = <<T as Item>::Vecs as Columns<T>>::Writer;

/// The values of a call that has keys alone.
pub(crate) fn no_values(len: usize) -> Slots<Constant<()>, Discard> {
    ().slots(len)
}

/// Items on their way from one core primitive to the next.
pub(crate) struct Scratch<T: Item> {
    vecs: T::Vecs,
    len: usize,
}

impl<T: Item> Scratch<T> {
    /// The items that `write` puts in a sink. It returns how many there are.
    pub(crate) fn filled(
        backend: &impl Backend,
        write: impl FnOnce(T::VecsSink<'_>) -> Result<usize>,
    ) -> Result<Self> {
        let mut vecs = T::new_vecs(backend.memory());
        let len = write(T::vecs_sink(&mut vecs))?;
        Ok(Self { vecs, len })
    }

    /// A copy of `input`.
    ///
    /// # Safety
    ///
    /// `input` has passed its check for the backend's memory.
    pub(crate) unsafe fn of(
        backend: &impl Backend,
        input: impl Reader<Output = T>,
    ) -> Result<Self> {
        Self::filled(backend, |sink| {
            // SAFETY: the caller's promise is the same.
            unsafe { sink.receive(backend, input) }.map(|()| input.length())
        })
    }

    pub(crate) fn reader(&self) -> ReaderOf<'_, T> {
        self.vecs.slots(self.len).reader
    }

    pub(crate) fn slots(&mut self) -> Slots<ReaderOf<'_, T>, WriterOf<T>> {
        self.vecs.slots(self.len)
    }

    /// Copies one item to the host.
    pub(crate) fn get(&self, index: usize) -> Result<T> {
        self.vecs.item(index)
    }
}
