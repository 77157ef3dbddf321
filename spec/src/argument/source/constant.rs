use std::sync::Arc;

use super::Reader;
use crate::argument::Item;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{SourcePlan, Value};
use crate::item::limits::check_items;
use crate::memory::Memory;
use crate::seal::Seal;

/// One value, many times over. It takes no device memory.
#[doc(alias = "constant_iterator")]
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Constant<T> {
    value: T,
    len: usize,
}

impl<T: Item> Constant<T> {
    /// `len` copies of `value`.
    pub fn new(value: T, len: usize) -> Self {
        Self { value, len }
    }
}

impl<T: Item> Reader for Constant<T> {
    const SEAL: Seal = Seal;

    type Output = T;

    #[inline]
    fn length(&self) -> usize {
        self.len
    }

    #[inline]
    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> {
        check_items::<T>(self.len)
    }

    #[inline]
    unsafe fn read(&self, _: usize, _: &Faults) -> T {
        self.value
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Constant(Value::of(&self.value))
    }
}
