//! Which parts of a kernel have run.

use std::sync::Arc;
use std::{fmt, io};

use upsweep_spec::driver::Program;

use crate::Line;
use crate::object::Object;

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

    /// A count for each block, up to 255, among zeros that stand for nothing.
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

    /// The line on which each block starts, and whether the block has run. It needs `objdump` and
    /// `addr2line`.
    pub fn blocks(&self) -> io::Result<Vec<(Line, bool)>> {
        let starts = self.object.calls_of("__sanitizer_cov_trace_pc")?;
        let block = |(lines, start): (Vec<Line>, &usize)| {
            let line = lines.into_iter().next().filter(|line| line.number > 0)?;
            Some((line, self.counts[start / 4] > 0))
        };
        Ok(self.object.lines(&starts)?.into_iter().zip(&starts).filter_map(block).collect())
    }
}
