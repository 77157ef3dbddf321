//! Ways to combine two items, and to tell whether two keys are equal.

use std::any::TypeId;
use std::convert::identity;
use std::sync::Arc;

use super::derived::plan_of;
use crate::argument::Item;
use crate::error::Result;
use crate::function::lower::Recipe;
use crate::function::plan::{FuncPlan, OperatorPlan};
use crate::function::{Body, Faults, Func};
use crate::item::{Bits, Combine, Number, Numeric, Type};
use crate::memory::Memory;
use crate::seal::Seal;

/// An associative way to combine two items: a built-in such as [`Add`], any `func!` of two
/// parameters, or a tuple of operators, which works field by field.
///
/// It need not be commutative or have an identity.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operator on `{T}`",
    note = "use one such as `Add`, a `func!` of two items, or for a tuple a tuple of operators"
)]
pub trait Operator<T: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The type in which totals are kept: `f32` for [`Add`] on a half, and otherwise `T`.
    #[doc(hidden)]
    type Accumulator: Item;

    /// The operator that combines accumulators.
    #[doc(hidden)]
    type Widened: Operator<Self::Accumulator>;

    #[doc(hidden)]
    fn widened(self) -> Self::Widened;

    #[doc(hidden)]
    fn widen(item: &T) -> Self::Accumulator;

    #[doc(hidden)]
    fn narrow(total: &Self::Accumulator) -> T;

    /// Refuses captures that are malformed or not in `memory`.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    /// Combines two items on the host.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    unsafe fn apply(&self, left: &T, right: &T, faults: &Faults) -> T;

    /// Describes the operator.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn plan(&self) -> OperatorPlan;
}

/// The items of [`Operator`] that say how to convert a `$T` to and from its accumulator.
macro_rules! accumulates_in {
    ($Accumulator:ty, $T:ty, $widen:expr, $narrow:expr) => {
        type Accumulator = $Accumulator;
        type Widened = Self;

        #[inline(always)]
        fn widened(self) -> Self {
            self
        }

        #[inline(always)]
        fn widen(item: &$T) -> $Accumulator {
            $widen(*item)
        }

        #[inline(always)]
        fn narrow(total: &$Accumulator) -> $T {
            $narrow(*total)
        }
    };
}

macro_rules! built_in {
    ($($(#[$doc:meta])* $name:ident, $alias:literal, $bound:ident, $apply:expr, $Accumulator:ty, $widen:expr, $narrow:expr;)*) => {$(
        $(#[$doc])*
        #[doc(alias = $alias)]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: $bound> Operator<T> for $name {
            const SEAL: Seal = Seal;

            accumulates_in!($Accumulator, T, $widen, $narrow);

            #[inline]
            unsafe fn apply(&self, left: &T, right: &T, _: &Faults) -> T {
                $apply(*left, *right)
            }

            fn plan(&self) -> OperatorPlan {
                on_each_number(OperatorPlan::$name, TypeId::of::<(Self, T)>(), T::TYPE)
            }
        }
    )*};
}
built_in! {
    /// The sum, of a number or of each number in a [`Numeric`] item. Integers wrap. Halves are
    /// added up in `f32`, and each result is rounded once.
    Add, "plus", Numeric, T::each_number::<Add>, T::Total, T::to_total, T::from_total;
    /// The product. Integers wrap.
    Mul, "multiplies", Number, T::product, T, identity, identity;
    /// The lesser, as [`Number::least`] defines it, of a number or of each in a [`Numeric`] item.
    Min, "minimum", Numeric, T::each_number::<Min>, T, identity, identity;
    /// The greater, as [`Number::greatest`] defines it, of a number or of each in a [`Numeric`]
    /// item.
    Max, "maximum", Numeric, T::each_number::<Max>, T, identity, identity;
    /// Bitwise and.
    BitAnd, "bit_and", Bits, T::bitand, T, identity, identity;
    /// Bitwise or.
    BitOr, "bit_or", Bits, T::bitor, T, identity, identity;
    /// Bitwise exclusive or.
    BitXor, "bit_xor", Bits, T::bitxor, T, identity, identity;
}

macro_rules! combine {
    ($($name:ident $function:ident),*) => {$(
        #[doc(hidden)]
        impl Combine for $name {
            #[inline(always)]
            fn numbers<T: Number>(a: T, b: T) -> T {
                T::$function(a, b)
            }
        }
    )*};
}
combine!(Add sum, Min least, Max greatest);

/// The plan of a built-in operator on items of type `ty`. For an array or a struct it is a
/// function, so a backend meets the plain operators only on scalars.
#[inline]
fn on_each_number(plain: OperatorPlan, id: TypeId, ty: Type) -> OperatorPlan {
    match ty {
        Type::Scalar(_) => plain,
        _ => OperatorPlan::Func(plan_of(id, &Recipe::Combine(plain), ty, ty)),
    }
}

impl<T: Item, B: Body<(T, T), T>> Operator<T> for Func<(T, T), T, B> {
    const SEAL: Seal = Seal;

    accumulates_in!(T, T, identity, identity);

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.body().check(memory)
    }

    #[inline]
    unsafe fn apply(&self, left: &T, right: &T, faults: &Faults) -> T {
        // SAFETY: the caller has run the body's check.
        unsafe { self.body().call((left, right), faults) }
    }

    fn plan(&self) -> OperatorPlan {
        OperatorPlan::Func(self.body().plan())
    }
}

