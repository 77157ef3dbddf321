use std::ops::{Bound, RangeBounds};

use super::{CopyOps, ReduceOps, VectorOps};
use crate::argument::source::{Reader, checked};
use crate::argument::target::checked_slots;
use crate::argument::{Counting, Min, Source, Target};
use crate::backend::{Backend, EvenBins};
use crate::error::{Error, Result};
use crate::function::macros::func;
use crate::item::limits::{check_counts, check_same_len};
use crate::item::math::Cast;
use crate::item::{Index, Number};
use crate::memory::DeviceVec;

/// The most bins of a histogram of samples. One more number, which stands for outliers, fits a
/// `u32`.
const MAX_BINS: usize = u32::MAX as usize;

/// Counting the samples in each of some intervals.
///
/// A bin holds its lower edge and not its upper one. A sample that lies in no bin is left out, and
/// so is a NaN. There are 1 to 2^32 - 1 bins. The `_into` forms overwrite `counts`, which has a
/// place for each bin.
pub trait HistogramOps: Backend {
    /// The counts of `bins` bins of equal width that divide `range`.
    ///
    /// The range is `low..high`, as in CUB, or `low..=high`, whose last bin holds `high` too, as in
    /// NumPy. Its ends are finite. Integers are binned exactly, and the ends of 128-bit ones are
    /// less than 2^64 apart. Floats are binned in `f64`, so an edge between two bins is rounded,
    /// unless it is zero. To choose every edge to the last bit, use
    /// [`histogram_range`](Self::histogram_range).
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let samples = dev.upload(&[0.6f32, f32::NAN, -3.0, 1.0])?;
    /// assert_eq!(dev.histogram_even(&samples, 0.0..1.0, 4)?.to_vec()?, [0, 0, 1, 0]);
    /// assert_eq!(dev.histogram_even(&samples, 0.0..=1.0, 4)?.to_vec()?, [0, 0, 1, 1]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "HistogramEven", alias = "histc")]
    fn histogram_even<T: Number>(
        &self,
        samples: impl Source<Item = T>,
        range: impl RangeBounds<T>,
        bins: usize,
    ) -> Result<DeviceVec<usize>> {
        let mut counts = self.zeros(check_bins(bins)? as usize)?;
        self.histogram_even_into(samples, range, &mut counts)?;
        Ok(counts)
    }

    /// [`histogram_even`](Self::histogram_even) over `counts`.
    fn histogram_even_into<T: Number, C: Index>(
        &self,
        samples: impl Source<Item = T>,
        range: impl RangeBounds<T>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        let samples = checked(samples, self.memory())?;
        let counts = checked_slots(counts, self.memory())?;
        let bins = even_bins(range, counts.reader.length())?;
        check_counts::<C>(samples.length())?;
        // SAFETY: the arguments are checked, and there is a place for each bin.
        unsafe { self.run_histogram_even(samples, bins, counts.writer) }
    }

    /// The counts of the bins `edges[i]..edges[i + 1]`. It is an error if the edges fall, or if one
    /// is a NaN.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (ages, edges) = (dev.upload(&[3u8, 18, 40, 99])?, dev.upload(&[0, 18, 65])?);
    /// assert_eq!(dev.histogram_range(&ages, &edges)?.to_vec()?, [1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "HistogramRange")]
    fn histogram_range<T: Number>(
        &self,
        samples: impl Source<Item = T>,
        edges: impl Source<Item = T>,
    ) -> Result<DeviceVec<usize>> {
        let mut counts = self.zeros(check_bins(edges.len().saturating_sub(1))? as usize)?;
        self.histogram_range_into(samples, edges, &mut counts)?;
        Ok(counts)
    }

    /// [`histogram_range`](Self::histogram_range) over `counts`.
    fn histogram_range_into<T: Number, C: Index>(
        &self,
        samples: impl Source<Item = T>,
        edges: impl Source<Item = T>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        let samples = checked(samples, self.memory())?;
        let counts = checked_slots(counts, self.memory())?;
        let edges = checked_edges(self, edges)?;
        check_same_len(edges.length() - 1, counts.reader.length())?;
        check_counts::<C>(samples.length())?;
        // SAFETY: the arguments are checked, and there is a place for each bin.
        unsafe { self.run_histogram_range(samples, edges, counts.writer) }
    }
}

impl<B: Backend> HistogramOps for B {}

fn refuse<T>(reason: String) -> Result<T> {
    Err(Error::BadBins { reason })
}

pub(crate) fn check_bins(bins: usize) -> Result<u32> {
    match bins {
        1..=MAX_BINS => Ok(bins as u32),
        _ => refuse(format!("there must be 1 to {MAX_BINS} of them, not {bins}")),
    }
}

/// Refuses a range that cannot be divided into this many bins.
fn even_bins<T: Number>(range: impl RangeBounds<T>, bins: usize) -> Result<EvenBins<T>> {
    let bins = check_bins(bins)?;
    let (low, high, closed) = match (range.start_bound(), range.end_bound()) {
        (Bound::Included(&low), Bound::Excluded(&high)) => (low, high, false),
        (Bound::Included(&low), Bound::Included(&high)) => (low, high, true),
        _ => return refuse("the range must be `low..high` or `low..=high`".into()),
    };
    let [from, to]: [f64; 2] = [low, high].map(Cast::cast);
    let has_numbers = low < high || (closed && low == high);
    if !has_numbers || !from.is_finite() || !to.is_finite() {
        return refuse(format!("the range from {from} to {to} is empty or not finite"));
    }
    let [first, last]: [u128; 2] = [low, high].map(Cast::cast);
    if size_of::<T>() > size_of::<u64>() && last.wrapping_sub(first) > u64::MAX.into() {
        return refuse(format!("{from} and {to} are 2^64 or more apart: use `histogram_range`"));
    }
    Ok(EvenBins { low, high, closed, count: bins })
}

/// Refuses edges that make no bins, or that fall.
fn checked_edges<T: Number, S: Source<Item = T>>(
    backend: &impl Backend,
    edges: S,
) -> Result<S::Reader> {
    let edges = checked(edges, backend.memory())?;
    let bin = backend.reduce(falling_bins(edges)?, u32::MAX, Min)?;
    if bin != u32::MAX {
        let ends = backend.collect(edges.slice(bin as usize..).slice(..2))?.to_vec()?;
        return Err(falling_bin(bin.into(), [ends[0], ends[1]].map(Cast::cast)));
    }
    Ok(edges)
}

/// For each bin, its number if its edges fall, and otherwise `u32::MAX`.
pub(crate) fn falling_bins<T: Number>(
    edges: impl Reader<Output = T>,
) -> Result<impl Reader<Output = u32>> {
    let bins = check_bins(edges.length().saturating_sub(1))? as usize;
    let fall = func!(|(bin, start, end): (u32, T, T)| if start <= end { u32::MAX } else { bin });
    Ok((Counting::new(0, bins), edges.slice(..bins), edges.slice(1..)).map(fall))
}

pub(crate) fn falling_bin(bin: u64, [start, end]: [f64; 2]) -> Error {
    let reason = format!("edges must not fall, but bin {bin} is from {start} to {end}");
    Error::BadBins { reason }
}
