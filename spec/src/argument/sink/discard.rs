use std::ops;
use std::sync::Arc;

use super::{Sink, Writer};
use crate::argument::Item;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::SinkPlan;
use crate::memory::Memory;
use crate::seal::Seal;

/// A sink that drops whatever it is given, so an unwanted output costs no memory and no stores.
///
/// It has a position, which moves and compares as a pointer into an endless output would, so it
/// can stand in for one in code that keeps a cursor. The position wraps, and no primitive reads it.
///
/// ```
/// # use upsweep_spec::Discard;
/// let start = Discard::at(7);
/// let mut cursor = start + 100;
/// cursor -= 1;
/// assert!(start < cursor);
/// assert_eq!((cursor - start, cursor.position()), (99, 106));
/// ```
#[doc(alias = "discard_iterator")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Discard {
    position: usize,
}

impl Discard {
    /// A sink at position zero.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// A sink for positions or counts. A call takes their type from their sink, and a plain
    /// `Discard` has none to give.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (scores, mut best) = (dev.upload(&[3, 9, 4])?, dev.zeros(0)?);
    /// dev.top_k_into(&scores, 2, Descending, &mut best, Discard::indices())?;
    /// assert_eq!(best.to_vec()?, [9, 4]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[must_use]
    pub fn indices() -> impl Sink<usize> {
        Self::new()
    }

    /// A sink at `position`.
    #[must_use]
    pub fn at(position: usize) -> Self {
        Self { position }
    }

    /// Its position.
    #[must_use]
    pub fn position(self) -> usize {
        self.position
    }
}

impl ops::Add<usize> for Discard {
    type Output = Self;

    fn add(self, steps: usize) -> Self {
        Self::at(self.position.wrapping_add(steps))
    }
}

impl ops::Sub<usize> for Discard {
    type Output = Self;

    fn sub(self, steps: usize) -> Self {
        Self::at(self.position.wrapping_sub(steps))
    }
}

impl ops::Sub for Discard {
    type Output = isize;

    fn sub(self, other: Self) -> isize {
        self.position.wrapping_sub(other.position).cast_signed()
    }
}

impl ops::AddAssign<usize> for Discard {
    fn add_assign(&mut self, steps: usize) {
        *self = *self + steps;
    }
}

impl ops::SubAssign<usize> for Discard {
    fn sub_assign(&mut self, steps: usize) {
        *self = *self - steps;
    }
}

impl<T: Item> Sink<T> for Discard {
    const SEAL: Seal = Seal;

    type Writer = Self;
    const GROWTH: usize = 0;

    fn room(&self, _: &Arc<dyn Memory>) -> Result<usize> {
        Ok(usize::MAX)
    }

    fn open(&mut self, _: usize) -> Result<Self> {
        Ok(*self)
    }
}

impl<T: Item> Writer<T> for Discard {
    const SEAL: Seal = Seal;

    #[inline]
    unsafe fn write(&self, _: usize, _: &T, _: &Faults) {}

    fn plan(&self) -> SinkPlan {
        SinkPlan::Discard
    }
}
