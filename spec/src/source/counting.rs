use std::sync::Arc;

use super::Reader;
use crate::limits::check_items;
use crate::plan::{SourcePlan, Value};
use crate::sealed::Sealed;
use crate::{Faults, Integer, Memory, Result};

/// Consecutive integers, which wrap at the end of their type. It takes no device memory.
#[doc(alias = "counting_iterator", alias = "sequence")]
#[derive(Clone, Copy, Debug)]
pub struct Counting<T> {
    start: T,
    len: usize,
}

impl<T: Integer> Counting<T> {
    /// `len` integers from `start` up.
    pub fn new(start: T, len: usize) -> Self {
        Self { start, len }
    }
}

impl<T> Sealed for Counting<T> {}

impl<T: Integer> Reader for Counting<T> {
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
    unsafe fn read(&self, index: usize, _: &Faults) -> T {
        T::step(self.start, index)
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Counting(Value::of(&self.start))
    }
}
