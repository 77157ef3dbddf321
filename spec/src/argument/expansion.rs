//! The load-balancing search of Sean Baxter's moderngpu, as a source that can be read anywhere.
//!
//! The running totals of the counts say where each segment ends, so a binary search among them
//! finds the segment of an item. A table has the segment of every [`GROUP`]th item, which leaves
//! each search only the few segments that its group touches.

use std::fmt;

use super::source::take::Knowledge;
use super::source::{NonNegative, Reader, Take, read_as_composed};
use super::{BoundedVec, Constant, Count, Counting, Operator, Source};
use crate::function::macros::func;
use crate::item::Index;
use crate::memory::Slice;
use crate::seal::Seal;

/// The items from one entry of the table to the next.
const GROUP: usize = 32;

/// What [`expand`](crate::primitives::ExpandOps::expand) makes. `&expansion` is a source of pairs
/// of a segment and a rank within it.
///
/// ```
/// # use upsweep_spec::{prelude::*, Expansion, Reference};
/// # let dev = Reference::new();
/// let expansion: Expansion = dev.expand(Constant::new(3u32, 2))?;
/// assert_eq!(expansion.len(), 6);
/// assert_eq!(dev.collect(&expansion)?.1.to_vec()?, [0, 1, 2, 0, 1, 2]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub struct Expansion {
    /// Where each segment ends.
    pub(crate) ends: BoundedVec<usize>,
    /// The upper bound among the `ends` of each of the [`group_starts`], as far as the items go.
    pub(crate) table: BoundedVec<usize>,
    /// The most items that there can be.
    pub(crate) bound: usize,
    /// What the host knows of their true number.
    pub(crate) knowledge: Knowledge,
}

/// The items and the operator whose inclusive scan is where each segment ends. It saturates, so
/// that the ends never fall.
pub(crate) fn summands<I: Index>(
    counts: impl Source<Item = I>,
) -> (impl Source<Item = usize>, impl Operator<usize>) {
    let counts = NonNegative(counts.reader()).map(func!(|count: I::Position| count as usize));
    (counts, func!(|a: usize, b: usize| a.saturating_add(b)))
}

/// The first item of each group of `len` items, and of the group after them.
pub(crate) fn group_starts(len: usize) -> impl Source<Item = usize> {
    Counting::new(0usize, len.div_ceil(GROUP) + 1).map(func!(|group: usize| group * GROUP))
}

/// How many of the [`group_starts`] of `bound` items the true items need.
pub(crate) fn needed_groups(total: Total<'_>, bound: usize) -> impl Source<Item = usize> {
    total.map(func!(|total: usize| total.min(bound).div_ceil(GROUP) + 1))
}

impl fmt::Debug for Expansion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Expansion").field("bound", &self.bound).finish_non_exhaustive()
    }
}

impl<'a> Source for &'a Expansion {
    const SEAL: Seal = Seal;

    type Item = (usize, usize);
    type Reader = Take<Ranks<'a>, Total<'a>>;

    fn reader(self) -> Self::Reader {
        // The search of a true item reads no element past the true lengths, so it needs neither.
        let (ends, table) = (self.ends.reader().source, self.table.reader().source);
        let source = Ranks { ends, table, bound: self.bound };
        Take { source, count: Total::of(&self.ends), knowledge: self.knowledge }
    }
}

/// The segment and the rank of each item.
#[derive(Clone, Copy, Debug)]
pub struct Ranks<'a> {
    ends: Slice<'a, usize>,
    table: Slice<'a, usize>,
    bound: usize,
}

impl Ranks<'_> {
    #[inline(always)]
    fn composed(&self) -> impl Reader<Output = (usize, usize)> {
        let Self { ends, table, bound } = *self;
        Counting::new(0usize, bound).map(func!(|i: usize| {
            let (first, last) = (table[i / GROUP], table[i / GROUP + 1]);
            let (mut segment, mut choices) = (first, last - first);
            let mut start = if first == 0 { 0 } else { ends[first - 1] };
            // All items of a group take the same number of steps, so a warp does not diverge.
            for _ in 0..usize::BITS - choices.leading_zeros() {
                let step = choices.div_ceil(2);
                let end = ends[segment + step - 1];
                if end <= i {
                    (segment, start) = (segment + step, end);
                }
                choices -= step;
            }
            (segment, i - start)
        }))
    }
}

impl Reader for Ranks<'_> {
    type Output = (usize, usize);

    read_as_composed!();

    #[inline]
    fn length(&self) -> usize {
        self.bound
    }
}

/// A source whose one item is where the last segment ends.
#[derive(Clone, Copy, Debug)]
pub struct Total<'a>(Take<Slice<'a, usize>, Count<'a>>);

impl<'a> Total<'a> {
    pub(crate) fn of(ends: &'a BoundedVec<usize>) -> Self {
        Self(ends.reader())
    }

    fn composed(&self) -> impl Reader<Output = usize> {
        let ends = self.0;
        Constant::new(0usize, 1).map(func!(|none: usize| match ends.len() {
            0 => none,
            segments => ends[segments - 1],
        }))
    }
}

impl Reader for Total<'_> {
    type Output = usize;

    read_as_composed!();

    fn length(&self) -> usize {
        1
    }
}
