//! Equal ranges and joins.

use super::{Bounded, Scope};
use crate::argument::{BoundedVec, Expansion, Order, Sink, Source};
use crate::backend::Backend;
use crate::backend::composed::ranges;
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;
use crate::item::limits::{check_counts, check_positions};
use crate::memory::DeviceVec;
use crate::primitives::join::pairs;
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`JoinOps::equal_range`].
    #[track_caller]
    pub fn equal_range<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<Bounded<(usize, usize)>> {
        self.call("equal_range", || {
            let starts = self.lower_bound(sorted, keys, order)?;
            self.collect(ranges::<_, _, usize>(sorted, keys, &starts, order))
        })
    }

    /// The deferred form of [`JoinOps::equal_range_into`].
    #[track_caller]
    pub fn equal_range_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        start_output: impl Sink<I>,
        end_output: impl Sink<I>,
    ) -> Result<()> {
        self.call("equal_range_into", || {
            let starts = self.lower_bound(sorted, keys, order)?;
            check_counts::<I>(sorted.len())?;
            self.copy(ranges::<_, _, I>(sorted, keys, &starts, order), (start_output, end_output))
        })
    }

    /// The deferred form of [`JoinOps::inner_join`]. The host cannot see how many pairs there are,
    /// so `most` is their bound. Any more are a [`BadRange`](crate::Error::BadRange).
    #[track_caller]
    pub fn inner_join<S: Source>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        most: usize,
    ) -> Result<Bounded<(usize, usize)>> {
        self.call("inner_join", || {
            let (expansion, starts) = self.expand_ties(left, right, order, most)?;
            self.collect(pairs::<_, usize>(&expansion, &starts))
        })
    }

    /// [`inner_join`](Self::inner_join) into sinks. It returns how many pairs there are, as one
    /// element.
    #[track_caller]
    pub fn inner_join_into<S: Source, I: Index>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        most: usize,
        left_output: impl Sink<I>,
        right_output: impl Sink<I>,
    ) -> Result<DeviceVec<usize>> {
        self.call("inner_join_into", || {
            let (expansion, starts) = self.expand_ties(left, right, order, most)?;
            check_counts::<I>(right.len())?;
            check_positions::<I>(left.len())?;
            self.copy(pairs::<_, I>(&expansion, &starts), (left_output, right_output))?;
            let count = expansion.reader().count.map(func!(|total: usize| total.min(most)));
            self.collect(count)?.into_vec()
        })
    }

    /// An item for each pair of a join, and where the ties of each left key start on the right.
    fn expand_ties<S: Source>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        most: usize,
    ) -> Result<(Expansion, BoundedVec<usize>)> {
        let starts = self.lower_bound(right, left, order)?;
        let ranges = ranges::<_, _, usize>(right, left, &starts, order);
        let counts = self.collect(ranges.map(func!(|(start, end): (usize, usize)| end - start)))?;
        Ok((self.expand(&counts, most)?, starts))
    }
}
