use crate::argument::source::checked;
use crate::argument::{Accumulation, Operator, Source};
use crate::backend::Backend;
use crate::error::Result;

/// Combining all items into one.
pub trait ReduceOps: Backend {
    /// Combines `init` and then the items of `input`, in order. `init` is used exactly once.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.reduce(Counting::new(1u64, 100), 0, Add)?, 5050);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "transform_reduce")]
    fn reduce<S: Source>(
        &self,
        input: S,
        init: S::Item,
        operator: impl Operator<S::Item>,
    ) -> Result<S::Item> {
        let input = checked(input, self.memory())?;
        let accumulation = Accumulation::new(operator, self.memory())?;
        if input.is_empty() {
            return Ok(init);
        }
        let (input, init) = (accumulation.reader(input), accumulation.widen(init));
        // SAFETY: both were checked above.
        let total = unsafe { self.run_reduce(input, init, accumulation.operator())? };
        Ok(accumulation.narrow(total))
    }
}

impl<B: Backend> ReduceOps for B {}
