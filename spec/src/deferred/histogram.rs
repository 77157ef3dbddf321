//! Histograms.

use std::ops::RangeBounds;

use super::Scope;
use crate::argument::sink::Writer;
use crate::argument::source::{Reader, checked};
use crate::argument::target::{Slots, checked_slots};
use crate::argument::{Add, Constant, Source, Target};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::item::limits::{check_counts, check_same_len};
use crate::item::{Index, Number};
use crate::memory::DeviceVec;
use crate::primitives::histogram::{falling_bin, falling_bins};
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{HistogramOps, VectorOps, ones};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`ScatterReduceOps::histogram`].
    #[track_caller]
    pub fn histogram(
        &self,
        indices: impl Source<Item: Index>,
        bins: usize,
    ) -> Result<DeviceVec<usize>> {
        self.call("histogram", || {
            let mut counts = self.backend.zeros(bins)?;
            self.count_indices(indices, checked_slots(&mut counts, self.memory())?)?;
            Ok(counts)
        })
    }

    /// The deferred form of [`ScatterReduceOps::histogram_into`].
    #[track_caller]
    pub fn histogram_into<C: Index>(
        &self,
        indices: impl Source<Item: Index>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        self.call("histogram_into", || {
            let counts = checked_slots(counts, self.memory())?;
            // Bad arguments must leave the counts as they are.
            check_counts::<C>(self.input(indices)?.1.bound())?;
            self.overwrite(Constant::new(C::from_u64(0), counts.reader.length()), counts)?;
            self.count_indices(indices, counts)
        })
    }

    /// The deferred form of [`HistogramOps::histogram_even`].
    #[track_caller]
    pub fn histogram_even<T: Number>(
        &self,
        samples: impl Source<Item = T>,
        range: impl RangeBounds<T>,
        bins: usize,
    ) -> Result<DeviceVec<usize>> {
        self.call("histogram_even", || self.backend.histogram_even(samples, range, bins))
    }

    /// The deferred form of [`HistogramOps::histogram_even_into`].
    #[track_caller]
    pub fn histogram_even_into<T: Number, C: Index>(
        &self,
        samples: impl Source<Item = T>,
        range: impl RangeBounds<T>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        self.call("histogram_even_into", || {
            self.narrowed(samples.len(), counts, |bins| {
                self.backend.histogram_even(samples, range, bins)
            })
        })
    }

    /// The deferred form of [`HistogramOps::histogram_range`].
    #[track_caller]
    pub fn histogram_range<T: Number>(
        &self,
        samples: impl Source<Item = T>,
        edges: impl Source<Item = T>,
    ) -> Result<DeviceVec<usize>> {
        self.call("histogram_range", || self.count_between(samples, edges))
    }

    /// The deferred form of [`HistogramOps::histogram_range_into`].
    #[track_caller]
    pub fn histogram_range_into<T: Number, C: Index>(
        &self,
        samples: impl Source<Item = T>,
        edges: impl Source<Item = T>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        self.call("histogram_range_into", || {
            self.narrowed(samples.len(), counts, |_| self.count_between(samples, edges))
        })
    }

    /// Adds one to the count at each of `indices`. The counts are checked.
    fn count_indices<C: Index>(
        &self,
        indices: impl Source<Item: Index>,
        counts: Slots<impl Reader<Output = C>, impl Writer<C>>,
    ) -> Result<()> {
        let (indices, length) = self.input(indices)?;
        let ones = ones::<C>(length.bound())?;
        // SAFETY: the indices and the counts are checked, and there is a one for each index.
        unsafe { self.combine_into(ones, indices, &length, Add, counts) }
    }

    fn count_between<T: Number>(
        &self,
        samples: impl Source<Item = T>,
        edges: impl Source<Item = T>,
    ) -> Result<DeviceVec<usize>> {
        let Some(queued) = self.queued() else {
            return self.backend.histogram_range(samples, edges);
        };
        let (samples, edges) = (checked(samples, self.memory())?, checked(edges, self.memory())?);
        let widen = func!(|bin: u32| if bin == u32::MAX { usize::MAX } else { bin as usize });
        let failures = falling_bins(edges)?.map(widen);
        let describe = func!(|bin: usize| {
            (bin as u64, (edges[bin] as f64).to_bits(), (edges[bin + 1] as f64).to_bits())
        });
        let explain =
            |[bin, start, end]: [u64; 3]| falling_bin(bin, [start, end].map(f64::from_bits));
        let mut counts = self.backend.zeros(failures.length())?;
        // SAFETY: the arguments are checked. A search stays in range among edges that fall.
        unsafe {
            queued.check(self.log, failures, describe, Box::new(explain))?;
            self.backend.run_histogram_range(samples, edges, Target::slots(&mut counts).writer)?;
        }
        Ok(counts)
    }

    /// Makes a `usize` histogram with `count(bins)`, and casts it into `counts`, whose type must
    /// hold the number `samples`. A backend may need the host to count in a narrower type.
    fn narrowed<C: Index>(
        &self,
        samples: usize,
        counts: impl Target<Item = C>,
        count: impl FnOnce(usize) -> Result<DeviceVec<usize>>,
    ) -> Result<()> {
        let counts = checked_slots(counts, self.memory())?;
        check_counts::<C>(samples)?;
        let wide = count(counts.reader.length())?;
        self.overwrite(wide.map(func!(|count: usize| count as C)), counts)
    }

    /// Copies a source of this scope's own over checked counts.
    fn overwrite<C: Index>(
        &self,
        source: impl Reader<Output = C>,
        counts: Slots<impl Reader<Output = C>, impl Writer<C>>,
    ) -> Result<()> {
        check_same_len(source.length(), counts.reader.length())?;
        if source.is_empty() {
            return Ok(());
        }
        // SAFETY: both are the backend's, and have one length.
        unsafe { self.backend.run_copy(source, counts.writer) }
    }
}
