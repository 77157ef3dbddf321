//! The bins of an even histogram.

use crate::item::Number;
use crate::item::math::Cast;

/// Bins of equal width, from `low` up to `high`. The range is finite, and holds at least one
/// number.
#[derive(Clone, Copy, Debug)]
pub struct EvenBins<T> {
    /// The least sample of the first bin.
    pub low: T,
    /// Where the last bin ends.
    pub high: T,
    /// Whether the last bin holds `high` too.
    pub closed: bool,
    /// How many bins there are, at least one.
    pub count: u32,
}

impl<T: Number> EvenBins<T> {
    /// The bin that starts at zero, if there is one and it is not the first.
    ///
    /// Floats are dense around zero, so a sample's distance from `low` is too coarse to say on
    /// which side of that edge it lies. Its sign must decide.
    #[must_use]
    pub fn bin_from_zero(&self) -> Option<u32> {
        let [low, high]: [f64; 2] = [self.low, self.high].map(Cast::cast);
        let count = f64::from(self.count);
        let below = (count / (1.0 - high / low)).round();
        let is_inner = low < 0.0 && 0.0 < below && below < count;
        // Zero is an edge if the bins on its two sides have the same width.
        (is_inner && -low / below == high / (count - below)).then_some(below as u32)
    }
}
