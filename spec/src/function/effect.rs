//! Functions with effects: the `effect!` macro, the type that it makes, and the native code of the
//! atomic operations.
//!
//! An effect is a [`Func`] that may capture lent vectors. Primitives may call a `Func` any number
//! of times and rely on its result, so the one inside an [`Effect`] reaches only `for_each`.

use std::fmt;
use std::sync::Arc;

use super::capture::{Captured, Helper};
use super::closure::FromMacro;
use super::ir::CaptureType;
use super::lower::Lowering;
use super::native::{Fetched, Host, Indexed};
use super::plan::{Capture, Column};
use super::{Func, Params};
use crate::error::Result;
use crate::item::{Atomic, AtomicInteger, Update};
use crate::memory::{Atomics, HostMemory, Memory};
use crate::seal::Seal;

/// Turns a closure that changes vectors into an [`Effect`], for
/// [`for_each`](crate::primitives::ForEachOps::for_each), which has the laws and more examples.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let mut counts = dev.zeros::<u32>(3)?;
/// dev.for_each(&dev.upload(&[2u8, 0, 2])?, effect!(|bin: u8| counts.fetch_add(bin as usize, 1)))?;
/// assert_eq!(counts.to_vec()?, [1, 0, 2]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// It can hold all that a [`func!`](crate::func!) can, and call other effects. It can also call the
/// methods below on a `DeviceVec`, a `SliceMut` or an [`Atomics`] from outside, which it then
/// borrows exclusively. Each takes a `usize` index first, and is one indivisible step.
///
/// | Elements | Method | The element becomes | It returns |
/// |---|---|---|---|
/// | Any [`Atomic`] | `load(i)` | | The element |
/// | | `store(i, x)` | `x` | `()` |
/// | Any [`AtomicInteger`] | `swap(i, x)` | `x` | The old element |
/// | | `compare_and_swap(i, expected, x)` | `x`, if it was `expected` | The old element |
/// | | `fetch_add(i, x)`, `fetch_sub(i, x)` | The sum or the difference, wrapping | The old element |
/// | | `fetch_min(i, x)`, `fetch_max(i, x)` | The lesser or the greater | The old element |
/// | | `fetch_and(i, x)`, `fetch_or(i, x)`, `fetch_xor(i, x)` | The bitwise result | The old element |
///
/// Such a vector has `len()` too, and `[i]` on it means `load(i)`. Floats have no `fetch_add`, since
/// the bits of the sum would depend on timing. `scatter_reduce` adds them up in a fixed order.
#[doc(alias = "atomic", alias = "atomicAdd", alias = "atomicCAS")]
#[macro_export]
macro_rules! effect {
    ($($closure:tt)*) => {
        $crate::func::runtime::expand_effect!($crate $($closure)*)
    };
}

pub use effect;

/// A function that changes vectors. [`effect!`](crate::effect!) makes one, and only `for_each` and
/// other effects can call it.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// use upsweep_spec::{Effect, func::Body};
///
/// fn mark(flags: &mut DeviceVec<bool>) -> Effect<(usize,), (), impl Body<(usize,), ()>> {
///     effect!(|i: usize| flags.store(i, true))
/// }
/// let mut flags = dev.zeros(3)?;
/// dev.for_each(Counting::new(1, 2), mark(&mut flags))?;
/// assert_eq!(flags.to_vec()?, [false, true, true]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[must_use = "an effect does nothing until `for_each` calls it"]
pub struct Effect<P, R, B>(pub(crate) Func<P, R, B>);

impl<P, R, B: Copy> Clone for Effect<P, R, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, R, B: Copy> Copy for Effect<P, R, B> {}

impl<P, R, B> fmt::Debug for Effect<P, R, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Effect")
    }
}

/// Wraps the function that `effect!` has made.
#[inline]
pub fn with_effects<P: Params, R, B>(function: Func<P, R, B>) -> Effect<P, R, B> {
    Effect(function)
}

