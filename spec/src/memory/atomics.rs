//! A vector that is lent to functions with effects.

use std::fmt;

use crate::item::Atomic;
use crate::memory::{DeviceVec, Slice, SliceMut};

/// Elements on a device, lent to any number of [`effect!`](crate::effect!)s. Nothing else can read
/// or write them while it lives.
///
/// An effect borrows a vector exclusively by itself, so this is needed only to share one among
/// several effects.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let mut degrees = dev.zeros::<u32>(3)?;
/// let lent = degrees.atomics();
/// let count = effect!(|vertex: usize| lent.fetch_add(vertex, 1));
/// let is_new = effect!(|vertex: usize| lent.load(vertex) == 0);
/// dev.for_each(&dev.upload(&[0, 0, 2])?, count)?;
/// dev.for_each(Counting::new(0, 3), effect!(|v: usize| if is_new(v) { lent.store(v, 9) }))?;
/// assert_eq!(degrees.to_vec()?, [2, 9, 1]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "lending a vector does nothing until an effect uses it"]
pub struct Atomics<'a, T>(
    /// This must never be read as a source, since its elements change.
    pub(crate) Slice<'a, T>,
);

impl<T: Atomic> Atomics<'_, T> {
    /// `effect!` calls the method of this name on whatever it borrows.
    #[doc(hidden)]
    pub fn atomics(self) -> Self {
        self
    }
}

impl<T: Atomic> DeviceVec<T> {
    /// Lends the elements to several effects. [`Atomics`] has an example.
    pub fn atomics(&mut self) -> Atomics<'_, T> {
        Atomics(Self::slice(self, ..))
    }
}

impl<T: Atomic> SliceMut<'_, T> {
    /// Lends the elements to several effects. [`Atomics`] has an example.
    pub fn atomics(&mut self) -> Atomics<'_, T> {
        Atomics(self.0)
    }
}

impl<T: Atomic> fmt::Debug for Atomics<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
