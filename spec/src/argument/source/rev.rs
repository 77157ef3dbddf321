use std::sync::Arc;

use super::Reader;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::SourcePlan;
use crate::memory::Memory;
use crate::seal::Seal;

/// What [`Source::rev`](super::Source::rev) makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Rev<S>(pub(super) S);

impl<S: Reader> Reader for Rev<S> {
    const SEAL: Seal = Seal;

    type Output = S::Output;

    #[inline]
    fn length(&self) -> usize {
        self.0.length()
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.check(memory)?;
        self.0.length_plan().check_on_host("`rev`")
    }

    #[inline]
    unsafe fn read(&self, index: usize, faults: &Faults) -> S::Output {
        // SAFETY: the mirror of an index in range is in range.
        unsafe { self.0.read(self.length() - 1 - index, faults) }
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Rev(Box::new(self.0.plan()), self.length() as u64)
    }
}
