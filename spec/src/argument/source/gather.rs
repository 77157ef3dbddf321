use std::sync::Arc;

use super::{NonNegative, Reader};
use crate::argument::Item;
use crate::error::Result;
use crate::function::plan::{Length, SourcePlan};
use crate::function::{Fault, Faults};
use crate::item::Index;
use crate::memory::Memory;
use crate::seal::Seal;

/// What [`Source::gather`](super::Source::gather) makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Gather<S, I> {
    pub(super) source: S,
    pub(super) indices: I,
}

impl<S: Reader, I: Reader<Output: Index>> Reader for Gather<S, I> {
    const SEAL: Seal = Seal;

    type Output = S::Output;

    #[inline]
    fn length(&self) -> usize {
        self.indices.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.indices.length_plan()
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.source.check(memory)?;
        self.indices.check(memory)
    }

    #[inline]
    unsafe fn read(&self, index: usize, faults: &Faults) -> S::Output {
        // SAFETY: `check` covers the indices, whose length is ours.
        let index = unsafe { NonNegative(self.indices).read(index, faults) }.position();
        let len = self.source.length() as u64;
        if index >= len {
            faults.raise(Fault::Index { index, len });
            return Item::zeroed();
        }
        // SAFETY: `check` covers the source, and the index is in range.
        unsafe { self.source.read(index as usize, faults) }
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Gather {
            source: Box::new(self.source.length_plan().indexed(self.source.plan())),
            len: self.source.length() as u64,
            indices: Box::new(NonNegative(self.indices).plan()),
        }
    }
}
