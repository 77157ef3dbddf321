use super::{Vecs, collected};
use crate::argument::sink::{Writer, write_all};
use crate::argument::source::{Reader, checked};
use crate::argument::target::checked_slots;
use crate::argument::{Accumulation, Item, Operator, Sink, Source, Target};
use crate::backend::Backend;
use crate::error::Result;

/// Running totals. The `_into` forms return how many items there are.
///
/// A scan of floats rounds each total by itself, so it [need not be monotone](super) and is no
/// input for a search.
pub trait ScanOps: Backend {
    /// Item `i` of the result combines items `0..=i` of `input`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let totals = dev.inclusive_scan(&dev.upload(&[5u32, 6, 7])?, Add)?;
    /// assert_eq!(totals.to_vec()?, [5, 11, 18]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "InclusiveSum", alias = "prefix_sum")]
    fn inclusive_scan<S: Source>(
        &self,
        input: S,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| scan(self, input, None, operator, output))
    }

    /// [`inclusive_scan`](Self::inclusive_scan) into a sink.
    fn inclusive_scan_into<S: Source>(
        &self,
        input: S,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        scan(self, input, None, operator, output)
    }

    /// [`inclusive_scan`](Self::inclusive_scan) over its own input.
    fn inclusive_scan_in_place<T: Target>(
        &self,
        target: T,
        operator: impl Operator<T::Item>,
    ) -> Result<()> {
        scan_in_place(self, target, None, operator)
    }

    /// Item `i` of the result combines `init` and items `0..i` of `input`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let offsets = dev.exclusive_scan(&dev.upload(&[5u32, 6, 7])?, 0, Add)?;
    /// assert_eq!(offsets.to_vec()?, [0, 5, 11]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "ExclusiveSum")]
    fn exclusive_scan<S: Source>(
        &self,
        input: S,
        init: S::Item,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| {
            scan(self, input, Some(init), operator, output)
        })
    }

    /// [`exclusive_scan`](Self::exclusive_scan) into a sink.
    fn exclusive_scan_into<S: Source>(
        &self,
        input: S,
        init: S::Item,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        scan(self, input, Some(init), operator, output)
    }

    /// [`exclusive_scan`](Self::exclusive_scan) over its own input.
    fn exclusive_scan_in_place<T: Target>(
        &self,
        target: T,
        init: T::Item,
        operator: impl Operator<T::Item>,
    ) -> Result<()> {
        scan_in_place(self, target, Some(init), operator)
    }
}

impl<B: Backend> ScanOps for B {}

fn scan<B: Backend, S: Source>(
    backend: &B,
    input: S,
    init: Option<S::Item>,
    operator: impl Operator<S::Item>,
    output: impl Sink<S::Item>,
) -> Result<usize> {
    let memory = backend.memory();
    let input = checked(input, memory)?;
    let accumulation = Accumulation::new(operator, memory)?;
    // SAFETY: the inputs are checked, and a scan writes every item.
    unsafe {
        write_all(output, memory, input.length(), |output| {
            write_scan(backend, input, init, accumulation, output)
        })?;
    }
    Ok(input.length())
}

fn scan_in_place<B: Backend, T: Target>(
    backend: &B,
    target: T,
    init: Option<T::Item>,
    operator: impl Operator<T::Item>,
) -> Result<()> {
    let slots = checked_slots(target, backend.memory())?;
    let accumulation = Accumulation::new(operator, backend.memory())?;
    if slots.reader.is_empty() {
        return Ok(());
    }
    // SAFETY: both were checked above, and item `i` is read from place `i`.
    unsafe { write_scan(backend, slots.reader, init, accumulation, slots.writer) }
}

/// [`Backend::run_scan`] in the operator's accumulator type.
///
/// # Safety
///
/// As for that method.
pub(crate) unsafe fn write_scan<T: Item>(
    backend: &impl Backend,
    input: impl Reader<Output = T>,
    init: Option<T>,
    accumulation: Accumulation<T, impl Operator<T>>,
    output: impl Writer<T>,
) -> Result<()> {
    let init = init.map(|init| accumulation.widen(init));
    let (input, output) = (accumulation.reader(input), accumulation.writer(output));
    // SAFETY: the caller's promises are the same.
    unsafe { backend.run_scan(input, init, accumulation.operator(), output) }
}
