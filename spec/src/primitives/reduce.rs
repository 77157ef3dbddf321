use crate::argument::source::{Reader, checked};
use crate::argument::{Accumulation, Item, Operator, Source};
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
        // SAFETY: both were checked above.
        unsafe { total(self, input, init, accumulation) }
    }
}

impl<B: Backend> ReduceOps for B {}

/// [`Backend::run_reduce`] in the operator's accumulator type. The input may be empty.
///
/// # Safety
///
/// The input is checked, and the host knows its length.
pub(crate) unsafe fn total<T: Item>(
    backend: &impl Backend,
    input: impl Reader<Output = T>,
    init: T,
    accumulation: Accumulation<T, impl Operator<T>>,
) -> Result<T> {
    if input.is_empty() {
        return Ok(init);
    }
    let (input, init) = (accumulation.reader(input), accumulation.widen(init));
    // SAFETY: the caller's promises are the same, and there are items.
    let total = unsafe { backend.run_reduce(input, init, accumulation.operator())? };
    Ok(accumulation.narrow(total))
}
