//! The state that the CPU rows share, as `Bench` is for the GPU rows.

use std::time::Duration;

use rayon::prelude::*;
use upsweep::Device;

use crate::error::Result;
use crate::report::Figures;
use crate::timing::{median_of_runs, time};

/// Up to this length a call should match sequential code, and above it use every core well.
pub(crate) const SMALL: usize = 1 << 18;

/// The number of calls of this length that are timed together. Each call has its own inputs,
/// because the branch predictor would learn a short input that was repeated.
pub(crate) fn calls(len: usize) -> usize {
    ((1 << 17) / len).max(1)
}

/// The CPU backend, and the settings and copy rate of this run.
pub(crate) struct Host {
    pub(crate) dev: Device,
    /// How long to go on repeating one side of a row.
    pub(crate) budget: Duration,
    /// The bytes that all threads read and write in a millisecond, in a copy beyond the cache.
    pub(crate) copy_rate: f64,
}

impl Host {
    pub(crate) fn open(budget: Duration) -> Result<Self> {
        const WORDS: usize = 1 << 26;
        // Both are written in parallel, so that the timed copy meets no unmapped page.
        let words = || Vec::from_par_iter((0..WORDS).into_par_iter().map(|i| i as u64));
        let (from, mut to) = (words(), words());
        let share = WORDS.div_ceil(rayon::current_num_threads());
        let mut copy = || {
            let shares = to.par_chunks_mut(share).zip(from.par_chunks(share));
            shares.for_each(|(to, from)| to.copy_from_slice(from));
            Ok(())
        };
        let millis = median_of_runs(Duration::from_millis(200), None, || time(&mut copy))?;
        let copy_rate = (2 * size_of_val(&*from)) as f64 / millis;
        Ok(Self { dev: Device::cpu(), budget, copy_rate })
    }

    pub(crate) fn heading(&self) -> String {
        let threads = rayon::current_num_threads();
        format!("CPU, {threads} threads, copying at {:.1} GB/s", self.copy_rate / 1e6)
    }

    /// The median of the milliseconds that `run` reports.
    pub(crate) fn median(&self, run: &mut dyn FnMut() -> Result<f64>) -> Result<f64> {
        median_of_runs(self.budget, None, run)
    }

    /// Builds a row's figures. `moved` is the fewest bytes that the job must read and write. A
    /// small job fits in cache, so it gets no limit from the copy rate.
    pub(crate) fn figures(
        &self,
        len: usize,
        moved: usize,
        ours_ms: f64,
        peer: (&str, f64),
    ) -> Figures {
        Figures {
            ours_ms,
            peer: Some((peer.0.into(), peer.1)),
            limit_ms: (len > SMALL).then(|| moved as f64 / self.copy_rate),
            ..Figures::default()
        }
    }
}
