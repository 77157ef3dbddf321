//! The orders that keys can be sorted in.

use std::sync::Arc;

use crate::argument::Item;
use crate::error::Result;
use crate::function::plan::OrderPlan;
use crate::function::{Body, Faults, Func};
use crate::item::limits::check_items;
use crate::memory::Memory;
use crate::seal::Seal;

/// An order on keys: [`Ascending`], [`Descending`], a [`Direction`](crate::Direction), [`ByKey`],
/// [`ByLess`], or a tuple of orders, which works field by field.
///
/// Generic code turns one round with [`Reversed`], and compares by one, in a `func!`, with
/// [`less_of`](crate::func::less_of).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an order for `{K}`",
    note = "use `Ascending` or `Descending`, or wrap a `func!` in `ByKey` or `ByLess`"
)]
pub trait Order<K: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The length of what [`write_key`](Self::write_key) writes, or `None` if the order has a
    /// [`ByLess`] or strings in it, and so has no radix key.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    const KEY_BYTES: Option<usize>;

    /// Whether the order has a [`ByLess`] in it, and so can only compare keys.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    const HAS_COMPARATOR: bool = Self::KEY_BYTES.is_none();

    /// Refuses captures that are malformed or not in `memory`.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    /// Whether `a` goes strictly before `b`, on the host.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    unsafe fn less(&self, a: &K, b: &K, faults: &Faults) -> bool;

    /// Fills `bytes`, of length `KEY_BYTES`, with the radix key: a byte string that sorts as the
    /// key does.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], faults: &Faults);

    /// Gives `fields` the parts of a key that may hold strings, from the most significant on. The
    /// order must have no comparator. With `is_reversed`, it describes the opposite order.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    #[inline]
    unsafe fn visit_key(
        &self,
        key: &K,
        is_reversed: bool,
        fields: &mut impl KeyFields,
        faults: &Faults,
    ) {
        // SAFETY: the caller has run the check.
        let write = |bytes: &mut [u8]| unsafe { self.write_key(key, bytes, faults) };
        fields.fixed(Self::KEY_BYTES.unwrap_or(0), is_reversed, write);
    }

    /// Describes the order.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn plan(&self) -> OrderPlan;
}

/// Receives the parts of a key from [`Order::visit_key`]. Keys sort by their first parts, then by
/// their second, and so on. A part sorts by its bytes, in descending order if `is_reversed`.
pub trait KeyFields {
    /// A part that has this many `bytes` in every key. `write` fills a slice of that length.
    fn fixed(&mut self, bytes: usize, is_reversed: bool, write: impl FnOnce(&mut [u8]));

    /// A part of any length.
    fn string(&mut self, string: &[u8], is_reversed: bool);
}

/// Smallest first, as [`Element::compare`](crate::Element::compare) defines it.
#[doc(alias = "less")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Ascending;

/// Largest first, and so NaNs before all numbers. Equal keys still keep their order.
#[doc(alias = "greater")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Descending;

/// Ascending in a function of the key. It sorts at radix speed.
#[derive(Clone, Copy, Debug)]
pub struct ByKey<F>(pub F);

/// The order in which a function says whether its first parameter goes before its second.
#[derive(Clone, Copy, Debug)]
pub struct ByLess<F>(pub F);

/// The opposite of any order. Equal keys still keep their order.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference, Result};
/// # let dev = Reference::new();
/// use upsweep_spec::Reversed;
///
/// fn last(dev: &impl Backend, keys: &DeviceVec<i32>, order: impl Order<i32>) -> Result<i32> {
///     dev.top_k(keys, 1, Reversed(order))?.0.get(0)
/// }
/// assert_eq!(last(&dev, &dev.upload(&[2, -3, 1])?, ByKey(func!(|k: i32| k * k)))?, -3);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reversed<O>(pub O);

impl<F> ByKey<F> {
    /// Descending in the function.
    #[must_use]
    pub fn descending(self) -> Reversed<Self> {
        Reversed(self)
    }
}

impl<F> ByLess<F> {
    /// The order with the function's parameters swapped.
    #[must_use]
    pub fn descending(self) -> Reversed<Self> {
        Reversed(self)
    }
}

impl<K: Item> Order<K> for Ascending {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = Some(K::ITEM_TYPE.key_bytes());

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, _: &Faults) -> bool {
        a.compare_item(b).is_lt()
    }

    #[inline]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], _: &Faults) {
        key.write_item_key(bytes);
    }

    fn plan(&self) -> OrderPlan {
        OrderPlan::Ascending
    }
}

impl<K: Item> Order<K> for Descending {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = <Ascending as Order<K>>::KEY_BYTES;

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, _: &Faults) -> bool {
        b.compare_item(a).is_lt()
    }

    #[inline]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], faults: &Faults) {
        // SAFETY: `Ascending` has nothing to check.
        unsafe { Reversed(Ascending).write_key(key, bytes, faults) }
    }

    fn plan(&self) -> OrderPlan {
        OrderPlan::Reversed(Box::new(OrderPlan::Ascending))
    }
}

