//! The elements that many threads can read and write at once, and how the host does that.

use std::mem::transmute_copy;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU8, AtomicU16};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use crate::item::{Element, Integer};
use crate::seal::Seal;

/// A number of up to 64 bits, or a `bool`. An [`effect!`](crate::effect!) can `load` and `store`
/// one.
///
/// ```
/// # use upsweep_spec::{prelude::*, Atomic, Reference, Result};
/// fn set_all<T: Atomic>(dev: &Reference, vector: &mut DeviceVec<T>, value: T) -> Result<()> {
///     dev.for_each(Counting::new(0, vector.len()), effect!(|i: usize| vector.store(i, value)))
/// }
/// # let dev = Reference::new();
/// let mut flags = dev.zeros(2)?;
/// set_all(&dev, &mut flags, true)?;
/// assert_eq!(flags.to_vec()?, [true, true]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded and stored atomically",
    note = "lend a vector of numbers of up to 64 bits, or of `bool`s; for a struct, lend one for each field"
)]
#[allow(clippy::missing_safety_doc, reason = "the methods are hidden")]
pub trait Atomic: Element {
    #[doc(hidden)]
    const SEAL: Seal;

    /// This and every other method here need an aligned, initialised place in the host's memory,
    /// which no thread uses in any way but through these methods.
    #[doc(hidden)]
    unsafe fn atomic_load(place: *mut Self) -> Self;
    #[doc(hidden)]
    unsafe fn atomic_store(place: *mut Self, value: Self);
}

/// The read-modify-write operations that take one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are those of Rust's atomics")]
pub enum Update {
    Swap,
    FetchAdd,
    FetchSub,
    FetchMin,
    FetchMax,
    FetchAnd,
    FetchOr,
    FetchXor,
}

/// An integer of 32 or 64 bits. An [`effect!`](crate::effect!) has every atomic operation on one.
///
/// ```
/// # use upsweep_spec::{prelude::*, AtomicInteger, Reference, Result};
/// fn greatest<T: AtomicInteger>(dev: &Reference, items: &DeviceVec<T>) -> Result<T> {
///     let mut best = dev.collect(items.slice(..1))?;
///     dev.for_each(items, effect!(|item: T| best.fetch_max(0, item)))?;
///     best.get(0)
/// }
/// # let dev = Reference::new();
/// assert_eq!(greatest(&dev, &dev.upload(&[-7i64, -2, -9])?)?, -2);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has only `load` and `store` as atomic operations",
    note = "the others are for integers of 32 and 64 bits; to add up floats, use `scatter_reduce`"
)]
#[allow(clippy::missing_safety_doc, reason = "the methods are hidden")]
pub trait AtomicInteger: Atomic + Integer {
    #[doc(hidden)]
    unsafe fn atomic_update(place: *mut Self, update: Update, value: Self) -> Self;
    #[doc(hidden)]
    unsafe fn atomic_compare_and_swap(place: *mut Self, expected: Self, value: Self) -> Self;
}

macro_rules! atomics {
    ($($Word:ident: $($ty:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Atomic for $ty {
            const SEAL: Seal = Seal;

            #[inline(always)]
            unsafe fn atomic_load(place: *mut Self) -> Self {
                // SAFETY: the word has this type's size and alignment, and holds a value of it.
                unsafe { transmute_copy(&$Word::from_ptr(place.cast()).load(Relaxed)) }
            }

            #[inline(always)]
            unsafe fn atomic_store(place: *mut Self, value: Self) {
                // SAFETY: the word has this type's size and alignment, and takes any bits.
                unsafe { $Word::from_ptr(place.cast()).store(transmute_copy(&value), Relaxed) }
            }
        }
    )*)*};
}
atomics! {
    AtomicU8: u8, i8, bool;
    AtomicU16: u16, i16;
    AtomicU32: u32, i32, f32;
    AtomicU64: u64, i64, usize, isize, f64;
}
#[cfg(feature = "half")]
atomics!(AtomicU16: half::f16, half::bf16;);

macro_rules! atomic_integers {
    ($($ty:ty => $Atomic:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl AtomicInteger for $ty {
            #[inline(always)]
            unsafe fn atomic_update(place: *mut Self, update: Update, value: Self) -> Self {
                // SAFETY: the caller vouches for the place.
                let atomic = unsafe { $Atomic::from_ptr(place) };
                match update {
                    Update::Swap => atomic.swap(value, Relaxed),
                    Update::FetchAdd => atomic.fetch_add(value, Relaxed),
                    Update::FetchSub => atomic.fetch_sub(value, Relaxed),
                    Update::FetchMin => atomic.fetch_min(value, Relaxed),
                    Update::FetchMax => atomic.fetch_max(value, Relaxed),
                    Update::FetchAnd => atomic.fetch_and(value, Relaxed),
                    Update::FetchOr => atomic.fetch_or(value, Relaxed),
                    Update::FetchXor => atomic.fetch_xor(value, Relaxed),
                }
            }

            #[inline(always)]
            unsafe fn atomic_compare_and_swap(place: *mut Self, expected: Self, value: Self) -> Self {
                // SAFETY: the caller vouches for the place.
                let atomic = unsafe { $Atomic::from_ptr(place) };
                let (Ok(old) | Err(old)) = atomic.compare_exchange(expected, value, Relaxed, Relaxed);
                old
            }
        }
    )*};
}
atomic_integers!(u32 => AtomicU32, u64 => AtomicU64, usize => AtomicUsize);
atomic_integers!(i32 => AtomicI32, i64 => AtomicI64, isize => AtomicIsize);
