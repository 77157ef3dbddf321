//! The one way in which every side is timed.

use std::time::{Duration, Instant};

use anyhow::Result;

/// These compile the kernels and fill the pools.
const WARM_UPS: usize = 3;

const RUNS: usize = 15;

/// The median time of `run` on the host's clock. Each run follows an untimed `reset`, and both must
/// wait for the device.
pub(crate) fn median<S>(
    state: &mut S,
    reset: &dyn Fn(&mut S) -> Result<()>,
    run: &dyn Fn(&mut S) -> Result<()>,
) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..WARM_UPS + RUNS {
        reset(state)?;
        let start = Instant::now();
        run(state)?;
        times.push(start.elapsed());
    }
    Ok(*times[WARM_UPS..].select_nth_unstable(RUNS / 2).1)
}
