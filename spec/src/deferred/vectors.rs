//! The vectors that a recording works on.

use std::sync::Arc;

use crate::argument::packed::PackedReader;
use crate::argument::source::Reader;
use crate::argument::{AsSlice, Source};
use crate::error::Result;
use crate::item::Element;
use crate::memory::{DeviceVec, Memory, PackedVec, Slice, SliceMut};
use crate::seal::Seal;

/// What a [`Recording`](super::Recording) owns or borrows. It lends them out only as slices, which
/// cannot be resized, moved or freed.
///
/// | Given | Lent as |
/// |---|---|
/// | `DeviceVec`, `&mut DeviceVec`, `SliceMut` | [`SliceMut`] |
/// | `&DeviceVec`, `Slice` | [`Slice`] |
/// | `&PackedVec` | A source of its symbols |
/// | A tuple of up to six of these, or of tuples | A tuple |
#[diagnostic::on_unimplemented(
    message = "a recording cannot hold `{Self}`",
    note = "give it vectors, borrows or slices of them, or a tuple of those"
)]
pub trait Vectors {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The slices that it is lent as.
    type Slices<'s>;

    /// Refuses vectors that are malformed or in another memory.
    #[doc(hidden)]
    fn check_vectors(&self, memory: &Arc<dyn Memory>) -> Result<()>;

    /// Lends the vectors as those of `memory`.
    ///
    /// # Safety
    ///
    /// They have passed their check, their addresses are valid in `memory` too, and `self` stays
    /// borrowed exclusively during `'s`.
    #[doc(hidden)]
    unsafe fn lend<'s>(&mut self, memory: &'s Arc<dyn Memory>) -> Self::Slices<'s>;
}

macro_rules! lent_as {
    ($Slice:ident: $($vector:ty),*) => {$(
        impl<T: Element> Vectors for $vector {
            const SEAL: Seal = Seal;

            type Slices<'s> = $Slice<'s, T>;

            fn check_vectors(&self, memory: &Arc<dyn Memory>) -> Result<()> {
                self.as_slice().check(memory)
            }

            unsafe fn lend<'s>(&mut self, memory: &'s Arc<dyn Memory>) -> $Slice<'s, T> {
                let whole = self.as_slice();
                // SAFETY: the elements stay borrowed with `self`, and only where that is exclusive
                // are they lent for writing. The caller vouches for the memory.
                unsafe { $Slice::from_raw_parts(memory, whole.address(), whole.len()) }
            }
        }
    )*};
}
lent_as!(SliceMut: DeviceVec<T>, &mut DeviceVec<T>, SliceMut<'_, T>);
lent_as!(Slice: &DeviceVec<T>, Slice<'_, T>);

impl Vectors for &PackedVec {
    const SEAL: Seal = Seal;

    type Slices<'s> = PackedReader<'s>;

    fn check_vectors(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.reader().check(memory)
    }

    unsafe fn lend<'s>(&mut self, memory: &'s Arc<dyn Memory>) -> PackedReader<'s> {
        self.reader().in_memory(memory)
    }
}

macro_rules! tuple_vectors {
    ($($V:ident $_other:ident $i:tt),*) => {
        impl<$($V: Vectors),*> Vectors for ($($V,)*) {
            const SEAL: Seal = Seal;

            type Slices<'s> = ($($V::Slices<'s>,)*);

            fn check_vectors(&self, memory: &Arc<dyn Memory>) -> Result<()> {
                $(self.$i.check_vectors(memory)?;)*
                Ok(())
            }

            unsafe fn lend<'s>(&mut self, memory: &'s Arc<dyn Memory>) -> Self::Slices<'s> {
                // SAFETY: the caller's promises hold for each field.
                unsafe { ($(self.$i.lend(memory),)*) }
            }
        }
    };
}
for_tuples!(tuple_vectors);
