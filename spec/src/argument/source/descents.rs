//! Where keys are out of order.

use std::sync::Arc;

use super::{Counting, Reader, Source, checked_with_any_length};
use crate::argument::{Order, less_of};
use crate::error::Result;
use crate::function::Faults;
use crate::function::macros::func;
use crate::function::plan::{Length, SourcePlan};
use crate::memory::Memory;
use crate::seal::Seal;

/// The most bytes of a key that a kernel should load into registers beside its neighbour.
const NARROW_BYTES: usize = 24;

/// For each key, whether it goes before the key ahead of it. The first is compared with itself.
#[derive(Clone, Copy)]
pub(crate) struct Descents<K, O> {
    pub(crate) keys: K,
    pub(crate) order: O,
}

impl<K: Reader, O: Order<K::Output>> Reader for Descents<K, O> {
    const SEAL: Seal = Seal;

    type Output = bool;

    #[inline]
    fn length(&self) -> usize {
        self.keys.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.keys.length_plan()
    }

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        checked_with_any_length(self.keys, memory)?;
        self.order.check(memory)
    }

    #[inline(always)]
    unsafe fn read(&self, index: usize, faults: &Faults) -> bool {
        // SAFETY: `check` covers both parts, and neither index is over the caller's.
        unsafe {
            let ahead = self.keys.read(index.saturating_sub(1), faults);
            self.order.less(&self.keys.read(index, faults), &ahead, faults)
        }
    }

    /// A kernel overlaps the loads of a zip, but only a function reads wide keys where they lie.
    fn plan(&self) -> SourcePlan {
        let (keys, less) = (self.keys, less_of(self.order));
        let positions = Counting::new(0usize, keys.length());
        if size_of::<K::Output>() > NARROW_BYTES {
            return positions
                .map(func!(|i: usize| less(keys[i], keys[i.saturating_sub(1)])))
                .plan();
        }
        let ahead = keys.gather(positions.map(func!(|i: usize| i.saturating_sub(1))));
        keys.zip(ahead).map(func!(|pair: (K::Output, K::Output)| less(pair.0, pair.1))).plan()
    }
}
