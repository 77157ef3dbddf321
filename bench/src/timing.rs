//! How many times a call is run, and which of its times counts.

use std::time::{Duration, Instant};

use crate::error::Result;

const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 101;

/// The milliseconds that `work` takes.
pub(crate) fn time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// The median of the milliseconds that `run` reports, over as many runs as fit in `budget`.
///
/// Stops after one run if that is far slower than `to_beat`. The margin includes a millisecond,
/// because a short run may be noise.
pub(crate) fn median_of_runs(
    budget: Duration,
    to_beat: Option<f64>,
    mut run: impl FnMut() -> Result<f64>,
) -> Result<f64> {
    let start = Instant::now();
    let mut times = vec![run()?];
    if to_beat.is_some_and(|best| times[0] > 1.25 * best + 1.0) {
        return Ok(times[0]);
    }
    while times.len() < MIN_RUNS || (times.len() < MAX_RUNS && start.elapsed() < budget) {
        times.push(run()?);
    }
    Ok(median(times))
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() - 1) / 2].midpoint(times[times.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result and the number of runs, where run `i` reports `times[i % times.len()]`.
    fn outcome(budget: Duration, to_beat: Option<f64>, times: &[f64]) -> (f64, usize) {
        let mut runs = 0;
        let median = median_of_runs(budget, to_beat, || {
            runs += 1;
            Ok(times[(runs - 1) % times.len()])
        });
        (median.unwrap(), runs)
    }

    #[test]
    fn the_median_ignores_outliers() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(vec![100.0, 1.0, 4.0, 2.0]), 3.0);
    }

    #[test]
    fn runs_are_bounded_on_both_sides() {
        assert_eq!(outcome(Duration::ZERO, None, &[7.0, 1.0, 2.0]), (2.0, MIN_RUNS));
        assert_eq!(outcome(Duration::MAX, None, &[1.0]), (1.0, MAX_RUNS));
    }

    #[test]
    fn only_a_clear_loser_is_cut_short() {
        assert_eq!(outcome(Duration::ZERO, Some(6.0), &[30.0, 1.0]), (30.0, 1));
        assert_eq!(outcome(Duration::ZERO, Some(0.05), &[0.9, 0.02, 0.02]), (0.02, 3));
    }
}
