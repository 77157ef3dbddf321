//! An expansion whose length stays on the device.

use super::Scope;
use crate::argument::expansion::{Total, group_starts, needed_groups, summands};
use crate::argument::{Ascending, Counting, Expansion, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_items;
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`ExpandOps::expand`]. The host cannot see the total, so `most` is the
    /// bound of its length. A total over that is a [`BadRange`](crate::Error::BadRange) from the
    /// call that reads the items.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let counts = dev.upload(&[2u32, 90, 0, 1])?;
    /// let (segments, _) = dev.defer(|dev| {
    ///     let small = dev.select(&counts, func!(|count: u32| count < 10))?;
    ///     dev.collect(&dev.expand(&small, 1000)?)
    /// })?;
    /// assert_eq!(segments.to_vec()?, [0, 0, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[track_caller]
    pub fn expand(&self, counts: impl Source<Item: Index>, most: usize) -> Result<Expansion> {
        self.call("expand", || {
            check_items::<(usize, usize)>(most)?;
            let (counts, add) = summands(counts);
            let ends = self.inclusive_scan(counts, add)?;
            let total = Total::of(&ends);
            let starts = self.take(group_starts(most), needed_groups(total, most))?;
            let table = self.upper_bound(&ends, starts, Ascending)?;
            let knowledge = self.take(Counting::new(0usize, most), total)?.knowledge;
            Ok(Expansion { ends, table, bound: most, knowledge })
        })
    }
}
