use std::ops::Range;
use std::sync::Arc;

use super::Reader;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{SourcePlan, Value};
use crate::item::Integer;
use crate::item::limits::check_items;
use crate::item::math::Cast;
use crate::memory::Memory;
use crate::seal::Seal;

/// Consecutive integers, which wrap at the end of their type. It takes no device memory.
#[doc(alias = "counting_iterator", alias = "sequence")]
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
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

impl<T: Integer> From<Range<T>> for Counting<T> {
    /// The integers of a range, of which a backward one has none.
    fn from(Range { start, end }: Range<T>) -> Self {
        let [first, last]: [u128; 2] = [start, end.max(start)].map(Cast::cast);
        // A range that is too long for a `usize` must still be refused as too long.
        Self::new(start, last.wrapping_sub(first).try_into().unwrap_or(usize::MAX))
    }
}

impl<T: Integer> Reader for Counting<T> {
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
    unsafe fn read(&self, index: usize, _: &Faults) -> T {
        T::step(self.start, index)
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Counting(Value::of(&self.start))
    }
}
