//! Has the kernels compiled that a call would take at other lengths.

use std::thread;

use upsweep_spec::Result;

use super::dry_run::{Launches, Lengths};
use crate::gpu::Gpu;
use crate::print::Preamble;

/// The longest length that `precompile` tries. No choice of kernel changes past 2^32 items.
const LONGEST: usize = 1 << 34;
/// The longest length whose kernels are compiled unasked. Few programs need 64-bit positions.
const LONGEST_LIKELY: usize = 1 << 30;

/// Starts a method of `Backend` or `Deferral`, and says how to make the same call on another
/// handle. That handle is in a dry run, so the call must take each length through it, as
/// [`Gpu::input`] does.
///
/// ```text
/// look_ahead!(self, |gpu| gpu.run_copy(items, output));
/// ```
macro_rules! look_ahead {
    ($this:ident, |$gpu:ident| $call:expr) => {
        // SAFETY: a dry run touches no memory, whatever its arguments are.
        let again = |$gpu: &$crate::gpu::Gpu| unsafe { $call };
        let _look_ahead = $crate::compile::look_ahead::LookAhead::new($this, &again);
    };
}
pub(crate) use look_ahead;

/// A call that can be made again. As a `dyn Fn`, each would have two more functions compiled.
pub(crate) trait Repeat {
    fn on(&self, gpu: &Gpu);
}

impl<F: Fn(&Gpu) -> Result<T>, T> Repeat for F {
    fn on(&self, gpu: &Gpu) {
        let _ = self(gpu);
    }
}

/// Looks ahead when a call ends, if the call needed a new kernel or is being precompiled. It costs
/// any other call three loads.
pub(crate) struct LookAhead<'a> {
    gpu: &'a Gpu,
    call: &'a dyn Repeat,
    launched_before: usize,
}

impl<'a> LookAhead<'a> {
    pub(crate) fn new(gpu: &'a Gpu, call: &'a dyn Repeat) -> Self {
        Self { gpu, call, launched_before: gpu.0.kernels.launched_count() }
    }

    #[cold]
    fn run(&self) {
        let (kernels, device) = (&self.gpu.0.kernels, &self.gpu.0.pooled);
        if self.gpu.dry_run().is_some() || thread::panicking() {
            return;
        }
        if kernels.is_precompiling() {
            self.find(Sweep::every_length).iter().for_each(|kernel| kernels.want(kernel));
        } else if device.driver.compiles_in_background() {
            self.find(Sweep::likely_lengths).iter().for_each(|it| kernels.expect(it, device));
        }
    }

    fn find(&self, sweep: fn(&Sweep<'a>)) -> Vec<Preamble> {
        let runs = Sweep { dry: self.gpu.handle_for_dry_run(), call: self.call };
        sweep(&runs);
        runs.dry.dry_run().map(|run| run.take_kernels()).unwrap_or_default()
    }
}

impl Drop for LookAhead<'_> {
    fn drop(&mut self) {
        let kernels = &self.gpu.0.kernels;
        if kernels.launched_count() != self.launched_before || kernels.is_precompiling() {
            self.run();
        }
    }
}

/// Dry runs of one call at many lengths.
struct Sweep<'a> {
    dry: Gpu,
    call: &'a dyn Repeat,
}

impl Sweep<'_> {
    /// A program's inputs grow and shrink, and so do its segments, but its tables seldom do. The
    /// first call waits for this, so it tries only powers of two.
    fn likely_lengths(&self) {
        for items in powers_of_two(LONGEST_LIKELY) {
            self.launches_at(Lengths { items, places: None, longest: None });
            if self.has_second_length() {
                self.launches_at(Lengths { items, places: None, longest: Some(items) });
            }
        }
    }

    fn every_length(&self) {
        let with_second = |second: Option<usize>| {
            changes(&|items| self.launches_at(Lengths { items, places: second, longest: second }))
        };
        with_second(None);
        if self.has_second_length() {
            changes(&|second| with_second(Some(second)));
        }
    }

    fn launches_at(&self, lengths: Lengths) -> Launches {
        let run = self.dry.dry_run().expect("the handle is in a dry run");
        run.launches_at(lengths, || self.call.on(&self.dry))
    }

    fn has_second_length(&self) -> bool {
        self.dry.dry_run().is_some_and(|run| run.has_second_length())
    }
}

fn powers_of_two(most: usize) -> impl Iterator<Item = usize> {
    (0..=most.ilog2()).map(|exponent| 1 << exponent)
}

/// Each value that `choice` takes as a length rises from one to [`LONGEST`].
///
/// It tries every power of two, and bisects between any two that differ. So it finds a value that
/// holds for even one length, unless the same other value holds on both sides of it.
fn changes<T: PartialEq>(choice: &dyn Fn(usize) -> T) -> Vec<T> {
    let (mut values, mut low) = (vec![choice(1)], 1);
    for end in powers_of_two(LONGEST).skip(1) {
        // The last value holds at `low`. Each round finds the first length at which it does not.
        let at_end = choice(end);
        while values.last() != Some(&at_end) && low < end {
            let mut high = end;
            while high - low > 1 {
                let middle = low.midpoint(high);
                if values.last() == Some(&choice(middle)) {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            values.push(choice(high));
            low = high;
        }
        low = end;
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_that_holds_for_one_length_is_found() {
        let thresholds = [2, 1000, 1001, 1002, 1024, 1025, 1 << 32];
        let choice = |len| thresholds.partition_point(|&threshold| threshold <= len);
        assert_eq!(changes(&choice), Vec::from_iter(0..=thresholds.len()));
    }
}
