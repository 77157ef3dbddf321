use std::ops::{Bound, RangeBounds};

use super::search::bound_in;
use super::{CopyOps, ReduceOps, ScatterReduceOps, VectorOps};
use crate::func::Body;
use crate::func::macros::func;
use crate::func::math::Cast;
use crate::source::{Reader, checked};
use crate::target::checked_slots;
use crate::{
    Ascending, Backend, Counting, DeviceVec, Error, Func, Index, Min, Number, Result, Source,
    Target, Type,
};

/// The most bins of a histogram of samples. One more number, which stands for outliers, fits a `u32`.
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
    /// NumPy. Its ends are finite. Integers are binned exactly, and floats in `f64`.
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
        count_even(self, samples, range, bins)
    }

    /// [`histogram_even`](Self::histogram_even) over `counts`.
    fn histogram_even_into<T: Number, C: Index>(
        &self,
        samples: impl Source<Item = T>,
        range: impl RangeBounds<T>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        overwrite(self, counts, |bins| count_even(self, samples, range, bins))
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
        count_between(self, samples, edges)
    }

    /// [`histogram_range`](Self::histogram_range) over `counts`.
    fn histogram_range_into<T: Number, C: Index>(
        &self,
        samples: impl Source<Item = T>,
        edges: impl Source<Item = T>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        overwrite(self, counts, |bins| {
            crate::limits::check_same_len(edges.len().saturating_sub(1), bins)?;
            count_between(self, samples, edges)
        })
    }
}

impl<B: Backend> HistogramOps for B {}

fn refuse<T>(reason: String) -> Result<T> {
    Err(Error::BadBins { reason })
}

fn check_bins(bins: usize) -> Result<u32> {
    match bins {
        1..=MAX_BINS => Ok(bins as u32),
        _ => refuse(format!("there must be 1 to {MAX_BINS} of them, not {bins}")),
    }
}

/// Counts numbers of bins, among which `bins` itself stands for an outlier.
fn count<C: Index>(
    backend: &impl Backend,
    numbers: impl Source<Item = u32>,
    bins: u32,
) -> Result<DeviceVec<C>> {
    let mut counts = backend.zeros(bins as usize + 1)?;
    backend.histogram_into(numbers, &mut counts)?;
    counts.truncate(bins as usize);
    Ok(counts)
}

/// Overwrites `target` with what `counts` gives for that many bins.
fn overwrite<C: Index>(
    backend: &impl Backend,
    target: impl Target<Item = C>,
    counts: impl FnOnce(usize) -> Result<DeviceVec<C>>,
) -> Result<()> {
    let target = checked_slots(target, backend.memory())?;
    let counts = counts(target.reader.length())?;
    // SAFETY: the target is checked, and there is a count for each of its places, at least one.
    unsafe { backend.run_copy(counts.slice(..), target.writer) }
}

fn count_even<T: Number, C: Index>(
    backend: &impl Backend,
    samples: impl Source<Item = T>,
    range: impl RangeBounds<T>,
    bins: usize,
) -> Result<DeviceVec<C>> {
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
    if const { matches!(T::TYPE, Type::Scalar(scalar) if scalar.is_float()) } {
        count(backend, samples.map(float_bin(from, to, closed, bins)), bins)
    } else {
        count(backend, samples.map(integer_bin(low, high, closed, bins)), bins)
    }
}

/// The bin of a float, or `bins` for an outlier.
fn float_bin<T: Number>(
    low: f64,
    high: f64,
    closed: bool,
    bins: u32,
) -> Func<(T,), u32, impl Body<(T,), u32>> {
    // A range so wide that the product below would overflow is scaled down by a power of two.
    let unit = if ((high - low) * f64::from(bins)).is_finite() { 1.0 } else { 2f64.powi(-64) };
    let (start, width) = (low * unit, high * unit - low * unit);
    func!(|sample: T| {
        let x = sample as f64;
        // Dividing last puts a sample that is exactly on an edge in the bin that starts there.
        let bin = (((x * unit - start) * bins as f64 / width) as u32).min(bins - 1);
        let top = if closed && x == high { bins - 1 } else { bins };
        if x >= low && x < high { bin } else { top }
    })
}

/// The bin of an integer, or `bins` for an outlier.
///
/// The bin is `offset * bins / width`, whose product can need 96 bits. So it is estimated a little
/// low in `f64`, and raised by one if the sample has reached the next bin's edge.
fn integer_bin<T: Number>(
    low: T,
    high: T,
    closed: bool,
    bins: u32,
) -> Func<(T,), u32, impl Body<(T,), u32>> {
    let [low, high]: [u64; 2] = [low, high].map(Cast::cast);
    let width = u128::from(high.wrapping_sub(low)) + u128::from(closed);
    let (last, bins) = ((width - 1) as u64, u64::from(bins));
    // Bin `b` starts at the offset `b * step + b * rest / bins`, rounded up.
    let (step, rest) = ((width / u128::from(bins)) as u64, (width % u128::from(bins)) as u64);
    let scale = bins as f64 / width as f64 * (1.0 - 8.0 * f64::EPSILON);
    func!(|sample: T| {
        let offset = sample as u64 - low;
        let next = (offset as f64 * scale) as u64 + 1;
        let past = offset - next * step;
        let is_reached =
            next < bins && offset >= next * step && (past >= rest || past * bins >= next * rest);
        (if offset <= last { next - 1 + is_reached as u64 } else { bins }) as u32
    })
}

fn count_between<T: Number, C: Index>(
    backend: &impl Backend,
    samples: impl Source<Item = T>,
    edges: impl Source<Item = T>,
) -> Result<DeviceVec<C>> {
    let edges = checked(edges, backend.memory())?;
    let bins = check_bins(edges.length().saturating_sub(1))?;
    let neighbours =
        (Counting::new(0, bins as usize), edges.slice(..bins as usize), edges.slice(1..));
    let fall = func!(|(bin, start, end): (u32, T, T)| if start <= end { u32::MAX } else { bin });
    let bin = backend.reduce(neighbours.map(fall), u32::MAX, Min)?;
    if bin != u32::MAX {
        let ends = backend.collect(edges.slice(bin as usize..).slice(..2))?.to_vec()?;
        let [start, end]: [f64; 2] = [ends[0], ends[1]].map(Cast::cast);
        return refuse(format!("edges must not fall, but bin {bin} is from {start} to {end}"));
    }
    // No edge is at or below a low outlier, so its bin wraps round. A NaN sorts after every edge.
    let edges_passed = bound_in::<T, u64>(edges, Ascending, true);
    let bin = func!(|sample: T| (edges_passed(sample) - 1).min(bins as u64) as u32);
    count(backend, samples.map(bin), bins)
}
