use super::{CopyOps, ExpandOps, SearchOps, collected};
use crate::argument::{Expansion, Order, Sink, Source, less_of};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;
use crate::item::limits::check_positions;
use crate::memory::DeviceVec;

/// Finding all the items of a sorted input that tie with each of many keys, which may be in any
/// order.
///
/// That the one input is in `order` is not checked. If it is not, each range and each position
/// still lies within it.
pub trait JoinOps: Backend {
    /// For each of `keys`, where the items of `sorted` that tie with it start and end. These are
    /// its [lower and upper bounds](SearchOps), for little more than the cost of one.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (sorted, keys) = (dev.upload(&[10, 20, 20, 30])?, dev.upload(&[20, 5])?);
    /// let (starts, ends) = dev.equal_range(&sorted, &keys, Ascending)?;
    /// assert_eq!((starts.to_vec()?, ends.to_vec()?), (vec![1, 0], vec![3, 0]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn equal_range<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<(DeviceVec<usize>, DeviceVec<usize>)> {
        collected::<(usize, usize), _>(self.memory(), |(start_output, end_output)| {
            self.equal_range_into(sorted, keys, order, start_output, end_output)
        })
    }

    /// [`equal_range`](Self::equal_range) into sinks. Returns how many keys there are.
    fn equal_range_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        start_output: impl Sink<I>,
        end_output: impl Sink<I>,
    ) -> Result<usize> {
        let mut starts = DeviceVec::<I>::new_in(self.memory());
        self.lower_bound_into(sorted, keys, order, &mut starts)?;
        self.copy(ranges::<_, _, I>(sorted, keys, &starts, order), (start_output, end_output))?;
        Ok(starts.len())
    }

    /// The positions in `left` and in `right` of every pair of keys that tie. Only `right` must be
    /// sorted, and keys may repeat on both sides. The pairs are in the order of their positions.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (left, right) = (dev.upload(&[20, 7, 10, 20])?, dev.upload(&[10, 20, 20, 30])?);
    /// let (in_left, in_right) = dev.inner_join(&left, &right, Ascending)?;
    /// assert_eq!(in_left.to_vec()?, [0, 0, 2, 3, 3]);
    /// assert_eq!(in_right.to_vec()?, [1, 2, 0, 1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "join")]
    fn inner_join<S: Source>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<(DeviceVec<usize>, DeviceVec<usize>)> {
        collected::<(usize, usize), _>(self.memory(), |(left_output, right_output)| {
            self.inner_join_into(left, right, order, left_output, right_output)
        })
    }

    /// [`inner_join`](Self::inner_join) into sinks. Returns how many pairs there are.
    fn inner_join_into<S: Source, I: Index>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        left_output: impl Sink<I>,
        right_output: impl Sink<I>,
    ) -> Result<usize> {
        let mut starts = DeviceVec::<I>::new_in(self.memory());
        self.lower_bound_into(right, left, order, &mut starts)?;
        check_positions::<I>(starts.len())?;
        let expansion = self.expand(&self.collect(tie_counts(right, left, &starts, order))?)?;
        self.copy(pairs::<_, I>(&expansion, &starts), (left_output, right_output))?;
        Ok(expansion.len())
    }
}

impl<B: Backend> JoinOps for B {}

/// The equal range of each key, given where it starts. An exponential search finds the end, in as
/// many steps as the logarithm of the range's length (Bentley and Yao, "An almost optimal algorithm
/// for unbounded searching").
pub(crate) fn ranges<S: Source, L: Index, I: Index>(
    sorted: S,
    keys: impl Source<Item = S::Item>,
    starts: impl Source<Item = L>,
    order: impl Order<S::Item>,
) -> impl Source<Item = (I, I)> {
    let less = less_of(order);
    starts.enumerate().map(func!(|(i, start): (usize, L)| {
        // The end is from `low` to `high`. The probes get further apart until one passes it, and
        // from then on each halves what is left.
        let (mut low, mut high) = (start as usize, sorted.len());
        for _ in 0..high - low {
            let probe = low + (low - start as usize).min((high - low) / 2);
            if less(keys[i], sorted[probe]) {
                high = probe;
            } else {
                low = probe + 1;
            }
            if low == high {
                break;
            }
        }
        (start as I, low as I)
    }))
}

/// The length of each of the [`ranges`].
pub(crate) fn tie_counts<S: Source, I: Index>(
    sorted: S,
    keys: impl Source<Item = S::Item>,
    starts: impl Source<Item = I>,
    order: impl Order<S::Item>,
) -> impl Source<Item = I> {
    ranges::<S, I, I>(sorted, keys, starts, order).map(func!(|(start, end): (I, I)| end - start))
}

/// The pairs of a join, from the expansion of its [`tie_counts`].
pub(crate) fn pairs<L: Index, I: Index>(
    expansion: &Expansion,
    starts: impl Source<Item = L>,
) -> impl Source<Item = (I, I)> {
    expansion.map(func!(|(i, rank): (usize, usize)| (i as I, (starts[i] as usize + rank) as I)))
}
