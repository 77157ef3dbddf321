//! The bins of a histogram.

use crate::backend::EvenBins;
use crate::error::Result;
use crate::item::math::Cast;
use crate::item::{Number, Type};
use crate::memory::host_vec;

/// How many times each number below `bins` is among `numbers`.
pub(super) fn counts(numbers: impl Iterator<Item = usize>, bins: usize) -> Result<Vec<usize>> {
    let mut counts = host_vec(bins)?;
    counts.resize(bins, 0);
    numbers.for_each(|number| counts[number] += 1);
    Ok(counts)
}

/// The bin that holds `sample`, if any does.
pub(super) fn even_bin<T: Number>(sample: T, bins: EvenBins<T>) -> Option<usize> {
    let EvenBins { low, high, closed, count } = bins;
    let is_inside = low <= sample && (sample < high || (closed && sample == high));
    if !is_inside {
        return None;
    }
    if !matches!(T::TYPE, Type::Scalar(scalar) if scalar.is_float()) {
        let from_low = |x: T| u128::from(Cast::cast::<u64>(x).wrapping_sub(Cast::cast(low)));
        let width = from_low(high) + u128::from(closed);
        return Some((from_low(sample) * u128::from(count) / width) as usize);
    }
    let (last, count) = (count as usize - 1, f64::from(count));
    let mut numbers: [f64; 3] = [sample, low, high].map(Cast::cast);
    // Halving changes no quotient, and keeps the product below finite.
    while !((numbers[2] - numbers[1]) * count).is_finite() {
        numbers = numbers.map(|number| number / 2.0);
    }
    let [x, start, end] = numbers;
    let bin = (((x - start) * count / (end - start)) as usize).min(last);
    Some(match bins.bin_from_zero() {
        _ if sample == high => last,
        Some(edge) if Cast::cast::<f64>(sample) < 0.0 => bin.min(edge as usize - 1),
        Some(edge) => bin.max(edge as usize),
        None => bin,
    })
}