macro_rules! tuple_operator {
    ($($T:ident $O:ident $i:tt),*) => {
        impl<$($T: Item, $O: Operator<$T>),*> Operator<($($T,)*)> for ($($O,)*) {
            const SEAL: Seal = Seal;

            type Accumulator = ($($O::Accumulator,)*);
            type Widened = ($($O::Widened,)*);

            #[inline(always)]
            fn widened(self) -> Self::Widened {
                ($(self.$i.widened(),)*)
            }

            #[inline(always)]
            fn widen(item: &($($T,)*)) -> Self::Accumulator {
                ($($O::widen(&item.$i),)*)
            }

            #[inline(always)]
            fn narrow(total: &Self::Accumulator) -> ($($T,)*) {
                ($($O::narrow(&total.$i),)*)
            }

            fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
                $(self.$i.check(memory)?;)*
                Ok(())
            }

            #[inline]
            unsafe fn apply(&self, a: &($($T,)*), b: &($($T,)*), faults: &Faults) -> ($($T,)*) {
                // SAFETY: the caller has run each field's check.
                unsafe { ($(self.$i.apply(&a.$i, &b.$i, faults),)*) }
            }

            fn plan(&self) -> OperatorPlan {
                OperatorPlan::Fields(vec![$(self.$i.plan()),*])
            }
        }
    };
}
for_tuples!(tuple_operator);

/// Says whether two neighbouring keys are in one run: [`Equal`], or a `func!` that takes the
/// earlier key and the later one.
pub trait Equality<K: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Refuses captures that are malformed or not in `memory`.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    /// Compares two neighbours on the host.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    unsafe fn same(&self, earlier: &K, later: &K, faults: &Faults) -> bool;

    /// The user's function, or `None` for [`Equal`].
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn plan(&self) -> Option<FuncPlan>;
}

/// The equality of [`Element::equals`](crate::Element::equals).
#[derive(Clone, Copy, Debug, Default)]
pub struct Equal;

impl<K: Item> Equality<K> for Equal {
    const SEAL: Seal = Seal;

    #[inline]
    unsafe fn same(&self, earlier: &K, later: &K, _: &Faults) -> bool {
        earlier.equals_item(later)
    }

    fn plan(&self) -> Option<FuncPlan> {
        None
    }
}

impl<K: Item, B: Body<(K, K), bool>> Equality<K> for Func<(K, K), bool, B> {
    const SEAL: Seal = Seal;

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.body().check(memory)
    }

    #[inline]
    unsafe fn same(&self, earlier: &K, later: &K, faults: &Faults) -> bool {
        // SAFETY: the caller has run the body's check.
        unsafe { self.body().call((earlier, later), faults) }
    }

    fn plan(&self) -> Option<FuncPlan> {
        Some(self.body().plan())
    }
}
