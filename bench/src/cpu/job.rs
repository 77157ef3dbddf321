//! A CPU job, which times a primitive against a plain loop on one thread.

use std::hint::black_box;

use upsweep::Device;
use upsweep::prelude::*;

use super::check::check_equal;
use super::data;
use crate::error::Result;
use crate::host::{Host, calls};
use crate::report::{Figures, Target};
use crate::row::Row;
use crate::timing::time;

/// upsweep's side of a job. All inputs and outputs have one length and type. It returns the number
/// of items written to the first output.
pub(super) type Ours<T> =
    fn(&Device, &[DeviceVec<T>], &mut [DeviceVec<T>]) -> upsweep_spec::Result<usize>;
pub(super) type Plain<T> = fn(&[&[T]], &mut [Vec<T>]) -> usize;

#[derive(Clone, Copy)]
pub(super) struct Job<T: 'static> {
    pub(super) label: &'static str,
    /// For each input, the function that makes item `i`.
    pub(super) inputs: &'static [fn(u64) -> T],
    /// Changes the first input of a call, before any timing.
    pub(super) prepare: fn(&mut [T]),
    pub(super) outputs: usize,
    pub(super) ours: Ours<T>,
    pub(super) plain: Plain<T>,
}

impl<T: Number + Default> Job<T> {
    /// A job with an output for each input.
    pub(super) fn new(
        label: &'static str,
        inputs: &'static [fn(u64) -> T],
        ours: Ours<T>,
        plain: Plain<T>,
    ) -> Self {
        Self { label, inputs, prepare: |_| (), outputs: inputs.len(), ours, plain }
    }

    pub(super) fn row(self, len: usize, target: Target) -> Row {
        Row::cpu(self.label, len, target, move |host| self.measure(host, len))
    }

    fn measure(self, host: &Host, len: usize) -> Result<Figures> {
        let calls = calls(len);
        let mut columns =
            Vec::from_iter(self.inputs.iter().map(|&at| data::items(calls * len, at)));
        columns[0].chunks_mut(len).for_each(self.prepare);
        let inputs = |call| columns.iter().map(move |all: &Vec<T>| &all[call * len..][..len]);
        let upload = |call| inputs(call).map(|input| host.dev.upload(input)).collect();
        let ours: Vec<Vec<_>> = (0..calls).map(upload).collect::<upsweep_spec::Result<_>>()?;
        let plain: Vec<Vec<_>> = (0..calls).map(|call| inputs(call).collect()).collect();
        let mut theirs = vec![data::items(len, |_| T::default()); self.outputs];
        let results = theirs.iter().map(|zeros| host.dev.upload(zeros));
        let mut results = results.collect::<upsweep_spec::Result<Vec<_>>>()?;

        let (mut count, mut their_count) = (0, 0);
        let ours_ms = repeated(host, len, &mut |call| {
            count = (self.ours)(&host.dev, &ours[call], &mut results)?;
            Ok(())
        })?;
        let plain_ms = repeated(host, len, &mut |call| {
            their_count = (self.plain)(&plain[call], &mut theirs);
            Ok(())
        })?;
        check_equal(&[count], &[their_count])?;
        for (ours, theirs) in results.iter().zip(&theirs) {
            check_equal(&ours.to_vec()?, theirs)?;
        }
        let moved = (columns.len() * len + self.outputs * count) * size_of::<T>();
        Ok(host.figures(len, moved, ours_ms, ("plain loop", plain_ms)))
    }
}

/// Returns the time of one call. Calls are timed in batches that are long enough for the clock, and
/// `call` gets its index in the batch.
pub(super) fn repeated(
    host: &Host,
    len: usize,
    call: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<f64> {
    let batch = host.median(&mut || time(|| (0..calls(len)).try_for_each(black_box(&mut *call))));
    Ok(batch? / calls(len) as f64)
}
