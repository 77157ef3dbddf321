//! Shows libFuzzer the branches that kernels take, which its own instrumentation cannot see.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_sim::Coverage;

const SLOTS: usize = 1 << 20;

/// libFuzzer clears this section before each input, and reads it afterwards.
#[used]
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static COUNTERS: [AtomicU8; SLOTS] = [const { AtomicU8::new(0) }; SLOTS];

/// Has libFuzzer keep the inputs that reach new parts of a kernel.
pub fn steer() {
    crate::device::observe(count);
    crate::device::assert_present();
}

/// Reports only whether each branch was taken. Counts grow with the length of the input, so they
/// would make libFuzzer keep long, slow inputs.
fn count(coverage: Coverage) {
    let first = coverage.kernel() as usize % SLOTS;
    for (slot, _) in (first..).zip(coverage.counts()).filter(|(_, count)| **count > 0) {
        COUNTERS[slot % SLOTS].store(1, Relaxed);
    }
}
