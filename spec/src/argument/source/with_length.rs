use std::sync::Arc;

use super::Reader;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::SourcePlan;
use crate::memory::Memory;
use crate::seal::Seal;

/// A reader that claims a given length, and has the plan of another. With it, a backend can find
/// out which calls a composed algorithm would make on a longer input.
///
/// ```
/// use upsweep_spec::Counting;
/// use upsweep_spec::port::{Reader, WithLength};
///
/// // SAFETY: no item is read.
/// let long = unsafe { WithLength::new(Counting::new(0u32, 2), 1 << 30) };
/// assert_eq!(long.length(), 1 << 30);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct WithLength<S> {
    source: S,
    len: usize,
}

impl<S: Reader> WithLength<S> {
    /// # Safety
    ///
    /// No item is read past the length that `source` really has.
    pub unsafe fn new(source: S, len: usize) -> Self {
        Self { source, len }
    }
}

#[diagnostic::do_not_recommend]
impl<S: Reader> Reader for WithLength<S> {
    const SEAL: Seal = Seal;

    type Output = S::Output;

    fn length(&self) -> usize {
        self.len
    }

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.source.check(memory)
    }

    unsafe fn read(&self, index: usize, faults: &Faults) -> S::Output {
        // SAFETY: whoever made it has promised that the source has this item.
        unsafe { self.source.read(index, faults) }
    }

    fn plan(&self) -> SourcePlan {
        self.source.plan()
    }
}
