//! One pass through a program's row. Each row has two: the first checks the program against plain
//! Rust, and the second times it, its stages and its baseline.

use std::time::Instant;

use upsweep::prelude::*;
use upsweep_spec::port::Address;

use crate::bench::Bench;
use crate::error::Result;
use crate::peers::Call;
use crate::report::Figures;
use crate::timing::{median_of_runs, time};

/// A vector as a baseline gets it. This is the `Span` of `peers/programs.cuh`.
#[repr(C)]
pub(super) struct Span(Address, usize);

pub(super) fn span<T: Element>(vector: &DeviceVec<T>) -> Span {
    Span(vector.address(), vector.len())
}

pub(super) fn packed_span(vector: &PackedVec) -> Span {
    Span(vector.as_bytes().address(), vector.as_bytes().len())
}

/// The arguments of a baseline for `len` items. They point to `spans`.
pub(super) fn call_with(len: usize, spans: &[Span]) -> Call {
    Call { inputs: [spans.as_ptr() as Address, 0, 0, 0], len: len as u32, ..Call::default() }
}

pub(crate) struct Trial<'a> {
    pub(super) dev: &'a Device,
    /// It is there only in the pass that times.
    bench: Option<&'a Bench>,
    figures: Figures,
}

impl<'a> Trial<'a> {
    pub(super) fn checking(dev: &'a Device) -> Self {
        Self { dev, bench: None, figures: Figures::default() }
    }

    pub(crate) fn measure(bench: &'a Bench, program: super::Program) -> Result<Figures> {
        let mut trial = Self { bench: Some(bench), ..Self::checking(&bench.dev) };
        program(&mut trial)?;
        Ok(trial.figures)
    }

    /// Checks a program, and returns the time of that one run.
    pub(crate) fn first_run(dev: &'a Device, program: super::Program) -> Result<f64> {
        let mut trial = Self::checking(dev);
        program(&mut trial)?;
        Ok(trial.figures.ours_ms)
    }

    /// One of two sizes. The small one is for the tests, which run on the CPU.
    pub(super) fn size<T>(&self, full: T, small: T) -> T {
        if self.dev.gpu().is_some() { full } else { small }
    }

    /// Runs the whole program, and returns its last result.
    pub(super) fn whole<T>(&mut self, work: impl FnMut() -> upsweep::Result<T>) -> Result<T> {
        let (result, millis) = self.repeat(work)?;
        self.figures.ours_ms = millis;
        Ok(result)
    }

    /// Runs one stage by itself, with a wait of its own, and returns its last result.
    pub(super) fn stage<T>(
        &mut self,
        name: &str,
        work: impl FnMut() -> upsweep::Result<T>,
    ) -> Result<T> {
        let (result, millis) = self.repeat(work)?;
        self.figures.stages.push((name.into(), millis));
        Ok(result)
    }

    /// In the pass that checks, fails unless the program's result is that of plain Rust.
    pub(super) fn check(&self, matches: impl FnOnce() -> upsweep::Result<bool>) -> Result<()> {
        if self.bench.is_none() && !matches()? {
            return Err("MISMATCH: upsweep and plain Rust differ".into());
        }
        Ok(())
    }

    /// In the pass that times, takes the fastest peer of `job`, and fails unless each one's result
    /// matches ours.
    ///
    /// # Safety
    ///
    /// `call` has the vectors that those peers expect, and nothing else is using their outputs.
    pub(super) unsafe fn baseline(
        &mut self,
        job: &str,
        call: Call,
        matches: impl Fn() -> upsweep::Result<bool>,
    ) -> Result<()> {
        let Some(bench) = self.bench else { return Ok(()) };
        for peer in bench.peers.for_job(job)? {
            let mut call = call;
            // SAFETY: without scratch, a peer touches no memory.
            unsafe { bench.peers.run(peer, &mut call)? };
            let scratch = self.dev.zeros::<u8>(call.scratch_bytes.max(1))?;
            call.scratch = scratch.address();
            self.dev.synchronize()?;

            // SAFETY: the caller vouches for the vectors, and upsweep is idle.
            let run = || time(|| unsafe { bench.peers.run(peer, &mut call.clone()) });
            run()?;
            let millis = median_of_runs(bench.budget, None, run)?;
            if !matches()? {
                return Err(format!("MISMATCH: upsweep and {} differ", peer.name()).into());
            }
            if self.figures.peer.as_ref().is_none_or(|&(_, best)| millis < best) {
                self.figures.peer = Some((peer.name().into(), millis));
            }
        }
        Ok(())
    }

    /// The last result of `work`, and its time. That is a median only in the pass that times.
    fn repeat<T>(&self, mut work: impl FnMut() -> upsweep::Result<T>) -> Result<(T, f64)> {
        self.dev.synchronize()?;
        let start = Instant::now();
        let mut result = work()?;
        self.dev.synchronize()?;
        let Some(bench) = self.bench else {
            return Ok((result, start.elapsed().as_secs_f64() * 1e3));
        };
        let millis = median_of_runs(bench.budget, None, || {
            time(|| {
                result = work()?;
                Ok(self.dev.synchronize()?)
            })
        })?;
        Ok((result, millis))
    }
}
