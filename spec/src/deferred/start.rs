//! The start value of a deferred scan or reduction.

use super::Scope;
use crate::argument::source::{Reader, Window, checked};
use crate::argument::{Constant, Item, Source};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::item::Element;
use crate::item::limits::check_same_len;
use crate::memory::{DeviceVec, Slice, SliceMut};
use crate::seal::Seal;

/// What a deferred scan or reduction starts from: an item, a vector or a slice of one element, or
/// a [`slice`](Source::slice) of one item of any source.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a start value of type `{T}`",
    note = "pass an item, or borrow a vector of one element, as in `&total`"
)]
pub trait Start<T: Item>: Copy {
    #[doc(hidden)]
    const SEAL: Seal;

    /// It as a source.
    #[doc(hidden)]
    fn start_reader(self) -> impl Reader<Output = T>;

    /// It on the host.
    ///
    /// # Safety
    ///
    /// Its reader is checked for the backend's memory, and has one item.
    #[doc(hidden)]
    unsafe fn fetch(self, backend: &impl Backend) -> Result<T> {
        // SAFETY: the caller's promise is the same.
        unsafe { Scratch::of(backend, self.start_reader())? }.get(0)
    }
}

impl<T: Item> Start<T> for T {
    const SEAL: Seal = Seal;

    fn start_reader(self) -> impl Reader<Output = T> {
        Constant::new(self, 1)
    }

    unsafe fn fetch(self, _: &impl Backend) -> Result<T> {
        Ok(self)
    }
}

macro_rules! sources {
    ($([$($generics:tt)*] $T:ty: $source:ty;)*) => {$(
        impl<$($generics)*> Start<$T> for $source {
            const SEAL: Seal = Seal;

            fn start_reader(self) -> impl Reader<Output = $T> {
                self.reader()
            }
        }
    )*};
}
sources! {
    [T: Element] T: &DeviceVec<T>;
    [T: Element] T: Slice<'_, T>;
    [T: Element] T: &SliceMut<'_, T>;
    [R: Reader] R::Output: Window<R>;
}

impl<B: Backend> Scope<'_, B> {
    /// Refuses a start that is not one item on this device.
    pub(super) fn check_start<T: Item>(&self, start: impl Start<T>) -> Result<()> {
        check_same_len(checked(start.start_reader(), self.memory())?.length(), 1)
    }
}