impl<K: Item, R: Item, B: Body<(K,), R>> Order<K> for ByKey<Func<(K,), R, B>> {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = Some(R::ITEM_TYPE.key_bytes());

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        check_items::<R>(0)?;
        self.0.body().check(memory)
    }

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, faults: &Faults) -> bool {
        // SAFETY: the caller has run the body's check.
        let key_of = |key| unsafe { self.0.body().call((key,), faults) };
        key_of(a).compare_item(&key_of(b)).is_lt()
    }

    #[inline]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], faults: &Faults) {
        // SAFETY: the caller has run the body's check.
        unsafe { self.0.body().call((key,), faults) }.write_item_key(bytes);
    }

    fn plan(&self) -> OrderPlan {
        OrderPlan::ByKey(self.0.body().plan())
    }
}

impl<K: Item, B: Body<(K, K), bool>> Order<K> for ByLess<Func<(K, K), bool, B>> {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = None;

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.body().check(memory)
    }

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, faults: &Faults) -> bool {
        // SAFETY: the caller has run the body's check.
        unsafe { self.0.body().call((a, b), faults) }
    }

    unsafe fn write_key(&self, _: &K, _: &mut [u8], _: &Faults) {
        unreachable!("a comparator has no key bytes");
    }

    fn plan(&self) -> OrderPlan {
        OrderPlan::ByLess(self.0.body().plan())
    }
}

impl<K: Item, O: Order<K>> Order<K> for Reversed<O> {
    const SEAL: Seal = Seal;

    const KEY_BYTES: Option<usize> = O::KEY_BYTES;

    const HAS_COMPARATOR: bool = O::HAS_COMPARATOR;

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.check(memory)
    }

    #[inline]
    unsafe fn less(&self, a: &K, b: &K, faults: &Faults) -> bool {
        // SAFETY: the caller has run the inner order's check.
        unsafe { self.0.less(b, a, faults) }
    }

    #[inline]
    unsafe fn write_key(&self, key: &K, bytes: &mut [u8], faults: &Faults) {
        // SAFETY: the caller has run the inner order's check.
        unsafe { self.0.write_key(key, bytes, faults) };
        xor_bytes(bytes, u8::MAX);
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
        unsafe { self.0.visit_key(key, !is_reversed, fields, faults) }
    }

    fn plan(&self) -> OrderPlan {
        OrderPlan::Reversed(Box::new(self.0.plan()))
    }
}

/// Flips the bits of `mask` in each byte. It works a word at a time, so that a number's radix key
/// stays in one register.
#[inline(always)]
pub(super) fn xor_bytes(bytes: &mut [u8], mask: u8) {
    let (words, rest) = bytes.as_chunks_mut();
    for word in words {
        *word = (u64::from_ne_bytes(*word) ^ u64::from_ne_bytes([mask; 8])).to_ne_bytes();
    }
    let (halves, rest) = rest.as_chunks_mut();
    for half in halves {
        *half = (u32::from_ne_bytes(*half) ^ u32::from_ne_bytes([mask; 4])).to_ne_bytes();
    }
    rest.iter_mut().for_each(|byte| *byte ^= mask);
}

const fn total(lengths: &[Option<usize>]) -> Option<usize> {
    let [first, rest @ ..] = lengths else { return Some(0) };
    match (*first, total(rest)) {
        (Some(first), Some(rest)) => Some(first + rest),
        _ => None,
    }
}

macro_rules! tuple_order {
    ($($K:ident $O:ident $i:tt),*) => {
        impl<$($K: Item, $O: Order<$K>),*> Order<($($K,)*)> for ($($O,)*) {
            const SEAL: Seal = Seal;

            const KEY_BYTES: Option<usize> = total(&[$($O::KEY_BYTES),*]);

            const HAS_COMPARATOR: bool = false $(|| $O::HAS_COMPARATOR)*;

            fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
                $(self.$i.check(memory)?;)*
                Ok(())
            }

            #[inline]
            unsafe fn less(&self, a: &($($K,)*), b: &($($K,)*), faults: &Faults) -> bool {
                // SAFETY: the caller has run each field's check.
                unsafe {$(
                    if self.$i.less(&a.$i, &b.$i, faults) {
                        return true;
                    }
                    if self.$i.less(&b.$i, &a.$i, faults) {
                        return false;
                    }
                )*}
                false
            }

            #[inline]
            #[allow(unused_variables, reason = "no bytes follow the last field's")]
            unsafe fn write_key(&self, key: &($($K,)*), bytes: &mut [u8], faults: &Faults) {
                $(
                    let (field, bytes) = bytes.split_at_mut($O::KEY_BYTES.unwrap_or(0));
                    // SAFETY: the caller has run each field's check.
                    unsafe { self.$i.write_key(&key.$i, field, faults) };
                )*
            }

            #[inline]
            unsafe fn visit_key(
                &self,
                key: &($($K,)*),
                is_reversed: bool,
                fields: &mut impl KeyFields,
                faults: &Faults,
            ) {
                // SAFETY: the caller has run each field's check.
                unsafe { $(self.$i.visit_key(&key.$i, is_reversed, fields, faults);)* }
            }

            fn plan(&self) -> OrderPlan {
                OrderPlan::Fields(vec![$(self.$i.plan()),*])
            }
        }
    };
}
for_tuples!(tuple_order);
