use super::{CopyOps, ExpandOps, collected};
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Expansion, Order, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;
use crate::item::limits::{check_counts, check_positions};
use crate::memory::DeviceVec;

/// Finding all the items of a sorted input that tie with each of many keys, which may be in any
/// order.
///
/// That the one input is in `order` is not checked. If it is not, each range and each position
/// still lies within it.
pub trait JoinOps: Backend {
    /// For each of `keys`, where the items of `sorted` that tie with it start and end. These are
    /// its [lower and upper bounds](super::SearchOps), for little more than the cost of one.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (sorted, keys) = (dev.upload(&[10, 20, 20, 30])?, dev.upload(&[20, 5])?);
    /// let (starts, ends) = dev.equal_range(&sorted, &keys, Ascending)?;
    /// assert_eq!((starts.to_vec()?, ends.to_vec()?), (vec![1, 0], vec![3, 0]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn equal_range<S: Source>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<(DeviceVec<usize>, DeviceVec<usize>)> {
        collected::<(usize, usize), _>(self.memory(), |(start_output, end_output)| {
            self.equal_range_into(sorted, keys, order, start_output, end_output)
        })
    }

    /// [`equal_range`](Self::equal_range) into sinks. Returns how many keys there are.
    fn equal_range_into<S: Source, I: Index>(
        &self,
        sorted: S,
        keys: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        start_output: impl Sink<I>,
        end_output: impl Sink<I>,
    ) -> Result<usize> {
        equal_ranges::<S, I>(self, sorted, keys, order, (start_output, end_output))
    }

    /// The positions in `left` and in `right` of every pair of keys that tie. Only `right` must be
    /// sorted, and keys may repeat on both sides. The pairs are in the order of their positions.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (left, right) = (dev.upload(&[20, 7, 10, 20])?, dev.upload(&[10, 20, 20, 30])?);
    /// let (in_left, in_right) = dev.inner_join(&left, &right, Ascending)?;
    /// assert_eq!(in_left.to_vec()?, [0, 0, 2, 3, 3]);
    /// assert_eq!(in_right.to_vec()?, [1, 2, 0, 1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "join")]
    fn inner_join<S: Source>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
    ) -> Result<(DeviceVec<usize>, DeviceVec<usize>)> {
        collected::<(usize, usize), _>(self.memory(), |(left_output, right_output)| {
            self.inner_join_into(left, right, order, left_output, right_output)
        })
    }

    /// [`inner_join`](Self::inner_join) into sinks. Returns how many pairs there are.
    fn inner_join_into<S: Source, I: Index>(
        &self,
        left: S,
        right: impl Source<Item = S::Item>,
        order: impl Order<S::Item>,
        left_output: impl Sink<I>,
        right_output: impl Sink<I>,
    ) -> Result<usize> {
        check_counts::<I>(right.len())?;
        check_positions::<I>(left.len())?;
        // A range is stored for each left key, matched or not, so narrow ones save much traffic.
        let output = (left_output, right_output);
        if u32::try_from(right.len()).is_ok() {
            join::<_, u32, I>(self, left, right, order, output)
        } else {
            join::<_, usize, I>(self, left, right, order, output)
        }
    }
}

impl<B: Backend> JoinOps for B {}

/// Finds the equal range of each left key, as two `L`s, and expands the ranges into pairs.
fn join<S: Source, L: Index, I: Index>(
    backend: &impl Backend,
    left: S,
    right: impl Source<Item = S::Item>,
    order: impl Order<S::Item>,
    output: impl Sink<(I, I)>,
) -> Result<usize> {
    let mut starts = DeviceVec::<L>::new_in(backend.memory());
    let mut counts = DeviceVec::<L>::new_in(backend.memory());
    let start_and_count = func!(|(start, end): (L, L)| (start, end - start));
    let ranges = (&mut starts, &mut counts).after(start_and_count);
    equal_ranges::<_, L>(backend, right, left, order, ranges)?;
    let expansion = backend.expand(&counts)?;
    drop(counts);
    backend.copy(pairs::<_, I>(&expansion, &starts), output)?;
    Ok(expansion.len())
}

fn equal_ranges<S: Source, I: Index>(
    backend: &impl Backend,
    sorted: S,
    keys: impl Source<Item = S::Item>,
    order: impl Order<S::Item>,
    output: impl Sink<(I, I)>,
) -> Result<usize> {
    let memory = backend.memory();
    let (sorted, keys) = (checked(sorted, memory)?, checked(keys, memory)?);
    order.check(memory)?;
    check_counts::<I>(sorted.length())?;
    // SAFETY: the inputs are checked, and the backend writes a range for every key.
    unsafe {
        write_all(output, memory, keys.length(), |output| {
            backend.run_equal_range(sorted, keys, order, output)
        })?;
    }
    Ok(keys.length())
}

/// The pairs of a join, from the expansion of the lengths of its equal ranges.
pub(crate) fn pairs<L: Index, I: Index>(
    expansion: &Expansion,
    starts: impl Source<Item = L>,
) -> impl Source<Item = (I, I)> {
    expansion.map(func!(|(i, rank): (usize, usize)| (i as I, (starts[i] as usize + rank) as I)))
}
