use super::{CopyOps, collected};
use crate::func::macros::func;
use crate::func::{less_of, within_range};
use crate::limits::check_counts;
use crate::source::{Reader, checked};
use crate::{Backend, DeviceVec, Index, Order, Result, Sink, Source};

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
        search::<false, _, _>(self, sorted, keys, order, output)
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
        search::<true, _, _>(self, sorted, keys, order, output)
    }
}

impl<B: Backend> SearchOps for B {}

fn search<const UPPER: bool, S: Source, I: Index>(
    backend: &impl Backend,
    sorted: S,
    keys: impl Source<Item = S::Item>,
    order: impl Order<S::Item>,
    output: impl Sink<I>,
) -> Result<usize> {
    let sorted = checked(sorted, backend.memory())?;
    check_counts::<I>(sorted.length())?;
    let (less, steps) = (less_of(order), usize::BITS - sorted.length().leading_zeros());
    // The answer is one of `choices` from `low` on. Every key takes the same steps, with no branch.
    let bound = func!(|key: S::Item| {
        let (mut low, mut choices) = (0usize, sorted.len() + 1);
        for _ in 0..steps {
            let half = choices / 2;
            let item = sorted[low + half - 1];
            let is_before = if UPPER { !less(key, item) } else { less(item, key) };
            low += if is_before { half } else { 0 };
            choices -= half;
        }
        low as I
    });
    let can_fault = move || sorted.plan().can_fault() || order.plan().can_fault();
    // SAFETY: there are at least two choices at each step, and `low + choices` never grows, so the
    // index is in range whatever `less` says.
    backend.copy(keys.map(unsafe { within_range(bound, can_fault) }), output)
}
