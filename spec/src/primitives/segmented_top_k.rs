use super::segmented::{Caller, Division, divide_for_sort};
use super::{Vecs, collected};
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Ascending, ByLess, Constant, Discard, Order, Sink, Source, greater};
use crate::backend::{Backend, composed};
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::{check_counts, check_items};
use crate::memory::DeviceVec;

/// The first keys of each segment's sort. Offsets are as for the other
/// [segmented calls](super::SegmentedOps), and positions count from the start of the whole input.
///
/// Every segment has the same number of places in the result. Where it has too few keys to fill
/// them, the rest get a key of zeros and a position with every bit set: `usize::MAX`, or -1 in a
/// signed type.
///
/// The `_into` forms return how many items they wrote.
pub trait SegmentedTopKOps: Backend {
    /// The [`top_k`](super::TopKOps::top_k) of each segment, with their positions. Those of segment
    /// `i` start at place `i * k`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (scores, offsets) = (dev.upload(&[3, 9, 4, 7])?, dev.upload(&[0u32, 3, 4])?);
    /// let (best, positions) = dev.segmented_top_k(&scores, &offsets, 2, Descending)?;
    /// assert_eq!(best.to_vec()?, [9, 4, 7, 0]);
    /// assert_eq!(positions.to_vec()?, [1, 2, 3, usize::MAX]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceBatchedTopK")]
    fn segmented_top_k<K: Source>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        k: usize,
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, DeviceVec<usize>)> {
        collected::<(K::Item, usize), _>(self.memory(), |output| {
            top_k(self, keys, offsets, k, order, output)
        })
    }

    /// [`segmented_top_k`](Self::segmented_top_k) into sinks.
    fn segmented_top_k_into<K: Source, I>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        k: usize,
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        position_output: impl Sink<I>,
    ) -> Result<usize>
    where
        I: Index, // `Discard::new()` leaves this type open, so pass `Discard::indices()`.
    {
        top_k(self, keys, offsets, k, order, (key_output, position_output))
    }

    /// The [`min_index`](super::MinIndexOps::min_index) of each segment. For another order, take
    /// the top one key.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (keys, offsets) = (dev.upload(&[4, 1, 1, 7])?, dev.upload(&[0u32, 3, 3, 4])?);
    /// assert_eq!(dev.segmented_min_index(&keys, &offsets)?.to_vec()?, [1, usize::MAX, 3]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "ArgMin")]
    fn segmented_min_index(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
    ) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| min_index(self, keys, offsets, output))
    }

    /// [`segmented_min_index`](Self::segmented_min_index) into a sink.
    fn segmented_min_index_into<I: Index>(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        min_index(self, keys, offsets, output)
    }

    /// The [`max_index`](super::MinIndexOps::max_index) of each segment, so a NaN loses to any
    /// number.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (keys, offsets) = (dev.upload(&[f32::NAN, 2.0, 1.0, 7.0])?, dev.upload(&[0u32, 2, 4])?);
    /// assert_eq!(dev.segmented_max_index(&keys, &offsets)?.to_vec()?, [1, 3]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "ArgMax")]
    fn segmented_max_index(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
    ) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| max_index(self, keys, offsets, output))
    }

    /// [`segmented_max_index`](Self::segmented_max_index) into a sink.
    fn segmented_max_index_into<I: Index>(
        &self,
        keys: impl Source,
        offsets: impl Source<Item: Index>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        max_index(self, keys, offsets, output)
    }
}

impl<B: Backend> SegmentedTopKOps for B {}

pub(crate) fn top_k<K: Source, I: Index>(
    caller: &impl Caller,
    keys: K,
    offsets: impl Source<Item: Index>,
    k: usize,
    order: impl Order<K::Item>,
    output: (impl Sink<K::Item>, impl Sink<I>),
) -> Result<usize> {
    let backend = caller.backend();
    let keys = checked(keys, backend.memory())?;
    let division = divide_for_sort(caller, offsets, keys.length(), order)?;
    let segments = division.segments();
    // The greatest unsigned `I` is the padding, so no position may need it.
    check_counts::<I>(keys.length())?;
    let len = segments.count().saturating_mul(k);
    check_items::<I>(len)?;
    // SAFETY: the arguments are checked, and either call writes `k` items for each segment.
    unsafe {
        write_all::<(K::Item, I), _>(output, backend.memory(), len, |output| {
            match keys.length() {
                0 => backend.run_copy(Constant::new(composed::padding(), len), output),
                _ => backend.run_segmented_top_k(keys, segments, k, order, output),
            }
        })?;
    }
    Ok(len)
}

pub(crate) fn min_index<I: Index>(
    caller: &impl Caller,
    keys: impl Source,
    offsets: impl Source<Item: Index>,
    output: impl Sink<I>,
) -> Result<usize> {
    top_k(caller, keys, offsets, 1, Ascending, (Discard::new(), output))
}

pub(crate) fn max_index<I: Index>(
    caller: &impl Caller,
    keys: impl Source,
    offsets: impl Source<Item: Index>,
    output: impl Sink<I>,
) -> Result<usize> {
    top_k(caller, keys, offsets, 1, ByLess(greater()), (Discard::new(), output))
}
