use super::{ScanOps, SearchOps};
use crate::argument::expansion::{group_starts, summands};
use crate::argument::source::checked;
use crate::argument::source::take::Knowledge;
use crate::argument::{Ascending, Expansion, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_items;

/// Turning each item into some number of items, with the work spread evenly however the numbers
/// vary.
pub trait ExpandOps: Backend {
    /// A source with `counts[segment]` items for each segment, in order. Each item is the segment
    /// and its rank there, which counts from zero.
    ///
    /// The pairs are found as a primitive reads them, and are never stored. The expansion holds 8
    /// bytes for each segment, and one for every four items. A negative count is an error, and so
    /// is a total of over [`MAX_LEN`](crate::MAX_LEN).
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// // The neighbours of a frontier of vertices, in a graph of compressed sparse rows.
    /// let (starts, edges) = (dev.upload(&[0usize, 2, 2, 5])?, dev.upload(&[1u32, 2, 0, 1, 2])?);
    /// let frontier = dev.upload(&[2usize, 1, 0])?;
    /// let expansion = dev.expand(frontier.map(func!(|v: usize| starts[v + 1] - starts[v])))?;
    /// let neighbour = func!(|(i, rank): (usize, usize)| edges[starts[frontier[i]] + rank]);
    /// assert_eq!(dev.transform(&expansion, neighbour)?.to_vec()?, [0, 1, 2, 1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "load_balance_search", alias = "transform_lbs", alias = "repeat_interleave")]
    fn expand(&self, counts: impl Source<Item: Index>) -> Result<Expansion> {
        let (counts, add) = summands(checked(counts, self.memory())?);
        let ends = self.inclusive_scan(counts, add)?;
        let total = ends.len().checked_sub(1).map_or(Ok(0), |last| ends.get(last))?;
        check_items::<(usize, usize)>(total)?;
        let table = self.upper_bound(&ends, group_starts(total), Ascending)?.into();
        Ok(Expansion { ends: ends.into(), table, bound: total, knowledge: Knowledge::Whole })
    }
}

impl<B: Backend> ExpandOps for B {}
