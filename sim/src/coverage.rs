//! Which parts of a kernel have run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{fmt, io};

use upsweep_spec::port::driver::Program;

use crate::finding::Line;
use crate::object::Object;
use crate::position::Position;

/// How often each basic block of one compiled kernel has run.
#[derive(Clone)]
pub struct Coverage {
    pub(crate) program: Arc<Program>,
    pub(crate) object: Object,
    pub(crate) counts: Vec<u8>,
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coverage").field("kernel", &self.kernel()).finish_non_exhaustive()
    }
}

impl Coverage {
    /// A number that is the same for the same compiled kernel, on any device.
    #[must_use]
    pub fn kernel(&self) -> u64 {
        self.object.hash
    }

    /// What the kernel was compiled from.
    #[must_use]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The execution count of each basic block, up to 255. The array is indexed by code offset, so
    /// most entries belong to no block and are zero.
    #[must_use]
    pub fn counts(&self) -> &[u8] {
        &self.counts
    }

    /// Adds the counts of another run of the same [`kernel`](Self::kernel).
    pub fn add(&mut self, other: &Self) {
        for (count, &more) in self.counts.iter_mut().zip(&other.counts) {
            *count = count.saturating_add(more);
        }
    }

    /// The line on which each basic block starts, and whether the block has run. It needs `objdump`
    /// and `addr2line`.
    pub fn blocks(&self) -> io::Result<Vec<(Line, bool)>> {
        let starts = self.object.calls_of("__sanitizer_cov_trace_pc")?;
        let block = |(lines, start): (Vec<Line>, &usize)| {
            let line = lines.into_iter().next().filter(|line| line.number > 0)?;
            Some((line, self.counts[start / 4] > 0))
        };
        Ok(self.object.lines(&starts)?.into_iter().zip(&starts).filter_map(block).collect())
    }

    /// Every place in the source whose code has run, such as an operator, a call or a `return`. It
    /// needs `objdump`, and is exact only with `clang++`, as `g++` gives some statements no place.
    pub fn positions_run(&self) -> io::Result<BTreeSet<Position>> {
        let starts = self.object.calls_of("__sanitizer_cov_trace_pc")?;
        let table = self.object.line_table().map_err(io::Error::other)?;
        // Each basic block starts with a call to the counter, so code belongs to the block of the
        // last such call before it.
        let has_run = |end: usize| {
            let earlier = &starts[..starts.partition_point(|&start| start <= end)];
            earlier.last().is_some_and(|start| self.counts[start / 4] > 0)
        };
        Ok(table.into_iter().filter(|(code, _)| has_run(code.end)).map(|row| row.1).collect())
    }
}
