//! Histograms: each sample is mapped to a bin index, and the indices are counted.

use super::search::bound_in;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Add, Ascending, Constant, Source, Target};
use crate::backend::{Backend, EvenBins};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};
use crate::item::math::Cast;
use crate::item::{Index, Number, Type};
use crate::memory::DeviceVec;

/// Maps each sample to its bin by arithmetic.
///
/// # Safety
///
/// As for [`Backend::run_histogram_even`].
pub unsafe fn histogram_even<T: Number, C: Index>(
    backend: &impl Backend,
    samples: impl Reader<Output = T>,
    bins: EvenBins<T>,
    output: impl Writer<C>,
) -> Result<()> {
    // SAFETY: the functions capture only numbers, and the caller's promises are the same.
    unsafe {
        if const { matches!(T::TYPE, Type::Scalar(scalar) if scalar.is_float()) } {
            count(backend, samples.map(float_bin(bins)), bins.count, output)
        } else {
            count(backend, samples.map(integer_bin(bins)), bins.count, output)
        }
    }
}

/// Maps each sample to its bin by a binary search.
///
/// # Safety
///
/// As for [`Backend::run_histogram_range`].
pub unsafe fn histogram_range<T: Number, C: Index>(
    backend: &impl Backend,
    samples: impl Reader<Output = T>,
    edges: impl Reader<Output = T>,
    output: impl Writer<C>,
) -> Result<()> {
    let bins = (edges.length() - 1) as u32;
    // No edge is at or below a low outlier, so its bin wraps round. A NaN sorts after every edge.
    let edges_passed = bound_in::<T, u64>(edges, Ascending, true);
    let bin = func!(|sample: T| (edges_passed(sample) - 1).min(bins as u64) as u32);
    // SAFETY: the function captures only what is checked, and the caller's promises are the same.
    unsafe { count(backend, samples.map(bin), bins, output) }
}

/// Counts how often each bin index occurs. The index `bins` marks an outlier, and is dropped.
///
/// # Safety
///
/// `indices` is checked, and `output` has `bins` places.
unsafe fn count<C: Index>(
    backend: &impl Backend,
    indices: impl Reader<Output = u32>,
    bins: u32,
    output: impl Writer<C>,
) -> Result<()> {
    let mut counts = DeviceVec::<C>::zeros_in(backend.memory(), bins as usize + 1)?;
    let ones = Constant::new(C::from_u64(1), indices.length());
    // SAFETY: the counts are the backend's, and the caller vouches for the rest.
    unsafe {
        if indices.length() > 0 {
            backend.run_scatter_reduce(ones, indices, Add, counts.slots())?;
        }
        backend.run_copy(DeviceVec::slice(&counts, ..bins as usize), output)
    }
}

/// The bin of a float, or `bins` for an outlier.
fn float_bin<T: Number>(even: EvenBins<T>) -> Func<(T,), u32, impl Body<(T,), u32>> {
    let EvenBins { low, high, closed, count: bins } = even;
    let [low, high]: [f64; 2] = [low, high].map(Cast::cast);
    let (last_negative, first_of_rest) =
        even.bin_from_zero().map_or((bins - 1, 0), |bin| (bin - 1, bin));
    // A range so wide that the product below would overflow is scaled down by a power of two.
    let unit = if ((high - low) * f64::from(bins)).is_finite() { 1.0 } else { 2f64.powi(-64) };
    let (start, width) = (low * unit, high * unit - low * unit);
    func!(|sample: T| {
        let x = sample as f64;
        // Dividing last avoids the rounding error of a reciprocal.
        let bin = (((x * unit - start) * bins as f64 / width) as u32).min(bins - 1);
        let bin = if x < 0.0 { bin.min(last_negative) } else { bin.max(first_of_rest) };
        let top = if closed && x == high { bins - 1 } else { bins };
        if x >= low && x < high { bin } else { top }
    })
}

/// The bin of an integer, or `bins` for an outlier.
///
/// The bin is `offset * bins / width`, whose product can need 96 bits. So it is estimated a little
/// low in `f64`, and raised by one if the sample has reached the next bin's edge.
fn integer_bin<T: Number>(even: EvenBins<T>) -> Func<(T,), u32, impl Body<(T,), u32>> {
    let EvenBins { low, high, closed, count: bins } = even;
    let (least, greatest) = (low, high);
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
        // The offset has only the low half of a 128-bit sample.
        let is_far = const { size_of::<T>() > 8 } && (sample < least || sample > greatest);
        (if offset <= last && !is_far { next - 1 + is_reached as u64 } else { bins }) as u32
    })
}
