//! The start of a source, as far as a count on the device says.

use std::sync::Arc;

use super::{NonNegative, Reader};
use crate::error::{Error, Result};
use crate::function::Faults;
use crate::function::plan::{Length, SourcePlan};
use crate::item::Index;
use crate::item::limits::check_same_len;
use crate::memory::Memory;
use crate::seal::Seal;

/// What [`Scope::take`](crate::Scope::take) makes, and how a [`BoundedVec`](crate::BoundedVec) is
/// read.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Take<S, C> {
    pub(crate) source: S,
    pub(crate) count: C,
    pub(crate) knowledge: Knowledge,
}

/// What the host knows of a count.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Knowledge {
    /// It is the length of the source, and was never on the device.
    Whole,
    /// The host has read it, for a backend that defers nothing.
    Fetched(usize),
    /// It is on the device, and is within the source's length, which the host knows.
    InRange,
    /// It is on the device, and may be over the source's length, which is a fault.
    Unchecked,
}

impl<S: Reader, C: Reader<Output: Index>> Reader for Take<S, C> {
    const SEAL: Seal = Seal;

    type Output = S::Output;

    #[inline]
    fn length(&self) -> usize {
        match self.knowledge {
            Knowledge::Fetched(count) => count.min(self.source.length()),
            Knowledge::Whole | Knowledge::InRange | Knowledge::Unchecked => self.source.length(),
        }
    }

    fn length_plan(&self) -> Length {
        match (self.knowledge, self.source.length_plan()) {
            (Knowledge::Whole, whole) => whole,
            (Knowledge::Fetched(_), whole) if whole.known().is_some() => {
                Length::Fetched(self.length())
            }
            (Knowledge::InRange, whole) => {
                Length::Stored(Box::new(self.count.plan()), whole.bound())
            }
            (_, whole) => Length::Prefix(Box::new(NonNegative(self.count).plan()), Box::new(whole)),
        }
    }

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.source.check(memory)?;
        self.count.check(memory)?;
        self.count.length_plan().check_on_host("a count")?;
        check_same_len(self.count.length(), 1)?;
        match (self.knowledge, self.source.length()) {
            (Knowledge::Fetched(count), len) if count > len => {
                Err(match C::Output::negative(count as u64) {
                    Some(index) => Error::NegativeIndex { index },
                    None => Error::BadRange { start: 0, end: count as u128, len },
                })
            }
            _ => Ok(()),
        }
    }

    #[inline]
    unsafe fn read(&self, index: usize, faults: &Faults) -> S::Output {
        // SAFETY: the index is within the source. Only a vector whose count is not known has
        // uninitialised items, and that is never in a host memory.
        unsafe { self.source.read(index, faults) }
    }

    fn plan(&self) -> SourcePlan {
        self.source.plan()
    }
}
