//! Times a hundred short calls with one wait at their end, in a deferred scope or as a recording.

use upsweep::prelude::*;
use upsweep::{Scope, Slice, SliceMut};

use super::primitive::{Expected, fastest_peer, run_ours};
use crate::bench::Bench;
use crate::error::Result;
use crate::job::Job;
use crate::operands::Operands;
use crate::report::Figures;
use crate::timing::{median_of_runs, time};

/// How many calls there are. `peers/streaming.cu` has the same number.
pub(crate) const CALLS: usize = 100;

/// Makes the calls, from an input to an output, and stores the last count or total.
pub(crate) type Body = fn(
    &Scope<'_, Device>,
    (Slice<'_, u32>, SliceMut<'_, u32>, SliceMut<'_, u64>),
) -> upsweep::Result<()>;

/// The job is one of the calls, made plainly, which gives the count or the total to expect.
pub(crate) fn measure(bench: &Bench, job: &Job, body: Body, recorded: bool) -> Result<Figures> {
    let dev = &bench.dev;
    let mut ours = Operands::new(dev, &bench.peers, job)?;
    let (_, result) = run_ours(bench, job, &mut ours)?;
    ours.poison_outputs(&bench.peers)?;

    let (mut no_output, mut value) = (dev.zeros::<u32>(0)?, dev.zeros::<u64>(1)?);
    let input = ours.inputs[0].read();
    let mut output = match job.outputs.len() {
        0 => no_output.slice_mut(..),
        _ => ours.outputs[0].write(),
    };
    let median = |calls: &mut dyn FnMut() -> upsweep::Result<()>| {
        let mut run = || time(|| Ok(calls().and_then(|()| dev.synchronize())?));
        run()?;
        median_of_runs(bench.budget, None, run)
    };
    let ours_ms = if recorded {
        let mut recording = dev.record((input, output, &mut value), body)?;
        median(&mut || recording.replay())?
    } else {
        median(&mut || {
            dev.defer(|dev| body(dev, (input, output.slice_mut(..), value.slice_mut(..))))
        })?
    };

    let (deferred, plain) = (u128::from(value.get(0)?), result.bits());
    if deferred != plain {
        return Err(format!("MISMATCH: the scope gives {deferred}, a plain call {plain}").into());
    }
    let expected = Expected { result, len: job.len, columns: ours.results(job) };
    let (peer, peer_ms) = fastest_peer(bench, job, &ours, &expected)?;
    Ok(Figures { ours_ms, peer: Some((peer.name().into(), peer_ms)), ..Figures::default() })
}
