//! A direction of sorting that is chosen at run time.

use std::sync::Arc;

use super::order::xor_bytes;
use crate::argument::{Ascending, ByKey, ByLess, Descending, Item, KeyFields, Order};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::OrderPlan;
use crate::memory::Memory;
use crate::seal::Seal;

/// [`Ascending`] or [`Descending`], as a value. It is an [`Order`] for any key, alone or in a tuple
/// of orders, and gives just what the order that it names gives.
///
/// A direction is an argument of a kernel, so all combinations of directions share one compile. It
/// sorts at radix speed.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let (teams, scores) = (dev.upload(&[2u8, 1, 2, 1])?, dev.upload(&[10, 20, 30, 40])?);
/// for (best_first, expected) in [(false, [1, 3, 0, 2]), (true, [3, 1, 2, 0])] {
///     let by_score = Direction::descending_if(best_first);
///     assert_eq!(dev.argsort((&teams, &scores), (Ascending, by_score))?.to_vec()?, expected);
/// }
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Smallest first.
    #[default]
    Ascending,
    /// Largest first. Equal keys still keep their order.
    Descending,
}

impl Direction {
    /// `Descending` if `descending` is true, and otherwise `Ascending`.
    #[must_use]
    pub fn descending_if(descending: bool) -> Self {
        if descending { Self::Descending } else { Self::Ascending }
    }
}

impl From<Ascending> for Direction {
    fn from(_: Ascending) -> Self {
        Self::Ascending
    }
}

impl From<Descending> for Direction {
    fn from(_: Descending) -> Self {
        Self::Descending
    }
}

/// An order or its opposite, as a [`Direction`] says. Equal keys keep their order in both.
#[derive(Clone, Copy, Debug)]
pub struct Directed<O> {
    order: O,
    is_reversed: bool,
}

impl<O> Directed<O> {
    pub(crate) fn new(order: O, direction: Direction) -> Self {
        Self { order, is_reversed: direction == Direction::Descending }
    }
}

impl<F> ByKey<F> {
    /// Ascending or descending in the function, as `direction` says.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut keys = dev.upload(&[1, -3, 2])?;
    /// dev.sort(&mut keys, ByKey(func!(|k: i32| k * k)).in_direction(Direction::Descending))?;
    /// assert_eq!(keys.to_vec()?, [-3, 2, 1]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[must_use]
    pub fn in_direction(self, direction: Direction) -> Directed<Self> {
        Directed::new(self, direction)
    }
}

impl<F> ByLess<F> {
    /// This order, with the function's parameters swapped if `direction` is descending.
    #[must_use]
    pub fn in_direction(self, direction: Direction) -> Directed<Self> {
        Directed::new(self, direction)
    }
}

impl<K: Item, O: Order<K>> Order<K> for Directed<O> {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = O::KEY_BYTES;

    const HAS_COMPARATOR: bool = O::HAS_COMPARATOR;

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.order.check(memory)
    }

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, faults: &Faults) -> bool {
        let (a, b) = if self.is_reversed { (b, a) } else { (a, b) };
        // SAFETY: the caller has run the inner order's check.
        unsafe { self.order.less(a, b, faults) }
    }

    #[inline]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], faults: &Faults) {
        // SAFETY: the caller has run the inner order's check.
        unsafe { self.order.write_key(key, bytes, faults) };
        xor_bytes(bytes, if self.is_reversed { u8::MAX } else { 0 });
    }

    #[inline]
    unsafe fn visit_key(
        &self,
        key: &K,
        is_reversed: bool,
        fields: &mut impl KeyFields,
        faults: &Faults,
    ) {
        // SAFETY: the caller has run the inner order's check.
        unsafe { self.order.visit_key(key, is_reversed != self.is_reversed, fields, faults) }
    }

    fn plan(&self) -> OrderPlan {
        OrderPlan::Directed(Box::new(self.order.plan()), self.is_reversed)
    }
}

impl<K: Item> Order<K> for Direction {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = <Ascending as Order<K>>::KEY_BYTES;

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, faults: &Faults) -> bool {
        // SAFETY: `Ascending` has nothing to check.
        unsafe { Directed::new(Ascending, *self).less(a, b, faults) }
    }

    #[inline]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], faults: &Faults) {
        // SAFETY: `Ascending` has nothing to check.
        unsafe { Directed::new(Ascending, *self).write_key(key, bytes, faults) }
    }

    fn plan(&self) -> OrderPlan {
        Order::<K>::plan(&Directed::new(Ascending, *self))
    }
}
