//! The comparison under which the greatest item is the one that [`Max`](crate::Max) gives.

use std::any::TypeId;
use std::sync::Arc;

use super::derived::plan_of;
use crate::argument::Item;
use crate::error::Result;
use crate::function::lower::Recipe;
use crate::function::plan::FuncPlan;
use crate::function::{BOOL, Body, Faults, Func};
use crate::item::Type;
use crate::memory::Memory;
use crate::seal::Seal;

/// Says whether its first parameter is greater than its second, field by field. Unlike in a sort,
/// a NaN is less than any number.
pub(crate) fn greater<T: Item>() -> Func<(T, T), bool, impl Body<(T, T), bool>> {
    Func::new(Greater)
}

#[derive(Clone, Copy)]
struct Greater;

impl<T: Item> Body<(T, T), bool> for Greater {
    const SEAL: Seal = Seal;

    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn call(&self, (a, b): (&T, &T), _: &Faults) -> bool {
        // Only an item that holds a NaN differs from itself.
        let (a_is_plain, b_is_plain) = (a.equals_item(a), b.equals_item(b));
        match T::ITEM_TYPE {
            _ if a_is_plain && b_is_plain => a.compare_item(b).is_gt(),
            Type::Scalar(_) => a_is_plain,
            _ => key_with_nans_first(a) > key_with_nans_first(b),
        }
    }

    fn plan(&self) -> FuncPlan {
        plan_of(TypeId::of::<(Self, T)>(), &Recipe::Greater, T::ITEM_TYPE, BOOL)
    }
}

#[cold]
fn key_with_nans_first<T: Item>(item: &T) -> Vec<u8> {
    let mut key = vec![0; T::ITEM_TYPE.key_bytes()];
    item.write_item_key(&mut key);
    put_nans_first(T::ITEM_TYPE, &mut key);
    key
}

/// In a sort key, a NaN has every bit set, and no number has every bit clear.
fn put_nans_first(ty: Type, mut key: &mut [u8]) {
    match ty {
        Type::Scalar(scalar) => {
            if scalar.is_float() && key.iter().all(|&byte| byte == u8::MAX) {
                key.fill(0);
            }
        }
        Type::Array(&element, _) => {
            key.chunks_mut(element.key_bytes()).for_each(|part| put_nans_first(element, part));
        }
        Type::Record(fields) => {
            for &field in fields {
                let (part, rest) = key.split_at_mut(field.key_bytes());
                put_nans_first(field, part);
                key = rest;
            }
        }
    }
}
