//! Searches and merges of sorted inputs.

use super::composed::planned;
use super::output::{Output, given};
use super::{Bounded, Scope};
use crate::argument::sink::Writer;
use crate::argument::{Order, ResultLength, Sink, Source, less_of};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::Body;
use crate::item::Index;
use crate::item::limits::check_counts;
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{MergeOps, Vecs};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`SearchOps::lower_bound`].
    #[track_caller]
    pub fn lower_bound<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<Bounded<usize>> {
        self.call("lower_bound", || {
            self.collected::<usize, _>(|output| self.bounds(sorted, keys, order, false, output))
        })
    }

    /// The deferred form of [`SearchOps::lower_bound_into`].
    #[track_caller]
    pub fn lower_bound_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        output: impl Sink<I>,
    ) -> Result<()> {
        self.call("lower_bound_into", || {
            self.bounds(sorted, keys, order, false, given(output)).map(drop)
        })
    }

    /// The deferred form of [`SearchOps::upper_bound`].
    #[track_caller]
    pub fn upper_bound<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<Bounded<usize>> {
        self.call("upper_bound", || {
            self.collected::<usize, _>(|output| self.bounds(sorted, keys, order, true, output))
        })
    }

    /// The deferred form of [`SearchOps::upper_bound_into`].
    #[track_caller]
    pub fn upper_bound_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        output: impl Sink<I>,
    ) -> Result<()> {
        self.call("upper_bound_into", || {
            self.bounds(sorted, keys, order, true, given(output)).map(drop)
        })
    }

    /// The deferred form of [`MergeOps::merge`].
    #[track_caller]
    pub fn merge<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Vecs<K>> {
        self.call("merge", || self.backend.merge(first, second, order))
    }

    /// The deferred form of [`MergeOps::merge_into`].
    #[track_caller]
    pub fn merge_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<()> {
        self.call("merge_into", || self.backend.merge_into(first, second, order, output).map(drop))
    }

    /// The deferred form of [`MergeOps::merge_pairs`].
    #[track_caller]
    pub fn merge_pairs<K: Source, V: Source>(
        &self,
        first: (K, V),
        second: (impl Source<Item = K::Item>, impl Source<Item = V::Item>),
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        self.call("merge_pairs", || self.backend.merge_pairs(first, second, order))
    }

    /// The deferred form of [`MergeOps::merge_pairs_into`].
    #[track_caller]
    pub fn merge_pairs_into<K: Source, V: Source>(
        &self,
        first: (K, V),
        second: (impl Source<Item = K::Item>, impl Source<Item = V::Item>),
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<()> {
        self.call("merge_pairs_into", || {
            self.backend.merge_pairs_into(first, second, order, key_output, value_output).map(drop)
        })
    }

    fn bounds<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        upper: bool,
        output: Output<impl Sink<I>>,
    ) -> Result<ResultLength> {
        let ((sorted, sorted_length), (keys, length)) = (self.input(sorted)?, self.input(keys)?);
        order.check(self.memory())?;
        check_counts::<I>(sorted_length.bound())?;
        // SAFETY: the inputs are checked, and a search writes a bound for every key.
        unsafe {
            self.write_each(output, length, |length, output| match self.queued() {
                Some(queued) => queued.deferral.queue_search(
                    [&planned(sorted, &sorted_length), &planned(keys, length)],
                    &less_of(order).body().plan(),
                    upper,
                    (&output.plan(), I::TYPE),
                ),
                None => self.backend.run_search(sorted, keys, order, upper, output),
            })
        }
    }
}
