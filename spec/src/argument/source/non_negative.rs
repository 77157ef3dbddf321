//! Signed indices, which a backend gets as unsigned ones.

use std::any::TypeId;
use std::sync::Arc;

use super::Reader;
use crate::error::Result;
use crate::function::closure::function_of;
use crate::function::lower::lower_non_negative;
use crate::function::plan::{FuncPlan, Length, SourcePlan};
use crate::function::{Fault, Faults};
use crate::item::math::Cast;
use crate::item::{Element, Index};
use crate::memory::Memory;
use crate::seal::Seal;

/// Reads indices as unsigned ones of the same width. A negative one is a fault, and wraps. Indices
/// that are unsigned already keep their plan, and cost nothing more.
#[derive(Clone, Copy)]
pub(crate) struct NonNegative<R>(pub(crate) R);

impl<I: Index, R: Reader<Output = I>> Reader for NonNegative<R> {
    const SEAL: Seal = Seal;

    type Output = I::Position;

    #[inline]
    fn length(&self) -> usize {
        self.0.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.0.length_plan()
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.check(memory)
    }

    #[inline(always)]
    unsafe fn read(&self, at: usize, faults: &Faults) -> I::Position {
        // SAFETY: the check and the length are the inner reader's.
        let index = unsafe { self.0.read(at, faults) };
        if let Some(index) = I::negative(index.position()) {
            faults.raise(Fault::NegativeIndex { index });
        }
        Cast::cast(index)
    }

    fn plan(&self) -> SourcePlan {
        if !I::IS_SIGNED {
            return self.0.plan();
        }
        let lower = || lower_non_negative(I::TYPE, I::Position::TYPE);
        let function = function_of(TypeId::of::<NonNegative<I>>(), &lower);
        let check = FuncPlan { function, captures: Vec::new(), can_fault: true };
        SourcePlan::Map(Box::new(self.0.plan()), check)
    }
}