/// Something outside an effect that it can call.
#[diagnostic::on_unimplemented(
    message = "an effect cannot call `{Self}`, which exists only on the host",
    note = "put `#[host_device]` on a `fn`, or write a closure as a `func!` or an `effect!`"
)]
#[allow(missing_docs, reason = "only the macro's output uses this")]
pub trait EffectHelper<Kind> {
    #[doc(hidden)]
    const SEAL: Seal;

    type Kept;
    type Name;
    /// The promise is that the result goes only into an effect.
    fn capture(&self, promise: FromMacro) -> Self::Kept;
}

#[diagnostic::do_not_recommend]
impl<H: Helper<Kind>, Kind> EffectHelper<(Kind,)> for H {
    const SEAL: Seal = Seal;

    type Kept = H::Kept;
    type Name = H::Name;
    fn capture(&self, _: FromMacro) -> H::Kept {
        Helper::capture(self)
    }
}

#[diagnostic::do_not_recommend]
impl<P, R, B: Copy> EffectHelper<()> for Effect<P, R, B> {
    const SEAL: Seal = Seal;

    type Kept = Func<P, R, B>;
    type Name = Func<P, R, B>;
    fn capture(&self, _: FromMacro) -> Func<P, R, B> {
        self.0
    }
}

/// A vector that an effect has borrowed. It is a type of its own so that a `func!`, which never
/// makes one, cannot capture an [`Atomics`].
#[derive(Clone, Copy)]
pub struct Lent<'a, T>(Atomics<'a, T>);

/// Out of range, each method raises a fault, changes nothing and gives zero.
#[allow(missing_docs, reason = "only the macro's output calls these methods")]
impl<'a, T: Atomic> Lent<'a, T> {
    #[inline]
    pub fn new(vector: Atomics<'a, T>) -> Self {
        Self(vector)
    }

    #[inline(always)]
    pub fn load(&self, index: usize, host: Host) -> T {
        // SAFETY: the place is a lent element.
        self.access(index, host, |place| unsafe { T::atomic_load(place) })
    }

    #[inline(always)]
    pub fn store(&self, index: usize, value: T, host: Host) {
        self.access(index, host, |place| {
            // SAFETY: the place is a lent element.
            unsafe { T::atomic_store(place, value) };
            value
        });
    }

    #[inline(always)]
    pub fn update(&self, update: Update, index: usize, value: T, host: Host) -> T
    where
        T: AtomicInteger,
    {
        // SAFETY: the place is a lent element.
        self.access(index, host, |place| unsafe { T::atomic_update(place, update, value) })
    }

    #[inline(always)]
    pub fn compare_and_swap(&self, index: usize, expected: T, value: T, host: Host) -> T
    where
        T: AtomicInteger,
    {
        // SAFETY: the place is a lent element.
        self.access(index, host, |place| unsafe {
            T::atomic_compare_and_swap(place, expected, value)
        })
    }

    /// Gives `operation` an element that is in range. `host` vouches that it is in the host's
    /// memory, and the loan that nothing but atomic operations use it.
    #[inline(always)]
    fn access(&self, index: usize, host: Host, operation: impl FnOnce(*mut T) -> T) -> T {
        let elements = self.0.0;
        if !host.in_range(index, elements.len()) {
            // SAFETY: zero is a value of every scalar.
            return unsafe { std::mem::zeroed() };
        }
        operation(HostMemory::pointer::<T>(elements.address()).wrapping_add(index))
    }
}

impl<T: Atomic> Captured for Lent<'_, T> {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.0.check_for(memory)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture(CaptureType::Lent(T::TYPE));
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        let (address, len) = (self.0.0.address(), self.0.0.len() as u64);
        captures.push(Capture::Lent(Column { ty: T::TYPE, address }, len));
    }
}

impl<T: Atomic> Indexed for Lent<'_, T> {
    const SEAL: Seal = Seal;

    type Place<'a>
        = Fetched<T>
    where
        Self: 'a;

    #[inline(always)]
    fn length(&self) -> usize {
        self.0.0.len()
    }

    #[inline(always)]
    fn at(&self, index: usize, host: Host) -> Fetched<T> {
        Fetched(self.load(index, host))
    }
}
