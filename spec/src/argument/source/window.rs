use std::ops::RangeBounds;
use std::sync::Arc;

use super::Reader;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::SourcePlan;
use crate::memory::{Extent, Memory};
use crate::seal::Seal;

/// What [`Source::slice`](super::Source::slice) makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Window<S> {
    source: S,
    extent: Extent,
}

impl<S: Reader> Window<S> {
    pub(super) fn new(source: S, range: impl RangeBounds<usize>) -> Self {
        Self { source, extent: Extent::whole(source.length()).slice(range) }
    }
}

impl<S: Reader> Reader for Window<S> {
    const SEAL: Seal = Seal;

    type Output = S::Output;

    #[inline]
    fn length(&self) -> usize {
        self.extent.len
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.source.check(memory)?;
        self.source.length_plan().check_on_host("`slice`")?;
        self.extent.check()
    }

    #[inline]
    unsafe fn read(&self, index: usize, faults: &Faults) -> S::Output {
        // SAFETY: the extent lies within the source.
        unsafe { self.source.read(self.extent.start + index, faults) }
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Window(Box::new(self.source.plan()), self.extent.start as u64)
    }
}
