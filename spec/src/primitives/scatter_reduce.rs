use super::scatter::kept_indices;
use super::{VectorOps, ones};
use crate::argument::source::{NonNegative, Reader, checked};
use crate::argument::target::checked_slots;
use crate::argument::{Accumulation, Add, Constant, Operator, Source, Target};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_same_len;
use crate::memory::DeviceVec;

/// Combining items into the places that indices name. An index out of range is an error.
pub trait ScatterReduceOps: Backend {
    /// Each place of `target` becomes what it held, and then the items sent to it, combined in
    /// order. Item `i` of `input` is sent to place `indices[i]`.
    ///
    /// A GPU uses atomics for `Add`, `Min`, `Max`, `BitAnd` and `BitOr` on integers of 32 or 64
    /// bits, and for tuples of those. Any other operator takes one pass too if the target has up to
    /// about 5 KiB. Into more places, `Add` on floats takes a pass for each column, if that has up
    /// to 4 MiB and its places get more than a few items each. What is left costs a sort. In every
    /// case a float sum has the same bits on every run.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut best = dev.upload(&[0, 7, 0])?;
    /// dev.scatter_reduce(&dev.upload(&[3, 5, 4])?, &dev.upload(&[2u32, 1, 2])?, Max, &mut best)?;
    /// assert_eq!(best.to_vec()?, [0, 7, 4]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "scatter_add", alias = "index_add", alias = "atomicAdd")]
    fn scatter_reduce<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        operator: impl Operator<S::Item>,
        target: impl Target<Item = S::Item>,
    ) -> Result<()> {
        let memory = self.memory();
        let (input, indices) = (checked(input, memory)?, checked(indices, memory)?);
        check_same_len(input.length(), indices.length())?;
        let accumulation = Accumulation::new(operator, memory)?;
        let target = checked_slots(target, memory)?;
        if input.is_empty() {
            return Ok(());
        }
        let (input, operator) = (accumulation.reader(input), accumulation.operator());
        // SAFETY: all four were checked above.
        unsafe {
            self.run_scatter_reduce(
                input,
                NonNegative(indices),
                operator,
                accumulation.slots(target),
            )
        }
    }

    /// As [`scatter_reduce`](Self::scatter_reduce), but item `i` is skipped unless `keep[i]` is
    /// true. The index of a skipped item may be anything. The item and its index may still be
    /// computed.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (prices, groups) = (dev.upload(&[3, 50, 4, 6])?, dev.upload(&[1u8, 1, 0, 1])?);
    /// let mut sums = dev.zeros(2)?;
    /// let is_cheap = prices.map(func!(|price: i32| price < 10));
    /// dev.scatter_reduce_if(&prices, &groups, is_cheap, Add, &mut sums)?;
    /// assert_eq!(sums.to_vec()?, [4, 9]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn scatter_reduce_if<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        keep: impl Source<Item = bool>,
        operator: impl Operator<S::Item>,
        target: impl Target<Item = S::Item>,
    ) -> Result<()> {
        let memory = self.memory();
        let (input, indices) = (checked(input, memory)?, checked(indices, memory)?);
        let keep = checked(keep, memory)?;
        check_same_len(input.length(), indices.length())?;
        check_same_len(input.length(), keep.length())?;
        let accumulation = Accumulation::new(operator, memory)?;
        let target = accumulation.slots(checked_slots(target, memory)?);
        if input.is_empty() {
            return Ok(());
        }
        let (input, operator) = (accumulation.reader(input), accumulation.operator());
        // SAFETY: all five were checked above.
        unsafe {
            self.run_scatter_reduce_if(input, kept_indices(indices, keep), keep, operator, target)
        }
    }

    /// How many times each number below `bins` is among `indices`. For samples that may lie outside
    /// the bins, see [`HistogramOps`](super::HistogramOps).
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.histogram(&dev.upload(&[0u8, 3, 1, 3])?, 4)?.to_vec()?, [1, 1, 0, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "bincount")]
    fn histogram(
        &self,
        indices: impl Source<Item: Index>,
        bins: usize,
    ) -> Result<DeviceVec<usize>> {
        let mut counts = self.zeros(bins)?;
        self.scatter_reduce(Constant::new(1, indices.len()), indices, Add, &mut counts)?;
        Ok(counts)
    }

    /// [`histogram`](Self::histogram) over `counts`, which has a place for each bin.
    fn histogram_into<C: Index>(
        &self,
        indices: impl Source<Item: Index>,
        counts: impl Target<Item = C>,
    ) -> Result<()> {
        let indices = checked(indices, self.memory())?;
        let counts = checked_slots(counts, self.memory())?;
        let (ones, bins) = (ones::<C>(indices.length())?, counts.reader.length());
        // SAFETY: both were checked above, and neither call has an empty input.
        unsafe {
            if bins > 0 {
                self.run_copy(Constant::new(C::from_u64(0), bins), counts.writer)?;
            }
            if !indices.is_empty() {
                self.run_scatter_reduce(ones, NonNegative(indices), Add, counts)?;
            }
        }
        Ok(())
    }
}

impl<B: Backend> ScatterReduceOps for B {}
