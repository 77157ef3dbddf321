//! The input of a sort that leaves it as it is.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::SourcePlan;

use super::job::Job;
use super::table::{Pairs, Table};
use crate::call::Call;

/// The keys and values to sort, laid out as a job's are. The job's own vectors start uninitialised.
pub(super) struct Unsorted {
    keys: Table,
    values: Table,
}

impl Unsorted {
    /// There is none if the items of a source are computed, or lie otherwise than in its output.
    pub(super) fn new(sources: [&SourcePlan; 2], outputs: [&SourcePlan; 2]) -> Option<Self> {
        let keys = Table::like(sources[0], &Table::of(outputs[0]))?;
        let values = Table::like(sources[1], &Table::of(outputs[1]))?;
        Some(Self { keys, values: Table::of_columns(&values.columns()) })
    }

    pub(super) fn pairs(&self) -> Pairs<'_> {
        [&self.keys, &self.values]
    }

    /// Fills the job's tables, for a sort that works only in place.
    ///
    /// # Safety
    ///
    /// As for any sort of the job, and these tables are as long as its own.
    pub(super) unsafe fn copy_to(&self, call: &Call<'_>, job: &Job<'_>) -> Result<()> {
        let columns = |pairs: Pairs<'_>| pairs.map(Table::columns).concat();
        for (from, to) in columns(self.pairs()).into_iter().zip(columns(job.pairs())) {
            // SAFETY: both columns have `len` items of one type, and no output overlaps an input.
            unsafe { call.gpu.0.memory.copy(to.address, from.address, job.len * to.ty.size())? };
        }
        Ok(())
    }
}
