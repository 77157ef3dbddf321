//! The CPU backend beside the standard library, rayon, rdst and bitpacking. It needs no GPU.

mod data;
mod job;
mod sort;
mod streaming;
mod toolbox;

use std::time::Duration;

use rayon::prelude::*;
use upsweep::Device;

use crate::Result;
use crate::job::len_name;
use crate::report::{Figures, Target};
use crate::rows::{Row, Work};
use crate::timing::{median_of_runs, time};

/// Up to this length a call should match sequential code, and above it use every core well.
const SMALL: usize = 1 << 18;

/// Takes the figures of a row.
pub(crate) type Measure = Box<dyn Fn(&Host) -> Result<Figures>>;

pub(crate) fn rows() -> Vec<Row> {
    [sort::rows(), streaming::rows(), toolbox::rows()].into_iter().flatten().collect()
}

fn row(
    label: &str,
    len: usize,
    target: Target,
    measure: impl Fn(&Host) -> Result<Figures> + 'static,
) -> Row {
    let name = format!("cpu/{label}/{}", len_name(len));
    Row { name, len, target, work: Work::Cpu(Box::new(measure)) }
}

/// How many calls of this length make a run. Each has inputs of its own, since a processor learns
/// every branch of a short input that is repeated.
fn calls(len: usize) -> usize {
    ((1 << 17) / len).max(1)
}

/// The host's cores, opened for both sides.
pub(crate) struct Host {
    dev: Device,
    /// How long to go on repeating one side of a row.
    budget: Duration,
    /// The bytes that all threads read and write in a millisecond, in a copy beyond the cache.
    copy_rate: f64,
}

impl Host {
    pub(crate) fn open(budget: Duration) -> Result<Self> {
        const WORDS: usize = 1 << 26;
        let (from, mut to) = (data::items(WORDS, |i| i), data::items(WORDS, |_| 0));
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
    fn median(&self, run: &mut dyn FnMut() -> Result<f64>) -> Result<f64> {
        median_of_runs(self.budget, None, run)
    }

    /// `moved` is the fewest bytes that the job must read and write. Memory is no limit to a small one.
    fn figures(&self, len: usize, moved: usize, ours_ms: f64, peer: (&str, f64)) -> Figures {
        Figures {
            ours_ms,
            peer: Some((peer.0.into(), peer.1)),
            limit_ms: (len > SMALL).then(|| moved as f64 / self.copy_rate),
            scratch_and_data_bytes: None,
        }
    }
}

/// Fails unless both sides have the same items.
fn check_equal<T: PartialEq + Sync>(ours: &[T], theirs: &[T]) -> Result<()> {
    if ours.len() != theirs.len() {
        let (ours, theirs) = (ours.len(), theirs.len());
        return Err(format!("MISMATCH: upsweep has {ours} items, the peer {theirs}").into());
    }
    let differs = ours.par_iter().zip(theirs).position_first(|(ours, theirs)| ours != theirs);
    differs.map_or(Ok(()), |at| Err(format!("MISMATCH at item {at} of {}", ours.len()).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_rows_agree_with_their_peers() {
        let host = Host { dev: Device::cpu(), budget: Duration::ZERO, copy_rate: 1.0 };
        let shortest: Vec<_> = rows().into_iter().filter(|row| row.len == 1 << 10).collect();
        assert!(shortest.len() > 10);
        for row in shortest {
            let Work::Cpu(measure) = row.work else { panic!("{} needs a GPU", row.name) };
            assert_eq!(measure(&host).err().map(|error| error.to_string()), None, "{}", row.name);
        }
    }

    #[test]
    fn a_difference_is_an_error() {
        let message = |theirs: &[u8]| check_equal(&[1, 2], theirs).unwrap_err().to_string();
        assert_eq!(message(&[1, 3]), "MISMATCH at item 1 of 2");
        assert_eq!(message(&[1]), "MISMATCH: upsweep has 2 items, the peer 1");
    }
}
