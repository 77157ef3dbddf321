//! Orders, operators and equalities as functions, so that a primitive can be written with `func!`.

use std::any::TypeId;
use std::sync::Arc;

use crate::argument::{Equality, Item, Operator, Order};
use crate::error::Result;
use crate::function::closure::function_of;
use crate::function::lower::{Recipe, lower_cast};
use crate::function::plan::FuncPlan;
use crate::function::{BOOL, Body, Faults, Func};
use crate::item::Type;
use crate::memory::Memory;
use crate::seal::Seal;

macro_rules! derived {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident($Trait:ident) -> $R:ty, $result:expr, $Body:ident, $call:ident;)*) => {$(
        #[derive(Clone, Copy)]
        struct $Body<X>(X);


        impl<T: Item, X: $Trait<T>> Body<(T, T), $R> for $Body<X> {
            const SEAL: Seal = Seal;

            fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
                self.0.check(memory)
            }

            #[inline(always)]
            unsafe fn call(&self, (a, b): (&T, &T), faults: &Faults) -> $R {
                // SAFETY: the caller has run the check.
                unsafe { self.0.$call(a, b, faults) }
            }

            fn plan(&self) -> FuncPlan {
                let recipe = Recipe::$Body(self.0.plan());
                plan_of(typeid::of::<(Self, T)>(), &recipe, T::ITEM_TYPE, $result)
            }
        }

        $(#[$doc])*
        $vis fn $name<T: Item>(of: impl $Trait<T>) -> Func<(T, T), $R, impl Body<(T, T), $R>> {
            Func::new($Body(of))
        }
    )*};
}
derived! {
    /// The function that says whether its first parameter goes before its second in an order.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference, func::less_of};
    /// # let dev = Reference::new();
    /// let less = less_of(Ascending);
    /// let below_nan = dev.transform(Constant::new(1.0, 1), func!(|x: f32| less(x, f32::NAN)))?;
    /// assert_eq!(below_nan.to_vec()?, [true]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    pub fn less_of(Order) -> bool, BOOL, Less, less;
    pub(crate) fn combine_of(Operator) -> T, T::ITEM_TYPE, Combine, apply;
    pub(crate) fn same_of(Equality) -> bool, BOOL, Same, same;
}

pub(super) fn plan_of(id: TypeId, recipe: &Recipe, item: Type, result: Type) -> FuncPlan {
    recipe.plan(function_of(id, &|| recipe.lower(item, result)))
}

/// The function that casts each scalar of a `From` to the one in its place in a `To`, or `None` if
/// the two types are the same.
pub(crate) fn cast_plan<From: Item, To: Item>() -> Option<FuncPlan> {
    if TypeId::of::<From>() == TypeId::of::<To>() {
        return None;
    }
    let lower = || lower_cast(From::ITEM_TYPE, To::ITEM_TYPE);
    let function = function_of(TypeId::of::<fn(From) -> To>(), &lower);
    Some(FuncPlan { function, captures: Vec::new(), can_fault: false })
}
