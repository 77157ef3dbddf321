//! Ways to combine two items, and to tell whether two keys are equal.

use std::sync::Arc;

use crate::func::Body;
use crate::plan::{FuncPlan, OperatorPlan};
use crate::sealed::Seal;
use crate::{Bits, Faults, Func, Item, Memory, Number, Result};

/// An associative way to combine two items: a built-in such as [`Add`], any `func!` of two
/// parameters, or a tuple of operators, which works field by field.
///
/// It need not be commutative or have an identity. The methods are for backends.
pub trait Operator<T: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Refuses captures that are malformed or not in `memory`.
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    /// Combines two items on the host.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    unsafe fn apply(&self, left: &T, right: &T, faults: &Faults) -> T;

    /// Describes the operator.
    fn plan(&self) -> OperatorPlan;
}

macro_rules! built_in {
    ($(#[$doc:meta] $name:ident, $alias:literal, $bound:ident, $apply:expr;)*) => {$(
        #[$doc]
        #[doc(alias = $alias)]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;


        impl<T: $bound> Operator<T> for $name {
            const SEAL: Seal = Seal;

            #[inline]
            unsafe fn apply(&self, left: &T, right: &T, _: &Faults) -> T {
                $apply(*left, *right)
            }

            fn plan(&self) -> OperatorPlan {
                OperatorPlan::$name
            }
        }
    )*};
}
built_in! {
    /// The sum. Integers wrap.
    Add, "plus", Number, T::sum;
    /// The product. Integers wrap.
    Mul, "multiplies", Number, T::product;
    /// The lesser, as [`Number::least`] defines it.
    Min, "minimum", Number, T::least;
    /// The greater, as [`Number::greatest`] defines it.
    Max, "maximum", Number, T::greatest;
    /// Bitwise and.
    BitAnd, "bit_and", Bits, T::bitand;
    /// Bitwise or.
    BitOr, "bit_or", Bits, T::bitor;
    /// Bitwise exclusive or.
    BitXor, "bit_xor", Bits, T::bitxor;
}

impl<T: Item, B: Body<(T, T), T>> Operator<T> for Func<(T, T), T, B> {
    const SEAL: Seal = Seal;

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
/// earlier key and the later one. The methods are for backends.
pub trait Equality<K: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Refuses captures that are malformed or not in `memory`.
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    /// Compares two neighbours on the host.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory.
    unsafe fn same(&self, earlier: &K, later: &K, faults: &Faults) -> bool;

    /// The user's function, or `None` for [`Equal`].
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
