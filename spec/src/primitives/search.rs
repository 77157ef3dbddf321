use super::collected;
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Order, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_counts;
use crate::memory::DeviceVec;

/// Binary searches for many keys at once. The `_into` forms return how many keys there are.
///
/// `sorted` should be in `order`. That is not checked: if it is not, each answer is still some
/// number from zero to its length.
pub trait SearchOps: Backend {
    /// For each of `keys`, how many items of `sorted` go before it.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (sorted, keys) = (dev.upload(&[10, 20, 20, 30])?, dev.upload(&[20, 5, 99])?);
    /// assert_eq!(dev.lower_bound(&sorted, &keys, Ascending)?.to_vec()?, [1, 0, 4]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "LowerBound", alias = "searchsorted", alias = "binary_search")]
    fn lower_bound<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| {
            self.lower_bound_into(sorted, keys, order, output)
        })
    }

    /// [`lower_bound`](Self::lower_bound) into a sink.
    fn lower_bound_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        bounds(self, sorted, keys, order, false, output)
    }

    /// For each of `keys`, how many items of `sorted` go before it or tie with it.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (sorted, keys) = (dev.upload(&[10, 20, 20, 30])?, dev.upload(&[20, 5, 99])?);
    /// assert_eq!(dev.upper_bound(&sorted, &keys, Ascending)?.to_vec()?, [3, 0, 4]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "UpperBound", alias = "bucketize")]
    fn upper_bound<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| {
            self.upper_bound_into(sorted, keys, order, output)
        })
    }

    /// [`upper_bound`](Self::upper_bound) into a sink.
    fn upper_bound_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        bounds(self, sorted, keys, order, true, output)
    }
}

impl<B: Backend> SearchOps for B {}

fn bounds<S: Source, I: Index>(
    backend: &impl Backend,
    sorted: S,
    keys: impl Source<Item = S::Item>,
    order: impl Order<S::Item>,
    upper: bool,
    output: impl Sink<I>,
) -> Result<usize> {
    let memory = backend.memory();
    let (sorted, keys) = (checked(sorted, memory)?, checked(keys, memory)?);
    order.check(memory)?;
    check_counts::<I>(sorted.length())?;
    // SAFETY: the inputs are checked, and a search writes a bound for every key.
    unsafe {
        write_all(output, memory, keys.length(), |output| {
            backend.run_search(sorted, keys, order, upper, output)
        })?;
    }
    Ok(keys.length())
}
