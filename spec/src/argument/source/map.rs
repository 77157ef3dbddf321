use std::sync::Arc;

use super::Reader;
use crate::argument::Item;
use crate::error::Result;
use crate::function::plan::{Length, SourcePlan};
use crate::function::{Body, Faults, Func};
use crate::item::limits::check_items;
use crate::memory::Memory;
use crate::seal::Seal;

/// What [`Source::map`](super::Source::map) makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Map<S, F> {
    pub(super) source: S,
    pub(super) function: F,
}

impl<S: Reader, R: Item, B: Body<(S::Output,), R>> Reader for Map<S, Func<(S::Output,), R, B>> {
    const SEAL: Seal = Seal;

    type Output = R;

    #[inline]
    fn length(&self) -> usize {
        self.source.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.source.length_plan()
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        check_items::<R>(0)?;
        self.source.check(memory)?;
        self.function.body().check(memory)
    }

    #[inline]
    unsafe fn read(&self, index: usize, faults: &Faults) -> R {
        // SAFETY: `check` covers both parts, and the lengths are the same.
        unsafe { self.function.body().call((&self.source.read(index, faults),), faults) }
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Map(Box::new(self.source.plan()), self.function.body().plan())
    }
}
