//! Times a job on upsweep and on each of its peers, and checks that they all agree.

use upsweep::prelude::*;

use crate::bench::Bench;
use crate::column::Column;
use crate::error::Result;
use crate::job::{HostResult, Job};
use crate::operands::Operands;
use crate::peers::{Call, Peer};
use crate::report::Figures;
use crate::timing::{median_of_runs, time};

/// A job's times, in milliseconds, and its sizes.
pub(crate) struct Measurement {
    /// upsweep's first run, which is not among those of the median.
    pub(crate) first: f64,
    ours: f64,
    peer: (&'static Peer, f64),
    /// The fewest bytes that the job must read and write.
    moved: usize,
    scratch: Option<usize>,
}

impl Measurement {
    pub(crate) fn figures(&self, copy_rate: f64) -> Figures {
        Figures {
            ours_ms: self.ours,
            peer: Some((self.peer.0.name().into(), self.peer.1)),
            limit_ms: Some(self.moved as f64 / copy_rate),
            scratch_and_data_bytes: self.scratch.map(|bytes| (bytes, self.moved / 2)),
            stages: Vec::new(),
        }
    }
}

/// Runs upsweep once on fresh input, and returns the time and the host result.
pub(crate) fn run_ours(
    bench: &Bench,
    job: &Job,
    operands: &mut Operands,
) -> Result<(f64, HostResult)> {
    operands.restore(&bench.peers, job)?;
    let mut result = HostResult::Nothing;
    let millis = time(|| {
        result = (job.ours)(&bench.dev, &mut operands.inputs, &mut operands.outputs)?;
        Ok(bench.dev.synchronize()?)
    })?;
    Ok((millis, result))
}

pub(crate) fn measure(bench: &Bench, job: &Job) -> Result<Measurement> {
    let mut ours = Operands::new(&bench.dev, &bench.peers, job)?;
    let (first, result) = run_ours(bench, job, &mut ours)?;
    ours.poison_outputs(&bench.peers)?;
    let (ours_ms, scratch) = bench.with_peak(|| {
        median_of_runs(bench.budget, None, || match run_ours(bench, job, &mut ours)? {
            (millis, again) if again == result => Ok(millis),
            (_, again) => Err(format!("upsweep returned {result:?} and then {again:?}").into()),
        })
    })?;

    let expected = Expected { result, len: job.len, columns: ours.results(job) };
    let peer = fastest_peer(bench, job, &ours, &expected)?;

    let read: usize = ours.inputs.iter().map(|column| column.bytes(job.len)).sum();
    let written: usize = expected.columns.iter().map(|column| column.bytes(expected.count())).sum();
    Ok(Measurement {
        first,
        ours: ours_ms,
        peer,
        moved: read + written,
        scratch: job.in_place.then_some(scratch),
    })
}

/// Times each of the job's peers, and checks its results.
pub(super) fn fastest_peer(
    bench: &Bench,
    job: &Job,
    ours: &Operands,
    expected: &Expected<'_>,
) -> Result<(&'static Peer, f64)> {
    let mut theirs = ours.for_other_side(&bench.dev, &bench.peers, job)?;
    let mut best: Option<(&Peer, f64)> = None;
    for peer in bench.peers.for_job(&job.peer)? {
        let to_beat = best.map(|(_, millis)| millis);
        let millis = measure_peer(bench, job, peer, &mut theirs, expected, to_beat)
            .map_err(|error| format!("{}: {error}", peer.name()))?;
        if to_beat.is_none_or(|to_beat| millis < to_beat) {
            best = Some((peer, millis));
        }
    }
    Ok(best.ok_or("no peer ran")?)
}

fn measure_peer(
    bench: &Bench,
    job: &Job,
    peer: &Peer,
    operands: &mut Operands,
    expected: &Expected<'_>,
    to_beat: Option<f64>,
) -> Result<f64> {
    let result = Column::new(&bench.dev, u64::TYPE, 2, 0)?;
    let mut arguments = Call {
        inputs: operands.inputs.each_ref().map(Column::address),
        outputs: operands.outputs.each_ref().map(Column::address),
        device_result: result.address(),
        len: job.len.try_into()?,
        bits: job.inputs[0].bits,
        input_lens: operands.inputs.each_ref().map(|column| column.len() as u32),
        ..Call::default()
    };
    // SAFETY: without scratch, a peer touches no memory.
    unsafe { bench.peers.run(peer, &mut arguments)? };
    let scratch = Column::new(&bench.dev, u8::TYPE, arguments.scratch_bytes.max(1), 0)?;
    arguments.scratch = scratch.address();

    operands.poison_outputs(&bench.peers)?;
    let mut call = arguments;
    let mut run = || {
        operands.restore(&bench.peers, job)?;
        call = arguments;
        // SAFETY: the columns are idle, and have the types and the length that the peer expects.
        time(|| unsafe { bench.peers.run(peer, &mut call) })
    };
    run()?;
    let millis = median_of_runs(bench.budget, to_beat, run)?;
    expected.check(bench, &call, &result.read::<u64>().to_vec()?)?;
    Ok(millis)
}

/// What upsweep's last timed run gave.
pub(super) struct Expected<'a> {
    pub(super) result: HostResult,
    pub(super) len: usize,
    pub(super) columns: &'a [Column],
}

impl Expected<'_> {
    fn count(&self) -> usize {
        if let HostResult::Count(count) = self.result { count } else { self.len }
    }

    fn check(&self, bench: &Bench, call: &Call, device_result: &[u64]) -> Result<()> {
        let word = |index: usize| u128::from(call.host_result[index] | device_result[index]);
        let (ours, theirs) = (self.result.bits(), word(0) | word(1) << 64);
        if ours != theirs {
            return Err(format!("MISMATCH: upsweep returns {ours}, the peer {theirs}").into());
        }
        for (index, (ours, theirs)) in self.columns.iter().zip(call.outputs).enumerate() {
            let bytes = ours.bytes(self.count());
            // SAFETY: both results are at least that long, and idle.
            if let Some(at) = unsafe { bench.peers.compare(ours.address(), theirs, bytes)? } {
                return Err(format!("MISMATCH in result {index} at byte {at} of {bytes}").into());
            }
        }
        Ok(())
    }
}
