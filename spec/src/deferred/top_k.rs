//! The first keys of a sort, and of each segment's.

use super::Scope;
use crate::argument::{Order, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::memory::DeviceVec;
use crate::primitives::segmented_top_k::{max_index, min_index, top_k};
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{TopKOps, Vecs, collected};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`TopKOps::top_k`].
    #[track_caller]
    pub fn top_k<K: Source>(
        &self,
        keys: K,
        k: usize,
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, DeviceVec<usize>)> {
        self.call("top_k", || self.backend.top_k(keys, k, order))
    }

    /// The deferred form of [`TopKOps::top_k_into`].
    #[track_caller]
    pub fn top_k_into<K: Source, I>(
        &self,
        keys: K,
        k: usize,
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        position_output: impl Sink<I>,
    ) -> Result<()>
    where
        I: Index, // `Discard::new()` leaves this type open, so pass `Discard::indices()`.
    {
        self.call("top_k_into", || {
            self.backend.top_k_into(keys, k, order, key_output, position_output).map(drop)
        })
    }

    /// The deferred form of [`SegmentedTopKOps::segmented_top_k`].
    #[track_caller]
    pub fn segmented_top_k<K: Source>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        k: usize,
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, DeviceVec<usize>)> {
        self.call("segmented_top_k", || {
            collected::<(K::Item, usize), _>(self.memory(), |output| {
                top_k(self, keys, offsets, k, order, output)
            })
        })
    }

    /// The deferred form of [`SegmentedTopKOps::segmented_top_k_into`].
    #[track_caller]
    pub fn segmented_top_k_into<K: Source, I>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        k: usize,
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        position_output: impl Sink<I>,
    ) -> Result<()>
    where
        I: Index, // `Discard::new()` leaves this type open, so pass `Discard::indices()`.
    {
        self.call("segmented_top_k_into", || {
            top_k(self, keys, offsets, k, order, (key_output, position_output)).map(drop)
        })
    }

    /// The deferred form of [`SegmentedTopKOps::segmented_min_index`].
    #[track_caller]
    pub fn segmented_min_index(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
    ) -> Result<DeviceVec<usize>> {
        self.call("segmented_min_index", || {
            collected::<usize, _>(self.memory(), |output| min_index(self, keys, offsets, output))
        })
    }

    /// The deferred form of [`SegmentedTopKOps::segmented_min_index_into`].
    #[track_caller]
    pub fn segmented_min_index_into<I: Index>(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
        output: impl Sink<I>,
    ) -> Result<()> {
        self.call("segmented_min_index_into", || min_index(self, keys, offsets, output).map(drop))
    }

    /// The deferred form of [`SegmentedTopKOps::segmented_max_index`].
    #[track_caller]
    pub fn segmented_max_index(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
    ) -> Result<DeviceVec<usize>> {
        self.call("segmented_max_index", || {
            collected::<usize, _>(self.memory(), |output| max_index(self, keys, offsets, output))
        })
    }

    /// The deferred form of [`SegmentedTopKOps::segmented_max_index_into`].
    #[track_caller]
    pub fn segmented_max_index_into<I: Index>(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
        output: impl Sink<I>,
    ) -> Result<()> {
        self.call("segmented_max_index_into", || max_index(self, keys, offsets, output).map(drop))
    }
}
